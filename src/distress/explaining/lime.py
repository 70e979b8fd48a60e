"""LIME (Ribeiro et al. 2016) through Captum, with the kernel and ridge of its authors' text explainer."""

from collections.abc import Iterator
from math import exp, sqrt

import numpy as np
import torch
from captum._utils.models.linear_model import SkLearnRidge
from captum.attr import LimeBase
from torch import Tensor

from distress.explaining.deletion import Kept, Window
from distress.explaining.evidence import Weights

SAMPLES = 1000
KERNEL_WIDTH = 0.25


def lime(window: Window) -> Weights:
    """Fit a linear model to the log-odds of samples with random words deleted."""
    kept = _samples(len(window.passage.words))
    # Captum fits one output at a time, so the samples are scored once and it is given their numbers.
    log_odds = torch.from_numpy(window.log_odds_keeping(kept)).float()
    rows = torch.from_numpy(kept).chunk(SAMPLES)
    closeness = [exp(-(((1 - sqrt(share)) / KERNEL_WIDTH) ** 2) / 2) for share in kept.mean(1).tolist()]

    def numbers(whole: Tensor) -> Iterator[Tensor]:
        yield from torch.arange(SAMPLES).chunk(SAMPLES)

    explainer = LimeBase(
        lambda samples: log_odds[samples],
        interpretable_model=SkLearnRidge(alpha=1.0),
        similarity_func=lambda whole, sample, row: closeness[sample.item()],
        perturb_func=numbers,
        perturb_interpretable_space=False,
        from_interp_rep_transform=None,
        to_interp_rep_transform=lambda sample, whole: rows[sample.item()],
    )
    weights = [
        explainer.attribute(torch.tensor([0]), target=output, n_samples=SAMPLES, perturbations_per_eval=SAMPLES)
        for output in range(log_odds.shape[1])
    ]
    return np.array([each.flatten().tolist() for each in weights]).T


def _samples(words: int) -> Kept:
    """Each loses anything from none of the words to all of them. The same length gives the same samples."""
    random = np.random.default_rng(0)
    deleted = random.integers(words + 1, size=(SAMPLES, 1))
    return random.permuted(np.arange(words) >= deleted, axis=1)
