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
    texts: Sequence[str]
    scores: pl.DataFrame  # as `Model.score` gives them
    words: Words
    weights: Weights  # [words, outputs]

    @cached_property
    def bounds(self) -> Indices:
        """Post `p` has the words `bounds[p]:bounds[p + 1]`."""
        return np.searchsorted(self.words.post, np.arange(len(self.texts) + 1))

    def typed(self, chosen: Indices | slice = slice(None)) -> list[str]:
        """The chosen words as their writers typed them."""
        texts, words = self.texts, self.words
        places = (column[chosen].tolist() for column in (words.post, words.start, words.end))
        return [texts[post][start:end] for post, start, end in zip(*places, strict=True)]
