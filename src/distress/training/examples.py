"""Posts as a network meets them in training: windows of token ids, in batches of like length."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distress.scoring.tokens import TextPreparer

# Rows are sorted by length within pools of this many batches: little padding, yet new batches each epoch.
POOL_BATCHES = 24
PAD_MULTIPLE = 8


@dataclass(frozen=True)
class Posts:
    """Texts with their targets [rows, outputs]: probabilities, or NaN where unknown."""

    texts: Sequence[str]
    targets: NDArray[np.float32]
    exclusive: bool = False

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def parts(self) -> list[object]:
        """What a checksum of the posts covers."""
        return [*self.texts, self.targets.tobytes()]

    def take(self, rows: NDArray[np.int64]) -> Posts:
        return Posts([self.texts[row] for row in rows], self.targets[rows], self.exclusive)

    def sample(self, count: int, seed: int) -> Posts:
        """At most `count` rows, in a random order."""
        return self.take(np.random.default_rng(seed).permutation(len(self))[:count])

    def joined(self, *others: Posts) -> Posts:
        parts = self, *others
        texts = [text for part in parts for text in part.texts]
        return Posts(texts, np.concatenate([part.targets for part in parts]), self.exclusive)


@dataclass(frozen=True)
class Examples:
    windows: list[NDArray[np.int64]]  # with their special tokens
    targets: NDArray[np.float32]  # [windows, outputs]
    weights: NDArray[np.float32]  # [windows, outputs]
    exclusive: bool

    def __len__(self) -> int:
        return len(self.windows)


def classes_of(targets: NDArray[np.float32], *, exclusive: bool) -> NDArray[np.int64]:
    """One whole number a row: its class, or its combination of labels."""
    if exclusive:
        return np.asarray(np.nan_to_num(targets).argmax(1), np.int64)
    if targets.shape[1] == 1:
        return (targets[:, 0] >= 0.5).astype(np.int64)
    return np.unique(targets >= 0.5, axis=0, return_inverse=True)[1].astype(np.int64)


def to_examples(posts: Posts, preparer: TextPreparer, *, truncate: bool) -> Examples:
    """A long post's windows share its label and its weight. `truncate` keeps only the post's opening."""
    windows: list[NDArray[np.int64]] = []
    counts = []
    for text in posts.texts:
        ids = preparer.ids(text)
        parts = [ids[: preparer.room]] if truncate else preparer.windows(ids)
        windows += map(preparer.framed, parts)
        counts.append(len(parts))
    targets = np.repeat(posts.targets, counts, axis=0)
    weights = np.repeat(1 / np.array(counts, np.float32), counts)[:, None] * np.ones_like(targets)
    return Examples(windows, targets, weights.astype(np.float32), posts.exclusive)


def first_windows(texts: Sequence[str], preparer: TextPreparer) -> list[NDArray[np.int64]]:
    return [preparer.framed(preparer.ids(text)[: preparer.room]) for text in texts]


def batches_by_length(
    lengths: NDArray[np.int64], batch_size: int, generator: np.random.Generator
) -> list[NDArray[np.int64]]:
    order = generator.permutation(len(lengths))
    pool_size = batch_size * POOL_BATCHES
    batches = []
    for start in range(0, len(order), pool_size):
        pool = order[start : start + pool_size]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += [pool[first : first + batch_size] for first in range(0, len(pool), batch_size)]
    return [batches[index] for index in generator.permutation(len(batches))]


def pad(windows: Sequence[NDArray[np.int64]]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Token ids and the mask that is true on real ones, both [windows, tokens]."""
    lengths = np.array([len(window) for window in windows])
    # The CPU kernels are compiled anew for each shape, so a little more padding saves time and memory.
    multiple = PAD_MULTIPLE if lengths.max() > 48 else PAD_MULTIPLE // 2
    mask = np.arange(-(-lengths.max() // multiple) * multiple) < lengths[:, None]
    ids = np.zeros(mask.shape, np.int64)
    ids[mask] = np.concatenate(windows)
    return ids, mask
