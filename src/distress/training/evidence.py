"""What a student's evidence head is trained towards: the effect of deleting a token."""

import torch
from torch import Tensor
from torch.nn import functional as F

from distress.networks.base import Network, inner_tokens
from distress.training.devices import fast_precision

MOST_DELETED = 0.5
LEAST_PRESENT = 0.15


def evidence_loss(network: Network, ids: Tensor, mask: Tensor, evidence: Tensor) -> Tensor:
    """Compare `evidence` [batch, tokens, outputs] with a noisy measure of each token's effect.

    Each token is let in to a random degree, and the slope of a logit along that degree is taken. Its mean is
    the change between the token's absence and its presence, so one backward pass measures every token, where
    occlusion needs a pass for each. Some tokens are left out altogether, as in LIME, so that a word whose
    neighbours say the same still gets its share.
    """
    batch, _, outputs = evidence.shape
    inner = inner_tokens(mask)
    kept = torch.rand_like(evidence[:, :, 0]) >= MOST_DELETED * torch.rand(batch, 1, device=ids.device)
    degree = torch.empty_like(kept, dtype=torch.float32).uniform_(LEAST_PRESENT, 1)
    presence = torch.where(inner, degree * kept, mask.float()).requires_grad_()
    chosen = F.one_hot(torch.randint(outputs, (batch,), device=ids.device), outputs).float()
    with fast_precision(ids.device):
        logits = network(ids, presence).logits
    (slopes,) = torch.autograd.grad((logits * chosen).sum(), presence)
    # On this scale long and short posts weigh alike.
    scale = mask.sum(1, keepdim=True).sqrt()
    estimate, measured = (evidence.float() * chosen[:, None]).sum(-1) * scale, slopes * scale
    return F.huber_loss(estimate[inner & kept], measured[inner & kept], delta=4.0, reduction="sum") / inner.sum().clamp(
        min=1
    )
