"""The terms of the training objective. Equation numbers are DR-Transformer's."""

import torch
from torch import Tensor
from torch.nn import functional as F


def task_loss(logits: Tensor, targets: Tensor, weights: Tensor, *, exclusive: bool) -> Tensor:
    """Cross-entropy against hard or soft targets [batch, outputs], of which a NaN counts for nothing."""
    known = targets.nan_to_num()
    if exclusive:
        return (F.cross_entropy(logits, known, reduction="none") * weights[:, 0]).mean()
    return F.binary_cross_entropy_with_logits(logits, known, weights * ~targets.isnan())


def row_norms(weight: Tensor) -> Tensor:
    """The length of each row, which is one input dimension of one head: [heads, input width]."""
    # The offset keeps the gradient finite where a row is zero.
    return (weight.square().sum(1) + 1e-24).sqrt()


def group_elastic_net(weights: list[Tensor], *, lambda_1: float, lambda_2: float) -> Tensor:
    """Equations 4 and 5, summed over every head's query and key matrix."""
    norms = torch.cat([row_norms(weight).flatten() for weight in weights])
    return lambda_1 * norms.sum() + lambda_2 * norms.square().sum()


def supervised_contrastive(projections: Tensor, classes: Tensor, *, temperature: float) -> Tensor:
    """Equation 6. An anchor with no other member of its class in the batch adds nothing."""
    unit = F.normalize(projections, dim=1)
    itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
    log_share = (unit @ unit.T / temperature).masked_fill(itself, -1e9).log_softmax(1)
    positives = (classes[:, None] == classes[None, :]) & ~itself
    return -((log_share * positives).sum(1) / positives.sum(1).clamp(min=1)).mean()


def entropy(attention: Tensor) -> Tensor:
    """In nats, over the last dimension."""
    return -(attention * attention.clamp(min=1e-12).log()).sum(-1)
