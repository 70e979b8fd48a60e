"""What a student's evidence head is trained towards: the effect of deleting a token."""

import torch
from torch import Tensor

from distress.networks.base import Network, inner_tokens
from distress.training.devices import fast_precision

PROBED_SHARE = 0.5
MOST_DELETED = 0.5
# A token that draws most of the attention has most of its effect at a small presence, so those are drawn often.
PRESENCE_POWER = 3
OUTPUTS_A_STEP = 2  # each costs a backward pass


def evidence_loss(network: Network, ids: Tensor, mask: Tensor, evidence: Tensor) -> Tensor:
    """Compare `evidence` [batch, tokens, outputs] with a noisy measure of each token's effect.

    Some tokens are let in to a random degree, and the slope of a logit along that degree is taken. Its mean is
    the change between the token's absence and its presence, so one backward pass measures them all, where
    occlusion needs a pass for each. Of the other tokens some are left out, as in LIME, so that a word whose
    neighbours say the same still gets its share.
    """
    batch, tokens, outputs = evidence.shape
    inner = inner_tokens(mask)
    degree, probing, deleting = torch.rand(3, batch, tokens, device=ids.device)
    probed = inner & (probing < PROBED_SHARE)
    deleted = inner & (deleting < MOST_DELETED * torch.rand(batch, 1, device=ids.device))
    presence = torch.where(probed, degree.requires_grad_() ** PRESENCE_POWER, (mask & ~deleted).float())
    with fast_precision(ids.device):
        logits = network(ids, presence).logits
    chosen = torch.randperm(outputs)[:OUTPUTS_A_STEP].tolist()
    slopes = [torch.autograd.grad(logits[:, output].sum(), degree, retain_graph=True)[0] for output in chosen]
    # On this scale long and short posts weigh alike.
    errors: Tensor = (evidence[:, :, chosen].float() - torch.stack(slopes, -1)) * mask.sum(1)[:, None, None].sqrt()
    # The slopes are skewed, so a loss that forgave their outliers would miss their mean.
    return errors[probed].square().sum().div(probed.sum().clamp(min=1))
