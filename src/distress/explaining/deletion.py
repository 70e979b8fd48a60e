"""Scoring a post with some of its words deleted."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distress.explaining.batches import batches_of
from distress.explaining.evidence import Indices, Weights, bounds_of
from distress.scoring import Scorer
from distress.scoring.tokens import Ids, Words

Kept = NDArray[np.bool_]

TOKENS_AT_ONCE = 200_000


class Passage(NamedTuple):
    """A post, or one window of it, as the model reads it."""

    ids: Ids
    words: Indices  # their places among the `Words` of all the posts
    word_of_token: Indices  # a place in `words`, or -1 for punctuation, which is never deleted

    def keeping(self, kept: Kept) -> Ids:
        """The tokens that are left when only these words stay."""
        return self.ids.compress(np.append(kept, True)[self.word_of_token])

    def part(self, first_token: int, end_token: int) -> Passage:
        """A word that is cut in two belongs to both parts."""
        owners = self.word_of_token[first_token:end_token]
        present = np.unique(owners[owners >= 0])
        renumbered = np.where(owners >= 0, np.searchsorted(present, owners), -1)
        return Passage(self.ids[first_token:end_token], self.words[present], renumbered)


class Window(NamedTuple):
    """One window of a post. The post keeps its cuts, so a change here leaves the others' logits alone."""

    model: Scorer
    passage: Passage
    logits: Weights  # of every window of the post, unchanged: [windows, outputs]
    place: int

    def log_odds_keeping(self, kept: Iterable[Kept]) -> Weights:
        """The whole post's log-odds for each choice of this window's words."""
        return self.log_odds_given(logits_of(self.model, map(self.passage.keeping, kept)))

    def log_odds_given(self, logits: Weights) -> Weights:
        """The whole post's log-odds, if this window had each of these logits [cases, outputs]."""
        cases, (windows, outputs) = len(logits), self.logits.shape
        tried = np.tile(self.logits, (cases, 1, 1))
        tried[:, self.place] = logits
        weights = self.model.window_weights(
            tried.reshape(-1, outputs), np.arange(cases) * windows, np.full(cases, windows)
        )
        return log_odds(self.model, (weights.reshape(tried.shape) * tried).sum(1))


def passages_of(model: Scorer, texts: Sequence[str], words: Words) -> Iterator[Passage]:
    """Each post that has words. `words` is `model.preparer.words(*texts)`."""
    offset = 0
    for text, (first, end) in zip(texts, pairwise(bounds_of(words, len(texts))), strict=True):
        ids = model.preparer.ids(text)
        if end > first:
            tokens = offset + np.arange(len(ids))
            word = np.searchsorted(words.first_token[first:end], tokens, side="right") - 1
            yield Passage(ids, np.arange(first, end), np.where(tokens < words.end_token[first:end][word], word, -1))
        offset += len(ids)


def windows_of(model: Scorer, posts: Iterable[Passage]) -> Iterator[Window]:
    """Each window that has words."""
    cut = []
    for post in posts:
        cuts = np.cumsum([0, *map(len, model.preparer.windows(post.ids))])
        cut.append([post.part(first, end) for first, end in pairwise(cuts)])
    logits = logits_of(model, (part.ids for parts in cut for part in parts))
    for parts, own in zip(cut, split_into(logits, map(len, cut)), strict=True):
        yield from (Window(model, part, own, place) for place, part in enumerate(parts) if len(part.words))


def logits_of(model: Scorer, variants: Iterable[Ids]) -> Weights:
    """Calibrated logits [variants, outputs]. Only a batch of the variants is in memory at a time."""
    return np.concatenate([model.run(batch)[0] for batch in batches_of(variants, TOKENS_AT_ONCE)])


def split_into(rows: Weights, sizes: Iterable[int]) -> list[Weights]:
    return np.split(rows, np.cumsum(list(sizes), dtype=np.int64))[:-1]


def log_odds(model: Scorer, logits: Weights) -> Weights:
    """Of each output against its absence. For one of several classes, that is against all the others."""
    if not model.manifest.exclusive:
        return logits
    odds: Weights = logits - np.logaddexp.reduce(rivals_of(logits), axis=-1)
    return odds


def rivals_of(logits: Weights) -> Weights:
    """For each class the logits of the others, and minus infinity for its own: [..., classes, classes]."""
    return np.where(np.eye(logits.shape[-1], dtype=bool), -np.inf, logits[..., None, :])
