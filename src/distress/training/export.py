"""A torch network as an ONNX graph that follows the contract of `scoring.engine`."""

import io
import warnings

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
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


def with_optional_evidence(model: onnx.ModelProto) -> onnx.ModelProto:
    """Put the nodes that only `evidence` needs behind the input `explain`, which is true unless it is given.

    ONNX Runtime computes a whole graph, whichever outputs are asked for.
    """
    graph = model.graph
    needed = {output.name for output in graph.output}
    if "evidence" not in needed:
        return model
    needed.remove("evidence")
    shared: list[onnx.NodeProto] = []
    optional: list[onnx.NodeProto] = []
    for node in reversed(graph.node):
        if needed.isdisjoint(node.output):
            optional.insert(0, node)
        else:
            shared.insert(0, node)
            needed.update(node.input)

    def branch(name: str, nodes: list[onnx.NodeProto], *constants: onnx.TensorProto) -> onnx.GraphProto:
        output = helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
        return helper.make_graph(nodes, name, [], [output], constants)

    # A branch keeps its own weights, since only those are packed for speed when the model is opened.
    own = [tensor for tensor in graph.initializer if tensor.name not in needed]
    computed = branch("computed", optional, *own)
    for node in computed.node:
        node.output[:] = ["computed" if name == "evidence" else name for name in node.output]
    nothing = numpy_helper.from_array(np.zeros((0, 0, 0), np.float32))
    spared = branch("spared", [helper.make_node("Constant", [], ["spared"], value=nothing)])
    choice = helper.make_node("If", ["explain"], ["evidence"], then_branch=computed, else_branch=spared)
    inputs = [*graph.input, helper.make_tensor_value_info("explain", onnx.TensorProto.BOOL, [])]
    constants = [tensor for tensor in graph.initializer if tensor.name in needed]
    constants.append(numpy_helper.from_array(np.array(True), "explain"))
    whole = helper.make_graph([*shared, choice], graph.name, inputs, graph.output, constants)
    return helper.make_model(whole, opset_imports=model.opset_import, ir_version=model.ir_version)
