"""The proximal step that takes query and key rows to exactly zero, which the paper's penalty never does."""

import torch
from torch import Tensor

from distress.networks.base import Network
from distress.training.losses import row_norms

# Shares of the training run: rows are chosen between these two, and the rest of the run recovers.
FIRST_CHOICE, LAST_CHOICE = 0.05, 0.5


class RowShrinker(torch.nn.Module):
    """A trimmed group lasso: only the least useful rows are shrunk, so the others keep attention sharp.

    A row's use is the running mean of (weight · gradient)², which estimates the harm of removing it.
    """

    usefulness: Tensor
    condemned: Tensor

    def __init__(self, network: Network, share: float, *, steps: int) -> None:
        super().__init__()
        self._weights = network.query_key_weights
        self._share = share
        self._steps = steps
        rows = torch.stack([row_norms(weight.detach()) for weight in self._weights()])
        self.register_buffer("usefulness", torch.zeros_like(rows))
        self.register_buffer("condemned", torch.zeros_like(rows, dtype=torch.bool))

    @torch.no_grad()
    def step(self, step: int) -> None:
        """Call after the optimiser's step, while the gradients are still there."""
        weights = self._weights()
        for usefulness, weight in zip(self.usefulness, weights, strict=True):
            gradient = weight._base.grad.view_as(weight)  # type: ignore[union-attr]
            usefulness.lerp_((weight * gradient).sum(1).square(), 0.05)
        progress = ((step + 1) / self._steps - FIRST_CHOICE) / (LAST_CHOICE - FIRST_CHOICE)
        wanted = round(self._share * (1 - (1 - min(max(progress, 0), 1)) ** 3) * self.condemned.numel())
        if wanted > self.condemned.sum():
            ranked = self.usefulness.masked_fill(self.condemned, -1).flatten()
            self.condemned.view(-1)[ranked.topk(wanted, largest=False).indices] = True
        for condemned, weight in zip(self.condemned, weights, strict=True):
            norms = row_norms(weight)
            # A row of usual length fades over a twentieth of the run; the last step leaves none half-way.
            threshold = norms.max() * (20 / self._steps if step + 1 < self._steps else 1)
            weight *= torch.where(condemned, (1 - threshold / norms).clamp(min=0), 1)[:, None, :]
