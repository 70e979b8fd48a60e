"""Posts cut into passages of whole sentences, for a teacher to label."""

import re
from collections.abc import Iterator
from random import Random

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n+")
SHORTEST, LONGEST = 15, 100  # words aimed at


def sentences_of(text: str) -> list[str]:
    return _SENTENCE_BREAK.split(text)


def passages_of(text: str, random: Random, *, shortest: int = SHORTEST) -> Iterator[str]:
    """Consecutive passages of varied length, so that a student meets short and long input."""
    words: list[str] = []
    wanted = random.randint(shortest, LONGEST)
    for sentence in sentences_of(text):
        words += sentence.split()
        if len(words) >= wanted:
            yield " ".join(words)
            words, wanted = [], random.randint(shortest, LONGEST)
    if words:
        yield " ".join(words)
