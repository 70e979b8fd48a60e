"""scikit-learn's and XGBoost's trees as the attributes of ONNX's `TreeEnsemble` operator."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

LEAF = -1


class Tree(NamedTuple):
    """One entry a node; the first is the root. A value up to `threshold` goes left."""

    left: NDArray[np.int64]  # LEAF on a leaf
    right: NDArray[np.int64]
    feature: NDArray[np.int64]
    threshold: NDArray[np.float32]
    absent_goes_left: NDArray[np.bool_]
    value: NDArray[np.float32]  # what a leaf adds to its output


def forest_trees(forest: Any) -> list[Tree]:
    """Trees whose sum is the forest's probability."""
    trees = []
    for nodes in (each.tree_ for each in forest.estimators_):
        # scikit-learn compares with a double, so the nearest float must not lie above it.
        nearest = nodes.threshold.astype(np.float32)
        threshold = np.where(nearest > nodes.threshold, _just_below(nearest), nearest)
        share = (nodes.value[:, 0, 1] / len(forest.estimators_)).astype(np.float32)
        trees.append(Tree(nodes.children_left, nodes.children_right, nodes.feature, threshold, threshold >= 0, share))
    return trees


def boosted_trees(classifier: Any) -> list[Tree]:
    """Trees whose sum is XGBoost's logit."""
    learner = json.loads(classifier.get_booster().save_raw("json"))["learner"]
    trees = []
    for nodes in learner["gradient_booster"]["model"]["trees"]:
        left, right, feature = (np.array(nodes[key]) for key in ("left_children", "right_children", "split_indices"))
        # One list holds the thresholds, which a value must be below, and the leaves' values.
        numbers = np.array(nodes["split_conditions"], np.float32)
        trees.append(Tree(left, right, feature, _just_below(numbers), np.array(nodes["default_left"], bool), numbers))
    start = np.float32(logit(classifier.intercept_[0]))
    return [trees[0]._replace(value=trees[0].value + start), *trees[1:]]


def ensemble_attributes(outputs: Sequence[Sequence[Tree]]) -> tuple[NDArray[np.int64], dict[str, Any]]:
    """The features that the trees ask about, and the operator's attributes for a matrix of just those."""
    trees = [_with_a_branch(tree) for own in outputs for tree in own]
    sizes = np.array([len(tree.left) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    nodes = Tree(*map(np.concatenate, zip(*trees, strict=True)))
    is_leaf = nodes.left == LEAF
    # The operator numbers branches and leaves apart.
    number = np.where(is_leaf, np.cumsum(is_leaf), np.cumsum(~is_leaf)) - 1
    left, right = ((side + np.repeat(roots, sizes))[~is_leaf] for side in (nodes.left, nodes.right))
    asked, columns = np.unique(nodes.feature[~is_leaf], return_inverse=True)
    output = np.repeat(np.repeat(np.arange(len(outputs)), [len(own) for own in outputs]), sizes)
    lists = {
        "tree_roots": number[roots],
        "nodes_featureids": columns,
        "nodes_truenodeids": number[left],
        "nodes_trueleafs": is_leaf[left],
        "nodes_falsenodeids": number[right],
        "nodes_falseleafs": is_leaf[right],
        "nodes_missing_value_tracks_true": nodes.absent_goes_left[~is_leaf],
        "leaf_targetids": output[is_leaf],
    }
    return asked, {name: values.astype(np.int64).tolist() for name, values in lists.items()} | {
        "n_targets": len(outputs),
        "nodes_modes": np.zeros(len(columns), np.uint8),  # less than or equal
        "nodes_splits": nodes.threshold[~is_leaf],
        "leaf_weights": nodes.value[is_leaf],
    }


def _with_a_branch(tree: Tree) -> Tree:
    """The operator's roots are branches, so a lone leaf becomes a branch with that leaf on both sides."""
    if tree.left[0] != LEAF:
        return tree
    thrice = Tree._make(values[[0, 0, 0]] for values in tree)
    return thrice._replace(
        left=np.array([1, LEAF, LEAF]), right=np.array([2, LEAF, LEAF]), feature=np.zeros(3, np.int64)
    )


def _just_below(values: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.nextafter(values, np.float32(-np.inf))
