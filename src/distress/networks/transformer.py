"""The encoder of DR-Transformer (section 3 of the paper), which is also BERT's."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from distress.networks.base import Dropout, Network, Outputs, padding_bias


@dataclass(frozen=True)
class Shape:
    """The defaults are the paper's Table 1."""

    layers: int = 6
    width: int = 256
    heads: int = 8
    head_size: int = 32
    feed_forward: int = 1024
    dropout: float = 0.1
    embedding_norm: bool = False


class _FusedAttention(torch.autograd.Function):
    """Stands for ONNX Runtime's attention operator while a graph is traced. Only its shape counts then."""

    @staticmethod
    def forward(context: Any, queries: Tensor, keys: Tensor, values: Tensor, heads: int) -> Tensor:
        return values.clone()

    @staticmethod
    def symbolic(graph: Any, queries: Any, keys: Any, values: Any, heads: int) -> Any:
        fused = graph.op("com.microsoft::MultiHeadAttention", queries, keys, values, num_heads_i=heads)
        return fused.setType(values.type())


class Layer(nn.Module):
    """Self-attention and a feed-forward block, each followed by a residual sum and a norm."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        inner = shape.heads * shape.head_size
        self.query = nn.Linear(shape.width, inner)
        self.key = nn.Linear(shape.width, inner)
        self.value = nn.Linear(shape.width, inner)
        self.mix = nn.Linear(inner, shape.width)
        self.attention_norm = nn.LayerNorm(shape.width)
        self.expand = nn.Linear(shape.width, shape.feed_forward)
        self.contract = nn.Linear(shape.feed_forward, shape.width)
        self.output_norm = nn.LayerNorm(shape.width)
        self.dropout = Dropout(shape.dropout)

    def forward(self, asking: Tensor, hidden: Tensor, bias: Tensor | None) -> tuple[Tensor, Tensor]:
        """Update the tokens `asking` [batch, some, width], which attend to all of `hidden`."""
        attention = self.attend(asking, hidden, bias)
        if torch.onnx.is_in_onnx_export() and asking is hidden:
            # The exporter drops `attention` from the graph unless it is used.
            parts = self.query(hidden), self.key(hidden), self.value(hidden)
            gathered = _FusedAttention.apply(*parts, self.heads)  # type: ignore[no-untyped-call]
        else:
            gathered = (attention @ self._by_head(self.value(hidden))).transpose(1, 2).flatten(2)
        asking = self.attention_norm(asking + self.dropout(self.mix(gathered)))
        change = self.contract(F.gelu(self.expand(asking)))
        return self.output_norm(asking + self.dropout(change)), attention

    def attend(self, asking: Tensor, hidden: Tensor, bias: Tensor | None) -> Tensor:
        """Equations 2 and 3: [batch, heads, asking tokens, tokens]."""
        queries, keys = self._by_head(self.query(asking)), self._by_head(self.key(hidden))
        scores: Tensor = (queries * (self.query.out_features // self.heads) ** -0.5) @ keys.transpose(2, 3)
        if bias is not None:
            scores += bias[:, None].to(scores.dtype)
        return scores.softmax(-1)

    def _by_head(self, projected: Tensor) -> Tensor:
        size = self.query.out_features // self.heads
        return projected.view(projected.shape[0], -1, self.heads, size).transpose(1, 2)


class Encoder(nn.Module):
    """Embeddings and the stack of layers. Networks differ in what they read off it."""

    def __init__(self, shape: Shape, *, vocabulary: int, window: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, shape.width)
        self.positions = nn.Parameter(torch.empty(window, shape.width))
        nn.init.normal_(self.tokens.weight, std=0.02)
        nn.init.normal_(self.positions, std=0.02)
        self.norm = nn.LayerNorm(shape.width) if shape.embedding_norm else nn.Identity()
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))

    def embed(self, ids: Tensor) -> Tensor:
        """Equation 1."""
        embedded: Tensor = self.norm(self.tokens(ids) + self.positions[: ids.shape[1]])
        device = ids.device.type
        # Left in fp32, the residual stream would be cast again by every projection.
        return embedded.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else embedded

    def states(self, ids: Tensor, mask: Tensor | None, *, layers: int | None = None) -> list[Tensor]:
        """The embeddings, then the output of each layer, or of the first `layers`."""
        states, bias = [self.embed(ids)], padding_bias(mask)
        for layer in self.layers[:layers]:
            states.append(layer(states[-1], states[-1], bias)[0])
        return states

    def query_key_weights(self) -> list[Tensor]:
        return [
            projection.weight.unflatten(0, (layer.heads, -1))
            for layer in self.layers.modules()
            if isinstance(layer, Layer)
            for projection in (layer.query, layer.key)
        ]

    def attention_maps(self, ids: Tensor) -> list[Tensor]:
        hidden, maps = self.embed(ids), []
        for layer in self.layers:
            hidden, attention = layer(hidden, hidden, None)
            maps.append(attention)
        return maps


class DRTransformer(Network):
    """A linear classifier on [CLS]. The regularisers that give the model its name are in `training.losses`."""

    def __init__(self, shape: Shape, *, vocabulary: int, window: int, outputs: int) -> None:
        super().__init__()
        self.width = shape.width
        self.encoder = Encoder(shape, vocabulary=vocabulary, window=window)
        self.classifier = nn.Linear(shape.width, outputs)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        hidden = self.encoder.states(ids, mask, layers=-1)[-1]
        # Nothing reads the last layer's other tokens, so it is computed for [CLS] alone.
        states, attention = self.encoder.layers[-1](hidden[:, :1], hidden, padding_bias(mask))
        return Outputs(self.classifier(states[:, 0]), states[:, 0], attention[:, :, 0])

    def query_key_weights(self) -> list[Tensor]:
        return self.encoder.query_key_weights()

    def attention_maps(self, ids: Tensor) -> list[Tensor]:
        return self.encoder.attention_maps(ids)
