"""A torch network as an ONNX graph that follows the contract of `scoring.engine`."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from distress.networks.base import Network

OPSET = 20


class _Contract(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: Tensor) -> dict[str, Tensor]:
        outputs = self.network(ids)
        results = {"logits": outputs.logits}
        if outputs.evidence is not None:
            results["evidence"] = outputs.evidence
        if outputs.attention is not None:
            attention = outputs.attention.transpose(1, 2)
            if not self.network.attends_for_each_output:
                attention = attention.mean(2, keepdim=True)
            results["attention"] = attention
        return results


def to_onnx(network: Network) -> onnx.ModelProto:
    """The network in fp32. It is left on the CPU."""
    contract = _Contract(network).cpu().eval()
    example = torch.ones(2, 7, dtype=torch.int64)
    graph = io.BytesIO()
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        names = list(contract(example))
        axes = {name: {0: "windows"} | ({} if name == "logits" else {1: "tokens"}) for name in ["ids", *names]}
        # Tracing takes a second where the dynamo exporter takes ten, and it handles LSTMs of any length.
        torch.onnx.export(
            contract,
            (example,),
            graph,  # type: ignore[arg-type]
            input_names=["ids"],
            output_names=names,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(graph.getvalue())
    for node in model.graph.node:
        node.ClearField("doc_string")  # it can hold paths of this machine
    return model
