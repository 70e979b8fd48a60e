"""What every method gives for a block of posts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from distress.scoring.tokens import Words

Weights = NDArray[np.float64]
Indices = NDArray[np.int64]

DECIMALS = 5


@dataclass(frozen=True)
class Evidence:
    """A positive weight raises an output's log-odds. A post that was not scored has no words."""

    method: str
    names: tuple[str, ...]  # of the model's outputs
    texts: Sequence[str]
    scores: pl.DataFrame  # as `Model.score` gives them
    words: Words
    weights: Weights  # [words, outputs]

    @cached_property
    def bounds(self) -> Indices:
        return bounds_of(self.words, len(self.texts))

    @cached_property
    def places(self) -> Indices:
        """Each word's number within its post."""
        return np.arange(len(self.weights)) - self.bounds[self.words.post]

    def typed(self, chosen: Indices | slice) -> list[str]:
        """The chosen words as their writers typed them."""
        texts, words = self.texts, self.words
        places = (column[chosen].tolist() for column in (words.post, words.start, words.end))
        return [texts[post][start:end] for post, start, end in zip(*places, strict=True)]


def bounds_of(words: Words, posts: int) -> Indices:
    """Post `p` has the words `bounds[p]:bounds[p + 1]`."""
    return np.searchsorted(words.post, np.arange(posts + 1))
