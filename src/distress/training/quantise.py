"""Int8 with scales fixed in advance. Scales taken from the batch would let one post change another's score."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from distress.scoring.engine import Floats, open_session

# Smaller matrices are the classifier's: cheap, and sensitive to rounding.
SMALLEST_SIDE = 32
# Seven-bit weights: with eight, x86 CPUs without VNNI overflow their 16-bit sums.
WEIGHT_LEVELS = 63
# A channel this many times larger than the usual one is scaled down, and its weights up, to spare the others' bits.
OUTLIER_RATIO = 12

Range = tuple[Floats, Floats]  # each channel's lowest and highest value


def quantise(model: onnx.ModelProto, windows: Iterable[NDArray[np.int64]]) -> onnx.ModelProto:
    """A copy with int8 matrix products and embeddings. `windows` are examples of input, with special tokens."""
    tables = {
        tensor.name: numpy_helper.to_array(tensor)
        for tensor in model.graph.initializer
        if len(tensor.dims) == 2 and min(tensor.dims) >= SMALLEST_SIDE and tensor.data_type == onnx.TensorProto.FLOAT
    }
    products = [node for node in model.graph.node if node.op_type == "MatMul" and node.input[1] in tables]
    ranges = _observe(model, sorted({node.input[0] for node in products}), windows)
    biasing = _bias_additions(model, products)
    absorbed = {node.output[0] for node in biasing.values()}
    rewriter = _Rewriter()
    for node in model.graph.node:
        if node.output[0] in absorbed:
            continue
        if node.op_type == "MatMul" and node.input[1] in tables:
            rewriter.product(node, tables[node.input[1]], ranges[node.input[0]], biasing.get(node.output[0]))
        elif node.op_type == "Gather" and node.input[0] in tables and node.input[1] == "ids":
            rewriter.embedding(node, tables[node.input[0]])
        else:
            rewriter.nodes.append(node)
    used = {name for node in rewriter.nodes for name in node.input}
    constants = [tensor for tensor in model.graph.initializer if tensor.name in used] + rewriter.constants
    graph = helper.make_graph(rewriter.nodes, "int8", model.graph.input, model.graph.output, constants)
    opsets = {opset.domain: opset.version for opset in model.opset_import} | {"com.microsoft": 1}
    imports = [helper.make_opsetid(domain, version) for domain, version in opsets.items()]
    return helper.make_model(graph, opset_imports=imports, ir_version=model.ir_version)


def _bias_additions(model: onnx.ModelProto, products: list[onnx.NodeProto]) -> dict[str, onnx.NodeProto]:
    """For each product's output, the node that adds a bias to it, where nothing else reads it."""
    vectors = {tensor.name for tensor in model.graph.initializer if len(tensor.dims) == 1 and tensor.dims[0] > 1}
    readers = Counter(name for node in model.graph.node for name in node.input)
    outputs = {node.output[0] for node in products if readers[node.output[0]] == 1}
    return {
        node.input[1]: node
        for node in model.graph.node
        if node.op_type == "Add" and node.input[0] in vectors and node.input[1] in outputs
    }


def _observe(model: onnx.ModelProto, names: list[str], windows: Iterable[NDArray[np.int64]]) -> dict[str, Range]:
    if not names:
        return {}
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = open_session(probe.SerializeToString())
    ranges: dict[str, Range] = {}
    for window in windows:
        for name, values in zip(names, session.run(names, {"ids": window[None]}), strict=True):
            channels = values.reshape(-1, values.shape[-1])
            low, high = ranges.get(name, (np.float32(0), np.float32(0)))
            ranges[name] = np.minimum(low, channels.min(0)), np.maximum(high, channels.max(0))
    return ranges


class _Rewriter:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._inputs: dict[str, tuple[str, str, str, Floats]] = {}

    def product(self, node: onnx.NodeProto, weight: Floats, seen: Range, biasing: onnx.NodeProto | None) -> None:
        if node.input[0] not in self._inputs:
            self._inputs[node.input[0]] = self._quantised_input(node.input[0], seen)
        values, scale, zero, shrink = self._inputs[node.input[0]]
        levels, steps = _round(weight / shrink[:, None], axis=0, levels=WEIGHT_LEVELS)
        inputs = [values, self._constant(levels), scale, self._constant(steps[0]), zero]
        if biasing:  # the product adds it on the way out, which saves a pass over the result
            inputs += ["", biasing.input[0]]
        outputs = (biasing or node).output
        self.nodes.append(helper.make_node("MatMulIntegerToFloat", inputs, outputs, domain="com.microsoft"))

    def embedding(self, node: onnx.NodeProto, table: Floats) -> None:
        levels, steps = _round(table, axis=1, levels=127)
        rows = self._node("Cast", self._node("Gather", self._constant(levels), "ids"), to=onnx.TensorProto.FLOAT)
        row_steps = self._node("Gather", self._constant(steps), "ids")
        self.nodes.append(helper.make_node("Mul", [rows, row_steps], node.output))

    def _quantised_input(self, name: str, seen: Range) -> tuple[str, str, str, Floats]:
        size = np.maximum(-seen[0], seen[1]) + 1e-9
        shrink = np.ones_like(size)
        if size.max() > OUTLIER_RATIO * np.median(size):
            shrink = np.sqrt(np.minimum(np.median(size) / size, 1))
            name = self._node("Mul", name, self._constant(shrink))
        low, high = float((seen[0] * shrink).min()), float((seen[1] * shrink).max())
        step = max((high - low) / 255, 1e-9)
        scale = self._constant(np.array(step, np.float32))
        zero = self._constant(np.array(round(-low / step), np.uint8))
        return self._node("QuantizeLinear", name, scale, zero), scale, zero, shrink.astype(np.float32)

    def _constant(self, values: NDArray[np.generic]) -> str:
        self.constants.append(numpy_helper.from_array(values, f"int8_constant_{len(self.constants)}"))
        return self.constants[-1].name

    def _node(self, operator: str, *inputs: str, **attributes: int) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"int8_{len(self.nodes)}"], **attributes))  # type: ignore[arg-type]
        return str(self.nodes[-1].output[0])


def _round(values: Floats, *, axis: int, levels: int) -> tuple[NDArray[np.int8], Floats]:
    steps = np.maximum(np.abs(values).max(axis, keepdims=True) / levels, 1e-12).astype(np.float32)
    return np.round(values / steps).astype(np.int8), steps
