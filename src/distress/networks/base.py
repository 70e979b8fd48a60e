"""What every network has in common."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class Outputs(NamedTuple):
    logits: Tensor  # [batch, outputs]
    embedding: Tensor  # [batch, width]: what the classifier sees
    attention: Tensor | None = None  # [batch, heads, tokens]: where the classifier looks
    evidence: Tensor | None = None  # [batch, tokens, outputs]: each token's estimated effect on the logit


class Network(nn.Module):
    """`mask` is true on real tokens. It is None when nothing is padded, as in an exported graph."""

    width: int
    attends_for_each_output = False  # the heads of `Outputs.attention` belong to the outputs, in order

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        raise NotImplementedError

    def fresh_parameters(self) -> list[nn.Parameter]:
        """New layers on top of pretrained ones, which need a higher learning rate."""
        return []

    def query_key_weights(self) -> list[Tensor]:
        """Each layer's query and key matrix, as a view [heads, head size, input width]."""
        return []

    def attention_maps(self, ids: Tensor) -> list[Tensor]:
        """Each layer's self-attention [batch, heads, tokens, tokens], for unpadded input."""
        return []


class Dropout(nn.Module):
    """Dropout that cuts four masks from each random number: on a CPU, drawing them is the largest cost."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return values
        if values.is_cuda:
            return nn.functional.dropout(values, self.rate)
        draws = torch.empty(values.numel() // 4 + 1, dtype=torch.int64, device=values.device)
        uniform = draws.random_(-(2**63), None).view(torch.int16)[: values.numel()].view(values.shape)
        # Clamping gives 0 or 1 in vector instructions, where a comparison and a cast of booleans do not.
        cut = round(self.rate * 2**16) - 2**15
        kept = uniform.clamp_(cut - 1, cut).sub_(cut - 1).to(values.dtype)
        return values * kept.div_(1 - self.rate)


def inner_tokens(mask: Tensor) -> Tensor:
    """The mask without each row's first and last token, which are special ones."""
    inner = mask & mask.roll(-1, 1)
    inner[:, [0, -1]] = False
    return inner


def padding_bias(mask: Tensor | None) -> Tensor | None:
    """What to add to attention scores so that each token's weight is multiplied by its mask: [batch, 1, tokens]."""
    return None if mask is None else mask.float().clamp(min=1e-30).log()[:, None, :]
