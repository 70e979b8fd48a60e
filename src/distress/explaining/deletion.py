"""Scoring a post with some of its words deleted, which every method but the read-out and attention rests on."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distress.explaining.batches import batches_of
from distress.explaining.evidence import Indices, Weights
from distress.scoring import Scorer
from distress.scoring.tokens import Ids, Words

TOKENS_AT_ONCE = 200_000


class Post(NamedTuple):
    """A post as the model reads it."""

    ids: Ids
    word_of_token: Indices  # -1 for punctuation, which is never deleted
    words: int

    def keeping(self, kept: NDArray[np.bool_]) -> Ids:
        """The tokens that are left when only these words stay."""
        return self.ids[np.append(kept, True)[self.word_of_token]]


def posts_of(model: Scorer, texts: Sequence[str], words: Words) -> Iterator[Post]:
    """The posts that have words. `words` is `model.preparer.words(*texts)`."""
    offset = 0
    for text, (first, end) in zip(
        texts, pairwise(np.searchsorted(words.post, range(len(texts) + 1))), strict=True
    ):
        ids = model.preparer.ids(text)
        if end > first:
            tokens = offset + np.arange(len(ids))
            word = np.searchsorted(words.first_token[first:end], tokens, side="right") - 1
            yield Post(ids, np.where(tokens < words.end_token[first:end][word], word, -1), int(end - first))
        offset += len(ids)


def logits_of(model: Scorer, variants: Iterable[Ids]) -> Weights:
    """Calibrated logits [variants, outputs]. Only a batch of the variants is in memory at a time."""
    return np.concatenate([model.run(batch)[0] for batch in batches_of(variants, TOKENS_AT_ONCE)])


def log_odds(model: Scorer, logits: Weights) -> Weights:
    """Of each output against its absence. For one of several classes, that is against all the others."""
    if not model.manifest.exclusive:
        return logits
    odds: Weights = logits - np.logaddexp.reduce(rivals_of(logits), axis=-1)
    return odds


def rivals_of(logits: Weights) -> Weights:
    """For each class the logits of the others, and minus infinity for its own: [..., classes, classes]."""
    return np.where(np.eye(logits.shape[-1], dtype=bool), -np.inf, logits[..., None, :])
