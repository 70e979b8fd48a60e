"""Chooses the validation rows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from distress.posts import InputError
from distress.training.examples import Posts

VALIDATION_SHARE = 0.15
MOST_VALIDATION_ROWS = 5000
Rows = NDArray[np.int64]


def same_text(texts: Sequence[str]) -> Rows:
    """A number for each text, shared by those that differ only in case and spacing."""
    return _numbered([" ".join(text.casefold().split()) for text in texts])


def split(posts: Posts, groups: Sequence[object] | None, seed: int) -> tuple[Rows, Rows]:
    """Training and validation rows. Each class is on both sides; a group, or a repeated text, is on one."""
    units = same_text(posts.texts) if groups is None else _linked(same_text(posts.texts), _numbered(groups))
    positive, negative = posts.targets >= 0.5, posts.targets < 0.5
    membership = np.zeros((units.max() + 1, 2 * positive.shape[1]), np.int64)
    np.add.at(membership, units, np.hstack([positive, negative]))
    sizes, totals = np.bincount(units), membership.sum(0)
    share = min(VALIDATION_SHARE, MOST_VALIDATION_ROWS / len(posts))
    held = np.zeros(len(sizes), bool)
    order = np.random.default_rng(seed).permutation(len(sizes))
    # A group that is a large part of the data would be the whole validation set, so it is tried last.
    order = order[np.argsort(sizes[order] > 2 * share * len(posts), kind="stable")]
    held_counts = np.zeros_like(totals)
    for side in np.argsort(totals):
        for unit in order[(membership[order, side] > 0) & ~held[order]]:
            if held_counts[side] >= max(1, round(share * totals[side])):
                break
            if (held_counts + membership[unit] < np.maximum(totals, 1)).all():
                held[unit] = True
                held_counts += membership[unit]
    if not held_counts[totals > 0].all():
        raise InputError(
            "The rows cannot be split for validation: one class lies wholly in one group, or in one repeated "
            "text. Add posts of that class, or leave out --group-column."
        )
    return np.flatnonzero(~held[units]), np.flatnonzero(held[units])


def _numbered(values: Sequence[object]) -> Rows:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _linked(first: Rows, second: Rows) -> Rows:
    """Rows that share either number, directly or through other rows, get the same number."""
    nodes = first.max() + second.max() + 2
    graph = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(nodes, nodes))
    return _numbered(connected_components(graph, directed=False)[1][first].tolist())
