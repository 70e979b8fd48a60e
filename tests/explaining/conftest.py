import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer

from distress.model import Model
from distress.scoring import Manifest, Output
from distress.scoring.folder import BUNDLED, GRAPH, TOKENIZER

VOTES = {
    "anxious": (2.0, 0.5, 0.0),
    "terrified": (3.0, 0.0, 0.0),
    "happy": (-1.5, -1.0, 1.0),
    "empty": (0.0, 2.5, 0.0),
    "crying": (0.5, 1.0, 0.0),
    "##s": (0.25, 0.0, 0.0),
}


@pytest.fixture(scope="session")
def summing():
    """Make a real ONNX model whose logits are the sums of its tokens' votes, so that the truth is known."""
    tokenizer = (BUNDLED / TOKENIZER).read_bytes()
    vocabulary = Tokenizer.from_buffer(tokenizer).get_vocab()

    def make(names=("stress", "depression"), *, readout=True, exclusive=False, window=32, scale=1.0):
        table = np.zeros((len(vocabulary), len(names)), np.float32)
        for token, votes in VOTES.items():
            table[vocabulary[token]] = votes[: len(names)]
        nodes = [
            helper.make_node("Gather", ["table", "ids"], ["evidence"]),
            helper.make_node("ReduceSum", ["evidence", "axis"], ["logits"], keepdims=0),
        ]
        graph = helper.make_graph(
            nodes,
            "summing",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["windows", "tokens"])],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
                for name in ["logits"] + ["evidence"] * readout
            ],
            [numpy_helper.from_array(table, "table"), numpy_helper.from_array(np.array([1]), "axis")],
        )
        encoded = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])
        manifest = Manifest(
            name="summing",
            version="1",
            outputs=tuple(Output(name, scale=scale, shift=-1.0) for name in names),
            exclusive=exclusive,
            window=window,
        )
        return Model(manifest, {TOKENIZER: tokenizer, GRAPH: encoded.SerializeToString()})

    return make
