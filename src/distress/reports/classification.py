"""Confusion matrices, and ROC, precision-recall and reliability curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from distress.evaluation.metrics import Floats, Mask, Predictions, calibration_bin
from distress.evaluation.proportions import wilson
from distress.reports.style import GREY, new_figure, shortened, styled

_MARKERS = "osD^vPX"
_MAX_NUMBERED_CLASSES = 15


@styled()
def confusion_figure(matrices: Mapping[str, NDArray[np.int64]], classes: Sequence[str]) -> Figure:
    """One titled matrix [true, predicted] a panel. The shade is the share of the true class."""
    side = min(2.2 + 0.35 * len(classes), 9)
    across = min(len(matrices), max(1, int(10 / side)))
    down = -(-len(matrices) // across)
    figure = new_figure((side + 0.3) * across, side * down)
    for place, (title, counts) in enumerate(matrices.items(), 1):
        axes = figure.add_subplot(down, across, place)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1)
        if len(classes) <= _MAX_NUMBERED_CLASSES:
            for (row, column), count in np.ndenumerate(counts):
                colour = "white" if shares[row, column] > 0.6 else "black"
                axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
        centres, names = np.arange(len(classes)) + 0.5, list(map(shortened, classes))
        slant = {"rotation": 45, "ha": "right"} if len(classes) > 2 else {}
        axes.set_xticks(centres, names, minor=False, **slant)
        axes.set_yticks(centres, names)
        axes.set(title=shortened(title), xlabel="Predicted", ylabel="Label", ylim=(len(classes), 0))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.grid(False)
    return figure


@styled()
def curves_figure(models: Mapping[str, Predictions]) -> Figure:
    """ROC, precision-recall and reliability side by side, a line for each one-output `Predictions`."""
    figure = new_figure(10, 3.5 + 0.22 * -(-len(models) // 4) * (len(models) > 1))
    roc, precision_recall, reliability = figure.subplots(1, 3)
    base_rates, lines = set(), []
    for index, predictions in enumerate(models.values()):
        known = predictions.known[:, 0]
        truth, probabilities = predictions.truth[known, 0], predictions.probabilities[known, 0]
        flags = predictions.flags[known, 0]
        marker = _MARKERS[index % len(_MARKERS)]
        hits, alarms = _counts_by_threshold(truth, probabilities)
        hit, alarm = (flags & truth).sum(), (flags & ~truth).sum()
        with np.errstate(invalid="ignore"):
            recall, fallout = hits / truth.sum(), alarms / (~truth).sum()
            (line,) = roc.plot(np.r_[0, fallout], np.r_[0, recall])
            precision = hits / (hits + alarms)
            precision_recall.plot(np.r_[0, recall], np.r_[precision[:1], precision], drawstyle="steps-pre")
            look = {"color": line.get_color(), "marker": marker, "s": 30, "zorder": 3, "edgecolor": "white"}
            roc.scatter(alarm / (~truth).sum(), hit / truth.sum(), **look)
            precision_recall.scatter(hit / truth.sum(), hit / (hit + alarm), **look)
        _draw_reliability(reliability, truth, probabilities, marker)
        base_rates.add(truth.mean() if truth.size else np.nan)
        lines.append(line)
    for axes in (roc, reliability):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":", zorder=1)
    if len(base_rates) == 1:
        precision_recall.axhline(base_rates.pop(), color=GREY, linewidth=0.8, linestyle=":")
    square = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}
    roc.set(title="ROC", xlabel="False positive rate", ylabel="True positive rate", **square)
    precision_recall.set(title="Precision and recall", xlabel="Recall", ylabel="Precision", **square)
    reliability.set(title="Reliability", xlabel="Predicted probability", ylabel="Share positive", **square)
    if len(models) > 1:
        figure.legend(lines, list(map(shortened, models)), loc="outside lower center", ncols=4)
    return figure


def _counts_by_threshold(truth: Mask, probabilities: Floats) -> tuple[Floats, Floats]:
    """True and false positives as the threshold falls through each distinct score."""
    levels, level_of = np.unique(-probabilities, return_inverse=True)
    hits, alarms = (np.bincount(level_of, side, len(levels)).cumsum(dtype=np.float64) for side in (truth, ~truth))
    return hits, alarms


def _draw_reliability(axes: Axes, truth: Mask, probabilities: Floats, marker: str) -> None:
    _, bin_of, sizes = np.unique(calibration_bin(probabilities), return_inverse=True, return_counts=True)
    observed = wilson(np.bincount(bin_of, truth) / sizes, sizes.astype(float), np.full(len(sizes), np.inf))
    bars = [observed.value - observed.low, observed.high - observed.value]
    axes.errorbar(np.bincount(bin_of, probabilities) / sizes, observed.value, bars, marker=marker, elinewidth=0.6)
