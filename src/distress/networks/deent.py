"""DEENT-Generic (section 3.5 of its paper), and its LSTM and CNN baselines (section 4.3).

The paper gives the layers after the encoder, the LSTM's and the CNN's 64 units, and the dropout rates.
The other sizes are this project's choice.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from distress.networks.base import Dropout, Network, Outputs
from distress.networks.transformer import Encoder, Shape

GENERIC_SHAPE = Shape(layers=1, width=64, heads=4, head_size=16, feed_forward=128)
EMBEDDING = 64
UNITS = 64
KERNEL = 3


class _UnderDenseLayers(Network):
    """One vector for the post, dropout, then dense layers with tanh."""

    def __init__(self, widths: tuple[int, ...], *, dropout: float, outputs: int) -> None:
        super().__init__()
        self.width = widths[0]
        dense = [part for sizes in pairwise(widths) for part in (nn.Linear(*sizes), nn.Tanh())]
        self.classifier = nn.Sequential(Dropout(dropout), *dense, nn.Linear(widths[-1], outputs))
        for layer in self.classifier:
            if isinstance(layer, nn.Linear):
                # Keras's start. Under PyTorch's smaller one, the signal fades in the narrow layers.
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)

    def summarise(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        raise NotImplementedError

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        summary = self.summarise(ids, mask)
        return Outputs(self.classifier(summary), summary)


class DeentGeneric(_UnderDenseLayers):
    """An encoder trained from scratch, whose tokens are averaged."""

    def __init__(self, *, vocabulary: int, window: int, outputs: int) -> None:
        super().__init__((GENERIC_SHAPE.width, 32, 8), dropout=0.1, outputs=outputs)
        self.encoder = Encoder(GENERIC_SHAPE, vocabulary=vocabulary, window=window)

    def summarise(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        states = self.encoder.states(ids, mask)[-1]
        return states.mean(1) if mask is None else (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


class LSTM(_UnderDenseLayers):
    """The paper's "RNN": the state after the last word."""

    def __init__(self, *, vocabulary: int, outputs: int) -> None:
        super().__init__((UNITS, 32, 8, _narrowest(outputs)), dropout=0.5, outputs=outputs)
        self.tokens = _embedding(vocabulary)
        self.recurrent = nn.LSTM(EMBEDDING, UNITS, batch_first=True)

    def summarise(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        states: Tensor = self.recurrent(self.tokens(ids))[0]
        return states[:, -1] if mask is None else states[torch.arange(len(ids)), mask.sum(1) - 1]


class CNN(_UnderDenseLayers):
    """Filters over each three words in a row, and each filter's strongest answer."""

    def __init__(self, *, vocabulary: int, outputs: int) -> None:
        super().__init__((UNITS, 32, 8, _narrowest(outputs)), dropout=0.5, outputs=outputs)
        self.tokens = _embedding(vocabulary)
        self.filters = nn.Conv1d(EMBEDDING, UNITS, KERNEL, padding=KERNEL // 2)

    def summarise(self, ids: Tensor, mask: Tensor | None) -> Tensor:
        embedded = self.tokens(ids) if mask is None else self.tokens(ids) * mask[..., None]
        answers: Tensor = self.filters(embedded.transpose(1, 2)).tanh()
        return (answers if mask is None else answers.masked_fill(~mask[:, None], -1)).amax(2)


def _embedding(vocabulary: int) -> nn.Embedding:
    tokens = nn.Embedding(vocabulary, EMBEDDING)
    nn.init.uniform_(tokens.weight, -0.05, 0.05)
    return tokens


def _narrowest(outputs: int) -> int:
    """The paper's two units suit its one output. More outputs could not pass through them."""
    return 2 * outputs
