"""Makes scores mean what they say, and sets the thresholds. Both on validation data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from distress.scoring import Output

Logits = NDArray[np.float64]
MAX_SCALE = 50.0


def calibrate(
    names: Sequence[str], logits: Logits, targets: NDArray[np.float32], *, exclusive: bool
) -> tuple[Output, ...]:
    """Platt scaling for each output; for exclusive classes, one temperature and a shift for each."""
    if exclusive:
        scale, *shifts = _fit_softmax(logits, targets)
        return tuple(Output(name, scale=scale, shift=shift) for name, shift in zip(names, shifts, strict=True))
    outputs = []
    for name, column, truth in zip(names, logits.T, targets.T, strict=True):
        column, truth = column[~np.isnan(truth)], truth[~np.isnan(truth)]
        scale, no, yes = _fit_softmax(np.stack([np.zeros_like(column), column], 1), np.stack([1 - truth, truth], 1))
        outputs.append(Output(name, best_threshold(expit(scale * column + yes - no)), scale, round(yes - no, 6)))
    return tuple(outputs)


def best_threshold(probabilities: Logits) -> float:
    """The cut with the best expected F1 if the probabilities are right, which is half of that F1.

    The best cut on the labels themselves would follow their noise: validation sets are small.
    """
    ranked = np.sort(probabilities)[::-1]
    expected_f1 = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return round(float(expected_f1.max() / 2), 3) if len(ranked) else 0.5


def _fit_softmax(logits: Logits, targets: NDArray[np.float32]) -> list[float]:
    """The scale, then each class's shift."""
    classes = logits.shape[1]
    # Platt's smoothing: a class that few rows separate perfectly must not get an endless scale.
    smoothed = targets + (1 - classes * targets) / (targets @ targets.sum(0) + classes)[:, None]

    def loss(values: Logits) -> float:
        return float(
            -(smoothed * log_softmax(values[0] * logits + values[1:], axis=1)).sum() + 0.05 * values[1:] @ values[1:]
        )

    bounds = [(1 / MAX_SCALE, MAX_SCALE)] + [(None, None)] * classes
    return [round(float(value), 6) for value in minimize(loss, np.eye(1 + classes)[0], bounds=bounds).x]
