"""Occlusion: a word's weight is how far the log-odds fall when it alone is deleted."""

from collections.abc import Iterator, Sequence

import numpy as np

from distress.explaining.deletion import Post, log_odds, logits_of
from distress.explaining.evidence import Indices, Weights
from distress.scoring import Scorer
from distress.scoring.tokens import Ids

WORDS_AT_ONCE = 512


def occlusion(model: Scorer, posts: Sequence[Post]) -> list[Weights]:
    """A long post keeps its cuts, so only the window that holds the word is scored again."""
    plans = [_Plan(post, model.preparer.windows(post.ids)) for post in posts]
    logits = logits_of(model, (variant for plan in plans for variant in plan.variants()))
    ends = np.cumsum([len(plan.windows) + len(plan.word) for plan in plans])
    return [plan.weights(model, part) for plan, part in zip(plans, np.split(logits, ends), strict=False)]


class _Plan:
    """One deletion for each word and window that meet. A cut can fall inside a word."""

    def __init__(self, post: Post, windows: list[Ids]) -> None:
        self.post = post
        self.windows = windows
        self.cuts = np.cumsum([0, *map(len, windows)])
        window_of_token = np.repeat(np.arange(len(windows)), np.diff(self.cuts))
        meetings = np.unique((post.word_of_token * len(windows) + window_of_token)[post.word_of_token >= 0])
        self.word, self.window = np.divmod(meetings, len(windows))

    def variants(self) -> Iterator[Ids]:
        """The windows as they are, then each deletion."""
        yield from self.windows
        owners = np.split(self.post.word_of_token, self.cuts[1:-1])
        for word, window in zip(self.word.tolist(), self.window.tolist(), strict=True):
            yield self.windows[window][owners[window] != word]

    def weights(self, model: Scorer, logits: Weights) -> Weights:
        whole, changed = np.split(logits, [len(self.windows)])
        without = []
        for first in range(0, self.post.words, WORDS_AT_ONCE):
            tried = np.tile(whole, (min(WORDS_AT_ONCE, self.post.words - first), 1, 1))
            rows = slice(*np.searchsorted(self.word, [first, first + WORDS_AT_ONCE]))
            tried[self.word[rows] - first, self.window[rows]] = changed[rows]
            without.append(_pooled(model, tried))
        return _pooled(model, whole[None]) - np.concatenate(without)


def _pooled(model: Scorer, logits: Weights) -> Weights:
    """The log-odds [posts, outputs] of posts whose windows have these logits [posts, windows, outputs]."""
    posts, windows, outputs = logits.shape
    starts: Indices = np.arange(posts) * windows
    weights = model.window_weights(logits.reshape(-1, outputs), starts, np.full(posts, windows))
    return log_odds(model, (weights.reshape(logits.shape) * logits).sum(1))
