"""Draws the read-out's attention to the tokens that the logits rest on.

Left alone, sharp attention settles on any token that has gathered the post's gist, such as a full stop, and
masking that token changes nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from distress.networks.base import Network, inner_tokens

SHARPNESS = 4


@contextmanager
def watched_embeddings(network: Network) -> Iterator[list[Tensor]]:
    """Collects the token embeddings of each pass, ready for a gradient even where their table is frozen."""
    seen: list[Tensor] = []
    table = next(module for module in network.modules() if isinstance(module, nn.Embedding))
    with table.register_forward_hook(lambda module, ids, embedded: seen.append(embedded.requires_grad_())):
        yield seen


def saliency_loss(logits: Tensor, attention: Tensor, embedded: Tensor, mask: Tensor) -> Tensor:
    """Cross-entropy of `attention` [batch, heads, tokens] against the size of each token's gradient."""
    (gradient,) = torch.autograd.grad(logits.abs().sum(), embedded, retain_graph=True)
    size = gradient.norm(dim=-1) * inner_tokens(mask)
    target = nn.functional.normalize((size / size.amax(1, keepdim=True).clamp(min=1e-12)) ** SHARPNESS, p=1, dim=1)
    return -(target * attention.float().mean(1).clamp(min=1e-9).log()).sum(1).mean()
