"""The share of flagged posts in each cell, with intervals that allow for one author writing many posts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distress.evaluation.metrics import Floats, Mask
from distress.evaluation.proportions import Proportions, correlation_of, wilson

_ROWS_AT_ONCE = 400_000
# Author numbers from here on stand for one post of an unknown author each.
FIRST_UNKNOWN_AUTHOR = 1 << 31


@dataclass(frozen=True)
class Shares:
    """For each cell its known authors, and for each output its share.

    `correlations` is between each even cell and the next: in a comparison, a group's before and after.
    """

    authors: NDArray[np.int64]
    shares: list[Proportions]
    correlations: list[Floats]


def flagged_shares(
    cell: NDArray[np.int32], cells: int, author: NDArray[np.uint32], scored: Mask, flags: list[Mask]
) -> Shares:
    """Wilson's intervals from the jackknife variance over authors (CR3). `cells` is even."""
    posts = count_by(cell, cells, scored)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = [count_by(cell, cells, scored & flag) / posts for flag in flags]
        authors, concentration = np.zeros(cells, dtype=np.int64), np.zeros(cells)
        variances, covariances = np.zeros((len(flags), cells)), np.zeros((len(flags), cells // 2))

        # Sums over authors add up over disjoint sets of authors, which bounds the memory.
        parts = min(len(cell) // _ROWS_AT_ONCE + 1, 255)
        part_of = (author % np.uint32(parts)).astype(np.uint8)
        for part in range(parts):
            rows = np.flatnonzero((part_of == part) & scored)
            keys = author[rows].astype(np.uint64) << np.uint64(32) | cell[rows].astype(np.uint64)
            pairs, pair_of, written = np.unique(keys, return_inverse=True, return_counts=True)
            home = (pairs & np.uint64(0xFFFFFFFF)).astype(np.intp)
            leverage = written / posts[home]
            authors += np.bincount(home[pairs >> np.uint64(32) < FIRST_UNKNOWN_AUTHOR], minlength=cells)
            concentration += np.bincount(home, leverage**2, cells)
            in_both = np.flatnonzero((np.diff(pairs) == 1) & (home[:-1] % 2 == 0))
            for index, (flag, mean) in enumerate(zip(flags, means, strict=True)):
                excess = np.bincount(pair_of, flag[rows]) - written * mean[home]
                error = excess / posts[home] / np.maximum(1 - leverage, 1e-9)
                variances[index] += np.bincount(home, error**2, cells)
                products = error[in_both] * error[in_both + 1]
                covariances[index] += np.bincount(home[in_both] // 2, products, covariances.shape[1])

        # With no variation to measure, assume the worst: that an author's posts all agree.
        equal_authors = 1 / concentration
        sizes = [
            np.where(mean % 1 > 0, np.minimum(mean * (1 - mean) / variance, posts), equal_authors)
            for mean, variance in zip(means, variances, strict=True)
        ]
        shares = [wilson(mean, size, equal_authors - 1) for mean, size in zip(means, sizes, strict=True)]
    return Shares(authors, shares, list(map(correlation_of, covariances, variances, strict=True)))


def count_by(cell: NDArray[np.int32], cells: int, counted: Mask | None = None) -> NDArray[np.int64]:
    """The rows in each cell. In slices, since `bincount` widens all of its input to 64 bits."""
    counts = np.zeros(cells, dtype=np.int64)
    for start in range(0, len(cell), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        counts += np.bincount(cell[rows] if counted is None else cell[rows][counted[rows]], minlength=cells)
    return counts
