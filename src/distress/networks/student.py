"""The distilled network: DR-Transformer's encoder, a read-out, and a head that explains the read-out."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from distress.networks.base import Network, Outputs
from distress.networks.readout import ReadOut
from distress.networks.transformer import Encoder, Shape


class EvidenceHead(nn.Module):
    """Estimates how far each logit would fall if a token were deleted.

    The read-out's own terms cannot say: tokens mix in the encoder, so each comes to vote for the post's gist.
    """

    WIDTH = 96

    def __init__(self, width: int, layers: int, outputs: int) -> None:
        super().__init__()
        self.levels = nn.ModuleList(nn.Linear(width, self.WIDTH, bias=False) for _ in range(layers + 1))
        self.read_out = nn.Linear(3 * outputs, self.WIDTH)
        self.gist = nn.Linear(self.WIDTH, self.WIDTH)
        self.hidden = nn.Linear(self.WIDTH, self.WIDTH)
        self.effect = nn.Linear(self.WIDTH, outputs)

    def forward(self, states: list[Tensor], votes: Tensor, outputs: Outputs, mask: Tensor | None) -> Tensor:
        """`states` are the embeddings and each layer's output; `votes` is [batch, tokens, outputs]."""
        assert outputs.attention is not None
        present = torch.ones_like(votes[:, :, :1]) if mask is None else mask[:, :, None].to(votes.dtype)
        count = present.sum(1, keepdim=True)
        share = outputs.attention.transpose(1, 2) * count
        lead = votes - outputs.logits[:, None]
        features = self.read_out(torch.cat([share * lead, (share + 0.01).log(), lead], -1))
        for level, state in zip(self.levels, states, strict=True):
            features = features + level(state)
        features = F.gelu(features)
        gist = self.gist((features * present).sum(1, keepdim=True) / count)
        # The longer the post, the less one token matters.
        effect: Tensor = self.effect(features + F.gelu(self.hidden(features) + gist)) * count.rsqrt()
        return effect


class Student(Network):
    attends_for_each_output = True

    def __init__(self, shape: Shape, *, vocabulary: int, window: int, outputs: int) -> None:
        super().__init__()
        self.width = shape.width
        self.encoder = Encoder(shape, vocabulary=vocabulary, window=window)
        self.read_out = ReadOut(shape.width, outputs)
        self.evidence: EvidenceHead | None = None

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        states = self.encoder.states(ids, mask)
        outputs: Outputs = self.read_out(states[-1], mask)
        if self.evidence is None or (mask is not None and mask.is_floating_point()):
            return outputs
        return outputs._replace(evidence=self.evidence(states, self.read_out.vote(states[-1]), outputs, mask))

    def add_evidence_head(self) -> None:
        """Freeze the rest, so that learning to explain cannot change a score."""
        self.requires_grad_(False)
        self.evidence = EvidenceHead(self.width, len(self.encoder.layers), self.read_out.vote.out_features)

    def fresh_parameters(self) -> list[nn.Parameter]:
        return [*self.read_out.parameters(), *(self.evidence.parameters() if self.evidence else ())]

    def query_key_weights(self) -> list[Tensor]:
        return self.encoder.query_key_weights()

    def attention_maps(self, ids: Tensor) -> list[Tensor]:
        return self.encoder.attention_maps(ids)
