"""SHAP (Lundberg and Lee 2017) through the partition explainer of `shap`, which draws nothing at random."""

import numpy as np
from numpy.typing import NDArray
from shap import PartitionExplainer

from distress.explaining.deletion import Kept, Window
from distress.explaining.evidence import Weights

EVALUATIONS = 1000
EVALUATIONS_AT_ONCE = 200


def shap(window: Window) -> Weights:
    """Share out the difference between the log-odds with all of the window's words and with none."""
    words = len(window.passage.words)
    explainer = PartitionExplainer(window.log_odds_keeping, _Deleter(words))
    found = explainer(np.ones((1, words)), max_evals=EVALUATIONS, batch_size=EVALUATIONS_AT_ONCE, silent=True)
    return np.asarray(found.values, np.float64).reshape(words, -1)


class _Deleter:
    """A masker that hands the model the choice of words itself, and groups neighbours."""

    def __init__(self, words: int) -> None:
        self.shape = (1, words)
        self.clustering = _halves(words)

    def __call__(self, kept: Kept, row: object) -> tuple[Kept]:
        return (kept[None].copy(),)


def _halves(words: int) -> NDArray[np.float64]:
    """A passage halved again and again, as a linkage matrix of SciPy's."""
    merges: list[tuple[int, int, int, int]] = []

    def node(first: int, end: int) -> int:
        if end - first == 1:
            return first
        middle = (first + end) // 2
        merges.append((node(first, middle), node(middle, end), end - first, end - first))
        return words + len(merges) - 1

    node(0, words)
    return np.array(merges, np.float64)
