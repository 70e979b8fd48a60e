"""One row's runs, and the statistics of the paper's section 3.8.3."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from distress.evaluation.metrics import Estimate, Predictions, metrics, metrics_with_intervals
from distress.evaluation.significance import mcnemar
from distress.papers.dr_transformer.data import Splits
from distress.papers.dr_transformer.design import Row
from distress.papers.runner import Result

RESAMPLES = 10_000


class Spread(NamedTuple):
    """A figure over the seeds."""

    mean: float
    deviation: float | None

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        return format(self.mean, spec) + ("" if self.deviation is None else f" ± {self.deviation:{spec}}")

    def __str__(self) -> str:
        return format(self)


@dataclass(frozen=True)
class Results:
    row: Row
    runs: list[Result]
    splits: Splits

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        """[seeds, test posts]"""
        return np.array([[run["probabilities"][row_id] for row_id in self.splits.test_ids] for run in self.runs])

    @cached_property
    def figures(self) -> list[Result]:
        """For each seed, all that was measured, with the classification metrics."""
        return [
            run | metrics(Predictions.of(self.splits.test.targets, probabilities))
            for run, probabilities in zip(self.runs, self.probabilities, strict=True)
        ]

    def spread(self, name: str) -> Spread | None:
        if name not in self.figures[0]:
            return None
        values = [np.mean(figures[name]) for figures in self.figures]
        return Spread(float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else None)

    def f1_interval(self) -> Estimate:
        """From the pooled seeds. Posts are resampled, not predictions: a post's five answers are not independent."""
        seeds, posts = self.probabilities.shape
        pooled = Predictions.of(np.tile(self.splits.test.targets, (seeds, 1)), self.probabilities.ravel())
        return metrics_with_intervals(pooled, resamples=RESAMPLES, groups=np.tile(np.arange(posts), seeds))["f1"]

    def p_values(self, reference: Results) -> tuple[list[float], float]:
        """McNemar's test for each seed that both have, and on those seeds pooled. Not yet corrected."""
        pairs = list(zip(self._correct(), reference._correct(), strict=False))
        own, other = np.array(pairs).transpose(1, 0, 2)
        return [mcnemar(*pair).p_value for pair in pairs], mcnemar(own.ravel(), other.ravel()).p_value

    def deletion_drops(self) -> NDArray[np.float64]:
        """For each test post, the mean over the seeds."""
        return np.asarray(np.mean([run["deletion_drops"] for run in self.runs], axis=0))

    def _correct(self) -> NDArray[np.bool_]:
        return np.asarray((self.probabilities >= 0.5) == (self.splits.test.targets[:, 0] >= 0.5))
