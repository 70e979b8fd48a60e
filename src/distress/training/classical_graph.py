"""TF-IDF and its classifiers as an ONNX graph that follows the contract of `scoring.engine`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper, parser
from sklearn.ensemble import RandomForestClassifier

from distress.training.classical_trees import boosted_trees, ensemble_attributes, forest_trees

# A forest's share of votes is kept this far from 0 and 1, where it would have no logit.
SUREST_VOTE = 0.995

_HEADER = """
<ir_version: 10, opset_import: ["": 20, "ai.onnx.ml": 5]>
classical (int64[windows, tokens] ids) => (float[windows, outputs] logits)
"""
_UNIGRAMS = "terms = Identity(ids)"
_BIGRAMS = """
    firsts = Slice(ids, zero, minus_one, one)
    seconds = Slice(ids, one, end, one)
    shifted = Mul(firsts, bigram_base)
    pairs = Add(shifted, seconds)
    terms = Concat<axis = 1>(ids, pairs)
"""
# The matrix stays sparse, as `rows`, `features` and `tfidf`, so a larger vocabulary costs no time.
# It is in doubles, as scikit-learn's is: a last digit can decide a tree's branch.
_TFIDF = """
    term_features = ai.onnx.ml.LabelEncoder(terms)
    count = Shape<end = 1>(ids)
    zeros = ConstantOfShape<value = double[1] {0}>(count)
    ones = ConstantOfShape<value = int64[1] {1}>(count)
    row_numbers = CumSum<exclusive = 1>(ones, first_axis)
    row_column = Unsqueeze(row_numbers, one)
    row_starts = Mul(row_column, width)
    term_cells = Add(row_starts, term_features)
    cells, "", "", repeats = Unique(term_cells)
    rows = Div(cells, width)
    features = Mod(cells, width)
    frequencies = Cast<to = 11>(repeats)
    rarities = Gather(idf, features)
    weighted = Mul(frequencies, rarities)
    squares = Mul(weighted, weighted)
    sums = ScatterElements<reduction = "add">(zeros, rows, squares)
    lengths = Sqrt(sums)
    safe_lengths = Max(lengths, tiny)
    divisors = Gather(safe_lengths, rows)
    exact = Div(weighted, divisors)
    tfidf = Cast<to = 1>(exact)
"""
_LINEAR = """
    feature_weights = Gather(weights, features)
    tfidf_column = Unsqueeze(tfidf, one)
    votes = Mul(feature_weights, tfidf_column)
    vote_shape = Shape(votes)
    vote_column = Unsqueeze(rows, one)
    vote_rows = Expand(vote_column, vote_shape)
    intercept_rows = Concat<axis = 0>(count, one)
    start = Expand(intercepts, intercept_rows)
    logits = ScatterElements<reduction = "add">(start, vote_rows, votes)
"""
# Trees need a dense row, but only of the features that they ask about. An absent word is a missing value.
_TREES = """
    columns = Gather(column_of, features)
    column_starts = Mul(rows, dense_width)
    dense_cells = Add(column_starts, columns)
    size = Mul(count, dense_width)
    blank = Expand(missing, size)
    filled = ScatterElements(blank, dense_cells, tfidf)
    dense_shape = Concat<axis = 0>(count, dense_width)
    dense = Reshape(filled, dense_shape)
    total = ai.onnx.ml.TreeEnsemble(dense)
"""
_BOOSTED = "logits = Identity(total)"
_FOREST = """
    share = Clip(total, least_sure, surest)
    rest = Sub(whole, share)
    odds = Div(share, rest)
    logits = Log(odds)
"""


def classical_graph(
    terms: NDArray[np.int64], idf: NDArray[np.float64], estimators: Sequence[Any], *, bigram_base: int | None
) -> onnx.ModelProto:
    """`terms` and `idf` describe the features, in order. Other terms share a last feature of weight 0."""
    constants: dict[str, Any] = {
        "zero": [0],
        "one": [1],
        "minus_one": [-1],
        "end": [np.iinfo(np.int64).max],
        "first_axis": 0,
        "bigram_base": bigram_base or 0,
        "width": [len(terms) + 1],
        "idf": np.append(idf, 0.0),
        "tiny": 1e-12,
    }
    lookup = {"keys_tensor": terms, "values_tensor": np.arange(len(terms)), "default_tensor": np.array([len(terms)])}
    attributes: dict[str, dict[str, Any]] = {"LabelEncoder": lookup}
    if hasattr(estimators[0], "decision_function"):
        head = _LINEAR
        weights = np.concatenate([each.coef_ for each in estimators]).T
        constants["weights"] = np.pad(weights, ((0, 1), (0, 0))).astype(np.float32)
        constants["intercepts"] = np.concatenate([each.intercept_ for each in estimators], dtype=np.float32)
    else:
        is_forest = isinstance(estimators[0], RandomForestClassifier)
        head = _TREES + (_FOREST if is_forest else _BOOSTED)
        trees = [(forest_trees if is_forest else boosted_trees)(each) for each in estimators]
        asked, attributes["TreeEnsemble"] = ensemble_attributes(trees)
        column_of = np.full(len(terms) + 1, len(asked))
        column_of[asked] = np.arange(len(asked))
        floats = {"missing": np.nan, "least_sure": 1 - SUREST_VOTE, "surest": SUREST_VOTE, "whole": 1}
        constants |= {name: np.float32(value) for name, value in floats.items()}
        constants |= {"column_of": column_of, "dense_width": [len(asked) + 1]}
    return _assemble([_BIGRAMS if bigram_base else _UNIGRAMS, _TFIDF, head], constants, attributes)


def _assemble(parts: list[str], constants: dict[str, Any], attributes: dict[str, dict[str, Any]]) -> onnx.ModelProto:
    model = parser.parse_model(_HEADER + "{" + "\n".join(parts) + "\n}")
    used = {name for node in model.graph.node for name in node.input}
    model.graph.initializer.extend(
        numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items() if name in used
    )
    for node in model.graph.node:
        node.attribute.extend(
            helper.make_attribute(name, numpy_helper.from_array(value) if isinstance(value, np.ndarray) else value)
            for name, value in attributes.get(node.op_type, {}).items()
        )
    return model
