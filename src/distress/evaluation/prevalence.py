"""Prevalence from a few people's labels and many scores: power-tuned prediction-powered inference (PPI++)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from distress.evaluation.metrics import Floats


@dataclass(frozen=True)
class Prevalence:
    """One group's estimate, and what each author adds to its error."""

    value: float
    power: float
    effective_size: float
    degrees_of_freedom: float
    variance: float
    authors: NDArray[np.uint32]
    influence: NDArray[np.float32]

    def covariance(self, other: Prevalence) -> float:
        """With another group's estimate, through the authors who wrote in both."""
        _, mine, theirs = np.intersect1d(self.authors, other.authors, assume_unique=True, return_indices=True)
        return float(self.influence[mine] @ other.influence[theirs])


def estimate_prevalence(
    scores: NDArray[np.float32],
    authors: NDArray[np.uint32],
    labelled: NDArray[np.intp],
    labels: Floats,
    weights: Floats,
) -> Prevalence:
    """The labels' weighted mean, plus `power` times the gap between all scores and the labelled rows' scores.

    That gap is zero on average whatever the model, so a biased model costs precision, never validity.
    The power, from 0 to 1, minimises the variance, which is summed by author.
    """
    shares = weights / weights.sum()
    mean_label, mean_score = shares @ labels, scores.mean(dtype=np.float64)
    mean_drawn = shares @ scores[labelled]

    ids, gap_error = _totals_by_author(scores, mean_score, authors)
    drawn, author_of = np.unique(ids.searchsorted(authors[labelled]), return_inverse=True)
    author_share = np.bincount(author_of, shares)
    label_error = np.bincount(author_of, shares * (labels - mean_label))
    gap_error /= len(scores)
    gap_error[drawn] -= np.bincount(author_of, shares * (scores[labelled] - mean_drawn))

    # A few labels can miss the model's rare mistakes altogether, so allow for one more than they show.
    unseen_mistake = (shares @ shares) ** 2
    power = float(np.clip(-(label_error @ gap_error[drawn]) / (gap_error @ gap_error + unseen_mistake), 0, 1))
    value = float(np.clip(mean_label + power * (mean_score - mean_drawn), 0, 1))

    influence = np.float32(power) * gap_error
    influence[drawn] = (influence[drawn] + label_error) / np.sqrt(np.maximum(1 - author_share, 1e-9))
    variance = float(influence @ influence + power**2 * unseen_mistake)
    equal_authors = 1 / float(author_share @ author_share)
    spread = max(value * (1 - value), mean_label * (1 - mean_label))
    size = min(spread / variance, len(scores)) if np.ptp(labels) else equal_authors
    return Prevalence(value, power, size, equal_authors - 1, variance, ids, influence)


def _totals_by_author(
    scores: NDArray[np.float32], mean: float, authors: NDArray[np.uint32]
) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    # Sorting each score along with its author, as one number, needs half the memory of an argsort.
    pairs = np.empty(len(scores), dtype=[("score", "<f4"), ("author", "<u4")])
    pairs["score"], pairs["author"] = scores - np.float32(mean), authors
    pairs.view("<u8").sort()
    starts = np.flatnonzero(np.concatenate([[True], pairs["author"][1:] != pairs["author"][:-1]]))
    return pairs["author"][starts], np.add.reduceat(pairs["score"], starts)
