"""Paired tests between two models that were run on the same rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from distress.evaluation.metrics import METRICS, Estimate, Floats, Predictions, metrics, resampled_metrics


class McNemar(NamedTuple):
    """The rows that only one of two models gets right, and the test of their difference."""

    only_first: int
    only_second: int
    statistic: float
    p_value: float


class Difference(NamedTuple):
    """The first model's metric minus the second's."""

    estimate: Estimate
    p_value: float


def mcnemar(first_correct: ArrayLike, second_correct: ArrayLike) -> McNemar:
    """The exact two-sided p-value, and the chi-squared statistic with continuity correction."""
    first, second = np.asarray(first_correct, dtype=bool), np.asarray(second_correct, dtype=bool)
    only_first, only_second = int((first & ~second).sum()), int((second & ~first).sum())
    differing = only_first + only_second
    if not differing:
        return McNemar(0, 0, 0.0, 1.0)
    statistic = max(abs(only_first - only_second) - 1, 0) ** 2 / differing
    p_value = min(1.0, 2 * float(bdtr(min(only_first, only_second), differing, 0.5)))
    return McNemar(only_first, only_second, statistic, p_value)


def bonferroni(p_values: Sequence[float]) -> list[float]:
    """P-values adjusted for the number of tests."""
    return [float(np.minimum(1.0, p * len(p_values))) for p in p_values]


def paired_bootstrap(
    first: Predictions,
    second: Predictions,
    *,
    resamples: int | None = None,
    seed: int = 0,
    groups: ArrayLike | None = None,
) -> dict[str, Difference]:
    """The difference in each metric, with both models measured on the same resamples."""
    if not np.array_equal(first.known, second.known):
        raise ValueError("a paired test needs both models' predictions for the same rows")
    values = [metrics(p) for p in (first, second)]
    drawn = [resampled_metrics(p, resamples=resamples, seed=seed, groups=groups) for p in (first, second)]
    return {name: _difference(values[0][name] - values[1][name], drawn[0][name] - drawn[1][name]) for name in METRICS}


def _difference(value: float, resampled: Floats) -> Difference:
    defined = resampled[~np.isnan(resampled)]
    rarer_side = min((defined <= 0).sum(), (defined >= 0).sum())
    p_value = min(1.0, 2 * (rarer_side + 1) / (defined.size + 1)) if defined.size else np.nan
    return Difference(Estimate.from_resamples(value, resampled), float(p_value))
