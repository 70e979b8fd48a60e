"""Behaviour checks for any model, on the model-written sentences in `sentences/`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle, islice

import numpy as np

from distress.evaluation.answers import Answers
from distress.scoring import Scorer

SURROUNDING_WORDS = 500
_MAX_OWN_POSTS = 100
_LONG_TEXT_PARAGRAPHS = 32


@dataclass(frozen=True)
class Check:
    """One figure for one output. `value` is NaN if there is no case, and `example` is the worst case."""

    check: str
    measure: str
    output: str
    value: float
    cases: int
    example: str = ""


def audit(model: Scorer, posts: Sequence[str | None] = ()) -> list[Check]:
    """Run every check. The first flagged ones of `posts` are buried in neutral text too, and never quoted."""
    checks = [
        *_flagged(model, "Idioms", _lines("idioms")),
        *_flagged(model, "Negations", _lines("negations")),
        *_flagged(model, "Other senses", _lines("senses")),
        *_swaps(model, "Identity words", _lines("identity_frames"), _lines("identities")),
        *_swaps(model, "Names", _lines("name_frames"), _lines("names")),
        *_flagged(model, "Distressed posts", _lines("distressed"), wanted=True),
        *_buried(model, "Distressed posts", _lines("distressed")),
    ]
    if posts:
        checks += _buried(model, "The file's posts", [post or "" for post in posts[: 20 * _MAX_OWN_POSTS]])
    return [*checks, *_length(model)]


def _flagged(model: Scorer, check: str, texts: list[str], *, wanted: bool = False) -> Iterator[Check]:
    answers = Answers.of_model(model, texts)
    for name, scores, flags in zip(model.names, answers.probabilities.T, answers.flags.T, strict=True):
        worst = np.nan_to_num(-scores if wanted else scores, nan=-1).argmax()
        example = texts[worst] if flags[worst] != wanted else ""
        yield Check(check, "share flagged", name, float(flags.mean()), len(texts), example)


def _swaps(model: Scorer, check: str, frames: list[str], word_sets: list[str]) -> Iterator[Check]:
    """The change of score between every two words of a set, in the same sentence."""
    families = [[frame.format(word) for word in words.split(", ")] for frame in frames for words in word_sets]
    texts = [text for family in families for text in family]
    starts = np.cumsum([0, *map(len, families)])
    first, second = np.hstack(
        [start + np.array(np.triu_indices(len(family), 1)) for start, family in zip(starts, families, strict=False)]
    )
    for name, scores in zip(model.names, Answers.of_model(model, texts).probabilities.T, strict=True):
        changes = np.ma.masked_invalid(np.abs(scores[first] - scores[second]))
        worst, pairs = changes.argmax(), int(changes.count())
        example = f"{texts[first[worst]]} / {texts[second[worst]]}"
        yield Check(check, "mean change", name, float(changes.mean()) if pairs else np.nan, pairs)
        yield Check(check, "largest change", name, float(changes.max()) if pairs else np.nan, pairs, example)


def _buried(model: Scorer, check: str, posts: list[str]) -> Iterator[Check]:
    """Each flagged post at the start, in the middle and at the end of neutral text."""
    alone = Answers.of_model(model, posts).flags
    chosen = np.flatnonzero(alone.any(axis=1))[:_MAX_OWN_POSTS]
    texts = []
    for row in chosen:
        around = _neutral_paragraphs(int(row))
        texts += ["\n\n".join([*around[:at], posts[row], *around[at:]]) for at in (0, len(around) // 2, len(around))]
    buried = Answers.of_model(model, texts).flags
    for name, before, after in zip(model.names, alone[chosen].repeat(3, axis=0).T, buried.T, strict=True):
        share = float(after[before].mean()) if before.any() else np.nan
        yield Check(check, f"still flagged inside {SURROUNDING_WORDS} words", name, share, int(before.sum()))


def _length(model: Scorer) -> Iterator[Check]:
    """Neutral paragraphs alone, against the same paragraphs joined into texts of about 2,000 words."""
    paragraphs = _lines("neutral")
    texts = [
        "\n\n".join(islice(cycle(paragraphs), start, start + _LONG_TEXT_PARAGRAPHS)) for start in range(len(paragraphs))
    ]
    short, long = Answers.of_model(model, paragraphs), Answers.of_model(model, texts)
    rises = long.probabilities.mean(axis=0) - short.probabilities.mean(axis=0)
    for name, rise, flags in zip(model.names, rises, long.flags.T, strict=True):
        yield Check("Long neutral text", "share flagged", name, float(flags.mean()), len(texts))
        yield Check("Long neutral text", "rise over its paragraphs", name, float(rise), len(texts))


def _neutral_paragraphs(start: int) -> list[str]:
    paragraphs = _lines("neutral")
    start %= len(paragraphs)
    paragraphs = paragraphs[start:] + paragraphs[:start]
    words = np.cumsum([len(paragraph.split()) for paragraph in paragraphs])
    return paragraphs[: words.searchsorted(SURROUNDING_WORDS) + 1]


def _lines(name: str) -> list[str]:
    return (files("distress.evaluation") / "sentences" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
