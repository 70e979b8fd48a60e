"""A classifier that looks at the tokens through one attention distribution for each output."""

import torch
from torch import Tensor, nn

from distress.networks.base import Outputs, padding_bias


class ReadOut(nn.Module):
    """The logit is the attention-weighted mean of the tokens' votes. It starts out as mean pooling."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.look = nn.Linear(width, outputs, bias=False)
        nn.init.zeros_(self.look.weight)
        self.vote = nn.Linear(width, outputs)

    def forward(self, states: Tensor, mask: Tensor | None) -> Outputs:
        with torch.autocast(states.device.type, enabled=False):
            states = states.float()
            scores = self.look(states).transpose(1, 2)
            bias = padding_bias(mask)
            attention = (scores if bias is None else scores + bias).softmax(-1)  # [batch, outputs, tokens]
            logits = (attention * self.vote(states).transpose(1, 2)).sum(-1)
            return Outputs(logits, (attention.mean(1, keepdim=True) @ states)[:, 0], attention)
