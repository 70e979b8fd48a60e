"""A classifier that looks at the tokens through one attention distribution for each output."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from distress.networks.base import Network, Outputs, padding_bias
from distress.networks.transformer import Encoder, Shape


class ReadOut(nn.Module):
    """The logit is the attention-weighted mean of the tokens' votes. It starts out as mean pooling.

    With `evidence`, a small side network also estimates how much each token moves the logit. The votes cannot
    serve for that: tokens mix in the encoder, so every token comes to vote for the gist of the post.
    """

    def __init__(self, width: int, outputs: int, *, evidence: bool = False) -> None:
        super().__init__()
        self.look = nn.Linear(width, outputs, bias=False)
        nn.init.zeros_(self.look.weight)
        self.vote = nn.Linear(width, outputs)
        self.effect = Effect(width, outputs) if evidence else None

    def forward(self, states: Tensor, mask: Tensor | None) -> Outputs:
        with torch.autocast(states.device.type, enabled=False):
            states = states.float()
            scores = self.look(states).transpose(1, 2)
            bias = padding_bias(mask)
            attention = (scores if bias is None else scores + bias).softmax(-1)  # [batch, outputs, tokens]
            logits = (attention * self.vote(states).transpose(1, 2)).sum(-1)
            pooled = (attention.mean(1, keepdim=True) @ states)[:, 0]
        evidence = None if self.effect is None else self.effect(states, pooled, attention)
        return Outputs(logits, pooled, attention, evidence)


class Effect(nn.Module):
    """Each token's effect on each logit, from its own state, the post's gist and the attention that it gets."""

    WIDTH = 48

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.token = nn.Linear(width, self.WIDTH)
        self.gist = nn.Linear(width, self.WIDTH, bias=False)
        self.attended = nn.Linear(self.WIDTH, outputs)
        self.spread = nn.Linear(self.WIDTH, outputs)

    def forward(self, states: Tensor, pooled: Tensor, attention: Tensor) -> Tensor:
        features = F.gelu(self.token(states) + self.gist(pooled)[:, None])
        share = attention.transpose(1, 2)
        # An even share, worked out from the attention so that padding does not count.
        even = 1 / (share > 0).sum(1, keepdim=True)
        effect: Tensor = self.attended(features) * share + self.spread(features) * even
        return effect


class SmallTransformer(Network):
    """DR-Transformer's encoder under a read-out: the shape of a distilled model."""

    attends_for_each_output = True

    def __init__(self, shape: Shape, *, vocabulary: int, window: int, outputs: int) -> None:
        super().__init__()
        self.width = shape.width
        self.encoder = Encoder(shape, vocabulary=vocabulary, window=window)
        self.read_out = ReadOut(shape.width, outputs, evidence=True)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        outputs: Outputs = self.read_out(self.encoder(ids, mask)[0], mask)
        return outputs

    def fresh_parameters(self) -> list[nn.Parameter]:
        return list(self.read_out.parameters())

    def query_key_weights(self) -> list[Tensor]:
        return self.encoder.query_key_weights()

    def attention_maps(self, ids: Tensor) -> list[Tensor]:
        return self.encoder.attention_maps(ids)
