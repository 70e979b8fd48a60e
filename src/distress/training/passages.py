"""Posts cut into passages of whole sentences, for a teacher to label."""

import re
from collections.abc import Iterator
from random import Random

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n+")
SHORTEST, LONGEST = 15, 100  # words aimed at


def passages_of(text: str, random: Random) -> Iterator[str]:
    """Consecutive passages of varied length, so that a student meets short and long input."""
    words: list[str] = []
    wanted = random.randint(SHORTEST, LONGEST)
    for sentence in _SENTENCE_BREAK.split(text):
        words += sentence.split()
        if len(words) >= wanted:
            yield " ".join(words)
            words, wanted = [], random.randint(SHORTEST, LONGEST)
    if words:
        yield " ".join(words)
