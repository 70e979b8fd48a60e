"""Cuts a student out of its teacher: the first layers, with their most useful heads and neurons."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from distress.networks.base import Network
from distress.networks.pretrained import PretrainedReadOut
from distress.networks.student import Student
from distress.networks.transformer import Layer, Shape
from distress.training.devices import fast_precision, padded_on

BATCH = 8
Windows = Sequence[NDArray[np.int64]]


class Cut(NamedTuple):
    """The most that a student keeps."""

    layers: int
    heads: int
    feed_forward: int


def cut_student(teacher: PretrainedReadOut, windows: Windows, cut: Cut, *, window: int, outputs: int) -> Student:
    """`teacher` has BERT's layout. `windows` are examples on which the use of its parts is measured."""
    embeddings, config = teacher.model.embeddings, teacher.model.config
    sources = [_as_layer(layer) for layer in teacher.model.encoder.layer[: cut.layers]]
    shape = _shape(sources, cut, head_size=config.hidden_size // config.num_attention_heads)
    student = Student(shape, vocabulary=config.vocab_size, window=window, outputs=outputs)
    encoder = student.to(teacher.model.device).encoder
    with torch.no_grad():
        encoder.tokens.weight.copy_(embeddings.word_embeddings.weight)
        encoder.positions.copy_(
            embeddings.position_embeddings.weight[:window] + embeddings.token_type_embeddings.weight[0]
        )
    encoder.norm.load_state_dict(embeddings.LayerNorm.state_dict())
    _fill(encoder.layers, sources, teacher, windows)
    return student


def thinned(student: Student, windows: Windows, cut: Cut) -> Student:
    """A copy of a trained student that keeps only its most useful heads and neurons."""
    sources: list[Any] = list(student.encoder.layers[: cut.layers])
    shape = _shape(sources, cut, head_size=sources[0].query.out_features // sources[0].heads)
    thin = deepcopy(student)
    thin.encoder.layers = nn.ModuleList(Layer(shape) for _ in sources).to(student.encoder.positions.device)
    _fill(thin.encoder.layers, sources, student, windows)
    return thin


def _as_layer(bert: Any) -> SimpleNamespace:
    """The parts of a BERT layer under the names that they have in `Layer`."""
    return SimpleNamespace(
        query=bert.attention.self.query,
        key=bert.attention.self.key,
        value=bert.attention.self.value,
        mix=bert.attention.output.dense,
        attention_norm=bert.attention.output.LayerNorm,
        expand=bert.intermediate.dense,
        contract=bert.output.dense,
        output_norm=bert.output.LayerNorm,
    )


def _shape(sources: Sequence[Any], cut: Cut, *, head_size: int) -> Shape:
    return Shape(
        layers=len(sources),
        width=sources[0].query.in_features,
        heads=min(cut.heads, sources[0].query.out_features // head_size),
        head_size=head_size,
        feed_forward=min(cut.feed_forward, sources[0].expand.out_features),
        dropout=0.0,
        embedding_norm=True,
    )


def _fill(layers: Iterable[Any], sources: Sequence[Any], donor: Network, windows: Windows) -> None:
    """Give each layer as much of its source, a layer of `donor`, as it has room for."""
    projections = [part for source in sources for part in (source.mix, source.contract)]
    usefulness, means = _measure_inputs(donor, projections, windows)
    with torch.no_grad():
        for index, (layer, source) in enumerate(zip(layers, sources, strict=True)):
            head_size = layer.query.out_features // layer.heads
            heads = usefulness[2 * index].view(-1, head_size).sum(1).topk(layer.heads).indices
            channels = (heads[:, None] * head_size + torch.arange(head_size).to(heads)).flatten()
            neurons = usefulness[2 * index + 1].topk(layer.expand.out_features).indices
            for name in ("query", "key", "value"):
                _keep_outputs(getattr(layer, name), getattr(source, name), channels)
            _keep_inputs(layer.mix, source.mix, channels, means[2 * index])
            _keep_outputs(layer.expand, source.expand, neurons)
            _keep_inputs(layer.contract, source.contract, neurons, means[2 * index + 1])
            layer.attention_norm.load_state_dict(source.attention_norm.state_dict())
            layer.output_norm.load_state_dict(source.output_norm.state_dict())


def _measure_inputs(
    donor: Network, projections: list[nn.Linear], windows: Windows
) -> tuple[list[Tensor], list[Tensor]]:
    """For each input channel of each projection: how much the logits rest on its variation, and its mean."""
    device = projections[0].weight.device
    seen: list[Tensor] = []
    hooks = [part.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])) for part in projections]
    usefulness = [torch.zeros(part.in_features, device=device) for part in projections]
    means = [torch.zeros(part.in_features, device=device) for part in projections]
    starts = range(0, len(windows), BATCH)
    donor.eval()
    for start in starts:
        ids, mask = padded_on(device, windows[start : start + BATCH])
        with fast_precision(device):
            logits = donor(ids, mask).logits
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
