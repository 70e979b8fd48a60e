"""Cuts a student out of its teacher: the first layers, with their most useful heads and neurons."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from distress.networks.pretrained import PretrainedReadOut
from distress.networks.student import Student
from distress.networks.transformer import Shape
from distress.training.devices import fast_precision, padded_on

BATCH = 8


class Cut(NamedTuple):
    """The most that a student keeps."""

    layers: int
    heads: int
    feed_forward: int


def cut_student(
    teacher: PretrainedReadOut, windows: Sequence[NDArray[np.int64]], cut: Cut, *, window: int, outputs: int
) -> Student:
    """`teacher` has BERT's layout. `windows` are examples on which the use of its parts is measured."""
    bert, config = teacher.model, teacher.model.config
    shape = Shape(
        layers=min(cut.layers, config.num_hidden_layers),
        width=config.hidden_size,
        heads=min(cut.heads, config.num_attention_heads),
        head_size=config.hidden_size // config.num_attention_heads,
        feed_forward=min(cut.feed_forward, config.intermediate_size),
        dropout=0.0,
        embedding_norm=True,
    )
    sources = list(bert.encoder.layer[: shape.layers])
    projections = [part for source in sources for part in (source.attention.output.dense, source.output.dense)]
    usefulness, means = _measure_inputs(teacher, projections, windows)
    student = Student(shape, vocabulary=config.vocab_size, window=window, outputs=outputs).to(means[0].device)
    with torch.no_grad():
        embeddings, encoder = bert.embeddings, student.encoder
        encoder.tokens.weight.copy_(embeddings.word_embeddings.weight)
        encoder.positions.copy_(
            embeddings.position_embeddings.weight[:window] + embeddings.token_type_embeddings.weight[0]
        )
        encoder.norm.load_state_dict(embeddings.LayerNorm.state_dict())
        layer: Any
        for index, (layer, source) in enumerate(zip(encoder.layers, sources, strict=True)):
            heads = usefulness[2 * index].view(-1, shape.head_size).sum(1).topk(shape.heads).indices
            channels = (heads[:, None] * shape.head_size + torch.arange(shape.head_size).to(heads)).flatten()
            neurons = usefulness[2 * index + 1].topk(shape.feed_forward).indices
            for name in ("query", "key", "value"):
                _keep_outputs(getattr(layer, name), getattr(source.attention.self, name), channels)
            _keep_inputs(layer.mix, source.attention.output.dense, channels, means[2 * index])
            _keep_outputs(layer.expand, source.intermediate.dense, neurons)
            _keep_inputs(layer.contract, source.output.dense, neurons, means[2 * index + 1])
            layer.attention_norm.load_state_dict(source.attention.output.LayerNorm.state_dict())
            layer.output_norm.load_state_dict(source.output.LayerNorm.state_dict())
    return student


def _measure_inputs(
    teacher: PretrainedReadOut, projections: list[nn.Linear], windows: Sequence[NDArray[np.int64]]
) -> tuple[list[Tensor], list[Tensor]]:
    """For each input channel of each projection: how much the logits rest on its variation, and its mean."""
    device = projections[0].weight.device
    seen: list[Tensor] = []
    hooks = [part.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])) for part in projections]
    usefulness = [torch.zeros(part.in_features, device=device) for part in projections]
    means = [torch.zeros(part.in_features, device=device) for part in projections]
    starts = range(0, len(windows), BATCH)
    teacher.eval()
    for start in starts:
        ids, mask = padded_on(device, windows[start : start + BATCH])
        with fast_precision(device):
            logits = teacher(ids, mask).logits
        gradients = torch.autograd.grad(logits.square().sum(), seen)
        for values, gradient, use, mean in zip(seen, gradients, usefulness, means, strict=True):
            average = values.detach()[mask].float().mean(0)
            use += ((values.detach() - average) * gradient).sum(1).abs().sum(0)
            mean += average / len(starts)
        seen.clear()
    for hook in hooks:
        hook.remove()
    return usefulness, means


def _keep_outputs(target: nn.Linear, source: nn.Linear, kept: Tensor) -> None:
    target.weight.copy_(source.weight[kept])
    target.bias.copy_(source.bias[kept])


def _keep_inputs(target: nn.Linear, source: nn.Linear, kept: Tensor, mean: Tensor) -> None:
    """What the dropped inputs gave on average moves into the bias."""
    target.weight.copy_(source.weight[:, kept])
    target.bias.copy_(source.bias + source.weight @ mean.index_fill(0, kept, 0))
