"""DEENT's two ways to balance classes (sections 3.5 and 3.6). Both are for the training part only."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context

from distress.posts import InputError
from distress.training.examples import Examples, classes_of, pad

NEIGHBOURS = 5
DISTANCES_MEGABYTES = 128


def smote(features: Any, classes: NDArray[np.int64], seed: int) -> tuple[Any, NDArray[np.int64]]:
    """Fill up each smaller class with points between its rows and their neighbours. Sparse stays sparse."""
    from imblearn.over_sampling import SMOTE

    fewest = np.unique(classes, return_counts=True)[1].min()
    if fewest <= NEIGHBOURS:
        raise InputError(
            f"SMOTE needs at least {NEIGHBOURS + 1} training rows of each class, but one has {fewest}. "
            "Add rows of that class, or use the recipe 'logistic-regression'."
        )
    with config_context(working_memory=DISTANCES_MEGABYTES):
        features, classes = SMOTE(k_neighbors=NEIGHBOURS, random_state=seed).fit_resample(features, classes)
    return features, classes


def smote_token_ids(examples: Examples, seed: int) -> Examples:
    """SMOTE on padded token ids, as the paper does it, for one yes-or-no label.

    The point between two ids is an unrelated word, so only the paper's own rows use this.
    """
    ids, classes = smote(pad(examples.windows)[0], classes_of(examples.targets, exclusive=False), seed)
    made = [np.trim_zeros(row, "b") if row.any() else row[:1] for row in ids[len(examples) :]]
    targets = classes[:, None].astype(np.float32)
    return Examples(examples.windows + made, targets, np.ones_like(targets), exclusive=False)


def weighted_loss(examples: Examples, seed: int) -> Examples:
    """Weigh each row by the inverse of its class's share, so that every class counts alike."""
    truth, weights = np.nan_to_num(examples.targets), examples.weights * ~np.isnan(examples.targets)
    sides = [truth] if examples.exclusive else [truth, 1 - truth]
    inverse = sum(side * weights.sum(0) / np.maximum((side * weights).sum(0), 1e-9) for side in sides)
    factors = np.sum(inverse, 1, keepdims=True) / truth.shape[1] if examples.exclusive else inverse / 2
    return replace(examples, weights=(examples.weights * factors).astype(np.float32))
