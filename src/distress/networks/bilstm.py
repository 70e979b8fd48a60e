"""DR-Transformer's recurrent baseline (section 3.8.2)."""

import torch
from torch import Tensor, nn

from distress.networks.base import Dropout, Network, Outputs


class BiLSTM(Network):
    """Two layers of 128 units a direction on 200-wide embeddings. The classifier sees both final states."""

    def __init__(self, *, vocabulary: int, outputs: int, embedding: int = 200, hidden: int = 128) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.tokens = nn.Embedding(vocabulary, embedding)
        nn.init.normal_(self.tokens.weight, std=0.02)
        # One module a direction: padded batches then run in one fused call, which packed ones do not.
        self.onward = nn.ModuleList(nn.LSTM(size, hidden, batch_first=True) for size in (embedding, self.width))
        self.back = nn.ModuleList(nn.LSTM(size, hidden, batch_first=True) for size in (embedding, self.width))
        self.dropout = Dropout(0.1)
        self.classifier = nn.Linear(self.width, outputs)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        states = self.tokens(ids)
        for onward, back in zip(self.onward, self.back, strict=True):
            forwards, backwards = onward(states)[0], _reverse(back(_reverse(states, mask))[0], mask)
            states = self.dropout(torch.cat([forwards, backwards], -1))
        summary = torch.cat([_reverse(forwards, mask)[:, 0], backwards[:, 0]], -1)
        return Outputs(self.classifier(self.dropout(summary)), summary)


def _reverse(states: Tensor, mask: Tensor | None) -> Tensor:
    """Reverse each row's real tokens, and leave its padding at the end."""
    if mask is None:
        return states.flip(1)
    order = (mask.sum(1, keepdim=True) - 1 - torch.arange(mask.shape[1], device=mask.device)) % mask.shape[1]
    return states.gather(1, order[:, :, None].expand_as(states))
