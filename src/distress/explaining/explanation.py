"""One post's explanation, for people and for notebooks."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from distress.explaining.evidence import Evidence
from distress.explaining.strongest import STRONGEST
from distress.scoring import MAX_CHARACTERS, Status

# A word's shade deepens at these shares of its post's largest weight.
SHADES = (0.2, 0.45, 0.7)
LISTED = 6
REASONS: dict[str, str] = {
    Status.EMPTY: "it has no words to read",
    Status.DELETED: "it was deleted or removed",
    Status.NOT_ENGLISH: "it is not in English",
    Status.TOO_LONG: f"it has more than {MAX_CHARACTERS:,} characters",
    Status.UNREADABLE: "its row could not be read",
}


class WordEvidence(NamedTuple):
    """`text[start:end]` is the word. A positive weight raises the score."""

    word: str
    start: int
    end: int
    weight: float


class Span(NamedTuple):
    text: str
    shade: int = 0  # from -3 to 3
    weight: float = 0.0


@dataclass(frozen=True, repr=False)
class Explanation:
    """The mappings have an entry for each of the model's outputs, and none unless the status is `ok`."""

    text: str
    status: str
    method: str
    probabilities: dict[str, float]
    flags: dict[str, bool]
    evidence: dict[str, list[WordEvidence]]  # every word, in the text's order

    @classmethod
    def of(cls, block: Evidence, post: int) -> Self:
        row = block.scores.row(post, named=True)
        names = block.names if row["status"] == Status.OK else ()
        own = slice(*block.bounds[post : post + 2])
        places = block.typed(own), block.words.start[own].tolist(), block.words.end[own].tolist()
        weights = block.weights[own].T.tolist()
        return cls(
            block.texts[post],
            row["status"],
            block.method,
            {name: row[name] for name in names},
            {name: row[f"{name}_flag"] for name in names},
            {name: list(map(WordEvidence, *places, weights[k], strict=True)) for k, name in enumerate(names)},
        )

    @property
    def reason(self) -> str | None:
        """Why there is no evidence, if there is none."""
        return None if self.status == Status.OK else f"Not scored ({self.status}): {REASONS[self.status]}."

    @property
    def leading(self) -> str | None:
        """The likeliest of the flagged outputs, or of all if none is flagged."""
        return max(self.flags, key=lambda name: (self.flags[name], self.probabilities[name]), default=None)

    def top(self, output: str, count: int = STRONGEST) -> list[WordEvidence]:
        """The words with the largest weights of either sign, highest first."""
        words = self.evidence[output] if self.evidence else []
        strongest = sorted(words, key=lambda word: -abs(word.weight))[:count]
        return sorted(strongest, key=lambda word: -word.weight)

    def spans(self, output: str) -> Iterator[Span]:
        """The whole text, cut around the words that weigh enough to be shaded."""
        largest = max(abs(word.weight) for word in self.evidence[output]) or 1
        position = 0
        for word, start, end, weight in self.evidence[output]:
            if shade := bisect(SHADES, abs(weight) / largest):
                yield Span(self.text[position:start])
                yield Span(word, shade if weight > 0 else -shade, weight)
                position = end
        yield Span(self.text[position:])

    def verdict(self, output: str) -> str:
        """Such as `stress 0.93 flagged`."""
        return f"{output} {self.probabilities[output]:.2f}{' flagged' * self.flags[output]}"

    def listing(self, output: str) -> str:
        """Such as `panicking +0.82, exams +0.31, fine -0.20`."""
        words = self.top(output, LISTED)
        digits = 2 if any(abs(word.weight) >= 0.1 for word in words) else 4  # long posts have small weights
        return ", ".join(f"{word.word} {word.weight:+.{digits}f}" for word in words)

    def __repr__(self) -> str:
        lines = [f"{self.verdict(name)}: {self.listing(name)}" for name in self.evidence]
        return self.reason or "\n".join(lines)

    def _repr_html_(self) -> str:
        from distress.reports.explanation import notebook_html

        return notebook_html(self)
