"""Students that only `benchmarks.shapes` builds: narrower ones, one that drops tokens, and an early exit."""

from copy import deepcopy

import torch
from torch import Tensor, nn

from distress.networks.base import Network, Outputs, padding_bias
from distress.networks.readout import ReadOut
from distress.networks.student import Student
from distress.networks.transformer import Shape

READ_THE_STREAM = ("query.weight", "key.weight", "value.weight", "expand.weight", "tokens.weight", "positions")
WRITE_THE_STREAM = ("mix", "contract", "norm")


def narrowed(student: Student, ids: Tensor, mask: Tensor, width: int) -> Student:
    """With the channels of the residual stream that are largest on the windows given."""
    encoder, layer = student.encoder, student.encoder.layers[0]
    with torch.no_grad():
        kept = sum(state[mask].square().mean(0) for state in encoder.states(ids, mask)).topk(width).indices
    head_size = layer.query.out_features // layer.heads
    shape = Shape(len(encoder.layers), width, layer.heads, head_size, layer.expand.out_features, 0.0, True)
    sizes = {"vocabulary": encoder.tokens.num_embeddings, "window": len(encoder.positions)}
    narrow = Student(shape, **sizes, outputs=student.read_out.vote.out_features)

    def sliced(name: str, values: Tensor) -> Tensor:
        if name.endswith(READ_THE_STREAM):
            return values[:, kept]
        return values[kept] if name.rpartition(".")[0].endswith(WRITE_THE_STREAM) else values

    narrow.encoder.load_state_dict({name: sliced(name, values) for name, values in encoder.state_dict().items()})
    return narrow


class TokenDropping(Network):
    """After the first layer, a learned gate keeps half of the tokens."""

    attends_for_each_output = True

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.width, self.student = student.width, student
        self.gate = nn.Linear(student.width, 1)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Outputs:
        encoder = self.student.encoder
        hidden = encoder.states(ids, mask, layers=1)[-1]
        openness = self.gate(hidden)[:, :, 0].sigmoid()
        presence, kept = (openness if mask is None else openness * mask).topk((ids.shape[1] + 1) // 2)
        hidden = hidden.gather(1, kept[:, :, None].expand(-1, -1, self.width))
        for layer in encoder.layers[1:]:
            hidden = layer(hidden, hidden, None if mask is None else padding_bias(presence > 0))[0]
        # The gate learns through the read-out, which heeds a token as far as its gate is open.
        return self.student.read_out(hidden, presence)._replace(attention=None)

    def fresh_parameters(self) -> list[nn.Parameter]:
        return [*self.student.fresh_parameters(), *self.gate.parameters()]


def early_exit(student: Student, layers: int) -> Student:
    """The first layers, frozen, under a new read-out."""
    shallow = deepcopy(student).requires_grad_(False)
    shallow.encoder.layers, shallow.evidence = shallow.encoder.layers[:layers], None
    shallow.read_out = ReadOut(student.width, student.read_out.vote.out_features)
    return shallow
