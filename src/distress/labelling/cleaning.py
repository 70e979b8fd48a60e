"""DEENT's cleaning (section 3.3).

It is a tokenizer's normaliser, so a saved model carries it and scoring cleans as training did. It works on
what `scoring.pieces` reads of a post, which holds no links, users' names or markup.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Regex, normalizers

from distress.labelling.stop_words import STOP_WORDS
from distress.posts import InputError
from distress.scoring.pieces import chunks_of, pieces_of
from distress.scoring.tokens import Memo


def normaliser(*, keep_stop_words: bool = False) -> normalizers.Normalizer:
    """Lower case, no special characters, no stop words. Each word that is left has one space before it."""
    steps = [normalizers.Lowercase(), normalizers.Replace(Regex(r"[^\p{L}\p{N}\p{M}]+"), " ")]
    if not keep_stop_words:
        steps.append(normalizers.Replace(Regex(rf"(?<!\S)(?:{'|'.join(STOP_WORDS)})(?!\S)"), ""))
    return normalizers.Sequence([*steps, normalizers.Replace(Regex(r" +(?= |$)"), "")])


def clean(texts: Sequence[str], *, keep_stop_words: bool = False) -> list[str]:
    """Each text as the words that a model with `normaliser` reads in it."""
    normalise = normaliser(keep_stop_words=keep_stop_words).normalize_str
    words = Memo(lambda chunk: " ".join(normalise(piece.reading) for piece in pieces_of(chunk)).split())
    return [" ".join(word for chunk in chunks_of(text) for word in words[chunk]) for text in texts]


class Corpus(NamedTuple):
    """The posts that cleaning leaves, and how many each of its steps removed."""

    rows: list[int]  # positions in the input
    texts: list[str]
    removed: dict[str, int]


def clean_corpus(texts: Sequence[str | None], *, opens_with_description: bool = False) -> Corpus:
    """The paper's steps, in its order, and one more: posts that differ only in what was cleaned away.

    Left in, such twins would stand on both sides of the split.
    """
    start = int(opens_with_description and bool(texts))
    present = {row: text for row, text in enumerate(texts[start:], start) if text and text.strip()}
    distinct = _first_of_each({row: text.lower() for row, text in present.items()})
    cleaned = clean([present[row] for row in distinct])
    worded = {row: text for row, text in zip(distinct, cleaned, strict=True) if text}
    kept = _first_of_each(worded)
    if not kept:
        raise InputError(
            "No post is left after cleaning: each is empty, or holds only links, signs and stop words. "
            "Check that the text column holds the posts."
        )
    removed = {
        "description": start,
        "empty": len(texts) - start - len(present),
        "duplicate": len(present) - len(distinct),
        "empty once cleaned": len(distinct) - len(worded),
        "duplicate once cleaned": len(worded) - len(kept),
    }
    return Corpus(kept, [worded[row] for row in kept], removed)


def _first_of_each(texts: dict[int, str]) -> list[int]:
    return sorted({text: row for row, text in reversed(texts.items())}.values())
