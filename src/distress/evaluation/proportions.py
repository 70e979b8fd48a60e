"""Intervals for proportions whose variance does not come from independent draws."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from distress.evaluation.metrics import Floats, Mask


@dataclass(frozen=True)
class Proportions:
    """Estimates with their 95% intervals, one a cell. NaN marks a cell without one."""

    value: Floats
    low: Floats
    high: Floats

    def only(self, shown: Mask) -> Proportions:
        """The first cells, one for each entry of `shown`, with NaN where that is false."""
        return Proportions(*(np.where(shown, part[: len(shown)], np.nan) for part in vars(self).values()))


def wilson(value: Floats, effective_size: Floats, degrees_of_freedom: Floats) -> Proportions:
    """Wilson's interval at the effective sample size, with Student's quantile."""
    pull = stdtrit(np.maximum(degrees_of_freedom, 1), 0.975) ** 2 / effective_size
    centre = (value + pull / 2) / (1 + pull)
    half = np.sqrt(pull * value * (1 - value) + pull**2 / 4) / (1 + pull)
    return Proportions(value, np.clip(centre - half, 0, value), np.clip(centre + half, value, 1))


def change(sides: Proportions, correlation: Floats) -> Proportions:
    """Each odd cell minus the even cell before it, with the interval recovered from theirs (MOVER)."""
    below, above = sides.value - sides.low, sides.high - sides.value
    difference = sides.value[1::2] - sides.value[::2]

    def combined(first: Floats, second: Floats) -> Floats:
        return np.sqrt(np.maximum(first**2 + second**2 - 2 * correlation * first * second, 0))

    return Proportions(
        difference, difference - combined(below[1::2], above[::2]), difference + combined(above[1::2], below[::2])
    )


def correlation_of(covariance: Floats, variance: Floats) -> Floats:
    """Between each even cell and the odd cell after it; 0 where either does not vary."""
    scale = np.sqrt(variance[::2] * variance[1::2])
    return np.clip(np.divide(covariance, scale, out=np.zeros_like(scale), where=scale > 0), -1, 1)
