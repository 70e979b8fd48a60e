"""Classification metrics with bootstrap intervals.

Each metric is a function of row weights, so one pass over a matrix of resampling counts gives thousands of
resamples at once. A metric that the rows leave undefined, such as the AUC of one class, is NaN.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "auc": "AUC",
    "brier": "Brier score",
    "ece": "Calibration error",
}
CALIBRATION_BINS = 10
_CELLS_AT_ONCE = 500_000


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or "z.3f"
        if np.isnan(self.value):
            return "–"
        if np.isnan(self.low):
            return format(self.value, spec)
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)

    @classmethod
    def from_resamples(cls, value: float, resampled: Floats) -> Self:
        """The percentile interval, over the resamples in which the figure is defined."""
        defined = resampled[~np.isnan(resampled)]
        low, high = np.quantile(defined, [0.025, 0.975]) if defined.size else (np.nan, np.nan)
        return cls(float(value), float(low), float(high))


@dataclass(frozen=True)
class Predictions:
    """A model's answers beside the true ones. Every array is [rows, outputs]."""

    truth: Mask
    known: Mask
    probabilities: Floats
    flags: Mask
    exclusive: bool = False

    @classmethod
    def of(
        cls, targets: ArrayLike, probabilities: ArrayLike, *, thresholds: ArrayLike = 0.5, exclusive: bool = False
    ) -> Self:
        """From [rows] or [rows, outputs] arrays. A soft target is its likelier class; NaN is unknown."""
        wanted, given = _as_columns(targets), _as_columns(probabilities)
        if wanted.shape != given.shape:
            raise ValueError(f"targets are {wanted.shape}, but probabilities are {given.shape}")
        known = ~np.isnan(wanted) & ~np.isnan(given)
        given = np.nan_to_num(given)
        if exclusive:
            return cls(_likeliest(wanted), known, given, _likeliest(given), exclusive=True)
        return cls(wanted >= 0.5, known, given, given >= np.asarray(thresholds))

    def __len__(self) -> int:
        return len(self.truth)

    def output(self, index: int) -> Predictions:
        """One output alone, as a binary task."""
        at = np.s_[:, [index]]
        return Predictions(self.truth[at], self.known[at], self.probabilities[at], self.flags[at])

    def rows(self, kept: Mask) -> Predictions:
        return Predictions(
            self.truth[kept], self.known[kept], self.probabilities[kept], self.flags[kept], self.exclusive
        )

    @property
    def correct(self) -> Mask:
        """For each row, whether every known label was predicted rightly."""
        return np.asarray(((self.truth == self.flags) | ~self.known).all(axis=1))


def metrics(predictions: Predictions) -> dict[str, float]:
    """Every metric of `METRICS`: the positive class's for one output, the macro average for several."""
    weights = np.ones((1, len(predictions)))
    return {name: float(values[0]) for name, values in _weighted(predictions, weights).items()}


def metrics_with_intervals(
    predictions: Predictions, *, resamples: int | None = None, seed: int = 0, groups: ArrayLike | None = None
) -> dict[str, Estimate]:
    """`metrics` with 95% bootstrap intervals. Rows that share a group are resampled together."""
    values = metrics(predictions)
    resampled = resampled_metrics(predictions, resamples=resamples, seed=seed, groups=groups)
    if not np.isnan(values["ece"]):
        # Resampling noise only ever adds to a sum of absolute gaps, which would push the interval off it.
        resampled["ece"] = np.maximum(resampled["ece"] - np.nanmean(resampled["ece"]) + values["ece"], 0)
    return {name: Estimate.from_resamples(values[name], resampled[name]) for name in METRICS}


def resampled_metrics(
    predictions: Predictions, *, resamples: int | None = None, seed: int = 0, groups: ArrayLike | None = None
) -> dict[str, Floats]:
    """Each metric in each resample. One seed draws the same rows for every model, which pairs them."""
    blocks = [
        _weighted(predictions, weights)
        for weights in resampling_counts(len(predictions), resamples=resamples, seed=seed, groups=groups)
    ]
    return {name: np.concatenate([block[name] for block in blocks]) for name in METRICS}


def mean_with_interval(values: ArrayLike, *, resamples: int | None = None, seed: int = 0) -> Estimate:
    """The mean of one figure a row, with its 95% bootstrap interval."""
    figures = np.asarray(values, dtype=np.float64)
    if not figures.size:
        return Estimate(np.nan, np.nan, np.nan)
    sums = [counts @ figures for counts in resampling_counts(len(figures), resamples=resamples, seed=seed)]
    return Estimate.from_resamples(figures.mean(), np.concatenate(sums) / len(figures))


def default_resamples(rows: int) -> int:
    """10,000 up to 2,000 rows, then fewer, down to 500: the interval's own noise shrinks with its width."""
    return int(np.clip(20_000_000 // max(rows, 1), 500, 10_000))


def resampling_counts(
    rows: int, *, resamples: int | None = None, seed: int = 0, groups: ArrayLike | None = None
) -> Iterator[Floats]:
    """How often each row is drawn, as blocks of [resamples, rows] that are small enough for the cache."""
    resamples = resamples or default_resamples(rows)
    unit_of_row = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
    units = rows if unit_of_row is None else int(unit_of_row.max()) + 1
    random = np.random.default_rng(seed)
    step = max(1, _CELLS_AT_ONCE // rows)
    for start in range(0, resamples, step):
        size = min(step, resamples - start)
        drawn = random.integers(units, size=(size, units)) + units * np.arange(size)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=size * units).reshape(size, units).astype(np.float64)
        yield counts if unit_of_row is None else counts[:, unit_of_row]


def calibration_bin(probabilities: Floats) -> NDArray[np.intp]:
    """Which of the equally wide bins each probability falls in."""
    return np.clip((probabilities * CALIBRATION_BINS).astype(np.intp), 0, CALIBRATION_BINS - 1)


def _weighted(p: Predictions, weights: Floats) -> dict[str, Floats]:
    with np.errstate(invalid="ignore", divide="ignore"):
        outputs = [
            _binary(truth, probabilities, flags, weights if known.all() else weights * known)
            for truth, known, probabilities, flags in zip(
                p.truth.T, p.known.T, p.probabilities.T, p.flags.T, strict=True
            )
        ]
        result = {name: _mean_of_defined(np.stack([each[name] for each in outputs])) for name in METRICS}
        if p.exclusive:
            weights = weights * p.known.all(axis=1)
            result["accuracy"] = weights @ p.correct / weights.sum(axis=1)
            result["balanced_accuracy"] = result["recall"]
            result["brier"] = result["brier"] * len(outputs)
            result["ece"] = _calibration_error(p.correct, p.probabilities.max(axis=1), weights)
    return result


def _binary(truth: Mask, probabilities: Floats, flags: Mask, weights: Floats) -> dict[str, Floats]:
    cells = [truth & flags, ~truth & flags, truth & ~flags, ~truth & ~flags, (probabilities - truth) ** 2]
    tp, fp, fn, tn, squared_error = (weights @ np.column_stack(cells)).T
    total, recall, specificity = tp + fp + fn + tn, tp / (tp + fn), tn / (tn + fp)
    return {
        "accuracy": (tp + tn) / total,
        "balanced_accuracy": (recall + specificity) / 2,
        # A class that exists but is never predicted has precision 0, or leaving it out would raise the mean.
        "precision": np.where((tp + fp == 0) & (fn > 0), 0, tp / (tp + fp)),
        "recall": recall,
        "specificity": specificity,
        "f1": 2 * tp / (2 * tp + fp + fn),
        "auc": _ordered_pairs(truth, probabilities, weights) / ((tp + fn) * (tn + fp)),
        "brier": squared_error / total,
        "ece": _calibration_error(truth, probabilities, weights),
    }


def _ordered_pairs(truth: Mask, probabilities: Floats, weights: Floats) -> Floats:
    """The Mann-Whitney count of (positive, negative) pairs in the right order; a tie counts half."""
    order = np.argsort(probabilities)
    positives, negatives = order[truth[order]], order[~truth[order]]
    below = np.zeros((len(weights), len(negatives) + 1))
    np.cumsum(weights.take(negatives, axis=1), axis=1, out=below[:, 1:])
    ranked, sought = probabilities[negatives], probabilities[positives]
    beaten = below.take(ranked.searchsorted(sought, "left"), axis=1)
    beaten += below.take(ranked.searchsorted(sought, "right"), axis=1)
    return np.asarray(np.einsum("ij,ij->i", weights.take(positives, axis=1), beaten) / 2)


def _calibration_error(truth: Mask, probabilities: Floats, weights: Floats) -> Floats:
    gaps = np.zeros((len(truth), CALIBRATION_BINS))
    gaps[np.arange(len(truth)), calibration_bin(probabilities)] = probabilities - truth
    return np.asarray(np.abs(weights @ gaps).sum(axis=1) / weights.sum(axis=1))


def _mean_of_defined(values: Floats) -> Floats:
    return np.asarray(np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0))


def _as_columns(values: ArrayLike) -> Floats:
    array = np.asarray(values, dtype=np.float64)
    return array[:, None] if array.ndim == 1 else array


def _likeliest(values: Floats) -> Mask:
    return np.asarray(values.argmax(axis=1)[:, None] == np.arange(values.shape[1]))
