"""One post's explanation, for people and for notebooks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from distress.explaining.evidence import Evidence
from distress.explaining.strongest import STRONGEST


class WordEvidence(NamedTuple):
    """`text[start:end]` is the word. A positive weight raises the score."""

    word: str
    start: int
    end: int
    weight: float


@dataclass(frozen=True, repr=False)
class Explanation:
    """The mappings have an entry for each of the model's outputs, and none unless the status is `ok`."""

    text: str
    status: str
    method: str
    probabilities: dict[str, float]
    flags: dict[str, bool]
    evidence: dict[str, list[WordEvidence]]  # every word, in the text's order

    def top(self, output: str, count: int = STRONGEST) -> list[WordEvidence]:
        """The words with the largest weights of either sign, highest first."""
        words = self.evidence[output] if self.evidence else []
        strongest = sorted(words, key=lambda word: -abs(word.weight))[:count]
        return sorted(strongest, key=lambda word: -word.weight)


def explanations_of(evidence: Evidence, names: Sequence[str]) -> Iterator[Explanation]:
    places = evidence.typed(), evidence.words.start.tolist(), evidence.words.end.tolist()
    words = [list(map(WordEvidence, *places, weights)) for weights in evidence.weights.T.tolist()]
    rows = evidence.scores.iter_rows(named=True)
    for text, row, (first, end) in zip(evidence.texts, rows, pairwise(evidence.bounds.tolist()), strict=True):
        scored = names if end > first else ()
        yield Explanation(
            text,
            row["status"],
            evidence.method,
            {name: row[name] for name in scored},
            {name: row[f"{name}_flag"] for name in scored},
            {name: words[k][first:end] for k, name in enumerate(scored)},
        )
