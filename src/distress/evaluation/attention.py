"""DR-Transformer's measures of interpretability (its section 4.3). These need torch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import silhouette_score
from torch import Tensor

from distress.networks.base import Network
from distress.training.devices import fast_precision, predict, run_in_batches
from distress.training.losses import entropy

Windows = Sequence[NDArray[np.int64]]
NEAR_ZERO = 0.01


def concentration(network: Network, windows: Windows) -> dict[str, float]:
    """Sparsity and entropy over all layers, heads and posts, and what uniform attention gives. Padding never counts."""
    device = next(network.parameters()).device
    by_length = defaultdict(list)
    for window in windows:
        by_length[len(window)].append(window)
    sparsity = spread = 0.0
    for alike in by_length.values():
        for batch in torch.from_numpy(np.array(alike)).to(device).split(8):
            with torch.no_grad(), fast_precision(device):
                maps = network.eval().attention_maps(batch)
            for layer in map(Tensor.float, maps):
                weight = len(batch) / len(windows) / len(maps)
                sparsity += weight * (layer < NEAR_ZERO).float().mean().item()
                spread += weight * entropy(layer).mean().item()
    lengths = np.array([len(window) for window in windows])
    return {
        "sparsity": sparsity,
        "uniform_sparsity": float(np.mean(1 / lengths < NEAR_ZERO)),
        "entropy": spread,
        "uniform_entropy": float(np.log(lengths).mean()),
    }


def silhouette(network: Network, windows: Windows, classes: NDArray[np.int64]) -> float:
    """How well the classifier's input parts the true classes, by cosine distance."""
    return float(silhouette_score(predict(network, windows, "embedding"), classes, metric="cosine"))


@contextmanager
def uniform_attention(network: Network) -> Iterator[None]:
    """With zero query and key matrices, every self-attention weight is the same."""
    weights = [weight.detach() for weight in network.query_key_weights()]
    saved = [weight.clone() for weight in weights]
    for weight in weights:
        weight.zero_()
    try:
        yield
    finally:
        for weight, values in zip(weights, saved, strict=True):
            weight.copy_(values)


def zero_row_share(network: Network) -> float:
    """The share of query and key rows, each one input dimension of one head, that are exactly zero."""
    return torch.cat([(weight == 0).all(1).flatten() for weight in network.query_key_weights()]).float().mean().item()


def read_out_attention(network: Network, windows: Windows) -> list[Tensor]:
    """Where the classifier looks in each window: the mean over its heads."""
    found = {}
    for rows, outputs in run_in_batches(network, windows):
        assert outputs.attention is not None
        for row, attention in zip(rows, outputs.attention.float().mean(1).cpu(), strict=True):
            found[row] = attention[: len(windows[row])]
    return [found[row] for row in range(len(windows))]


def deletion_drops(
    network: Network, windows: Windows, attention: Sequence[Tensor], mask_id: int
) -> NDArray[np.float32]:
    """How far the predicted class's probability falls when the most attended of a post's own tokens is masked."""
    masked = [window.copy() for window in windows]
    for window, weights in zip(masked, attention, strict=True):
        if len(window) > 2:
            window[1 + int(weights[1:-1].argmax())] = mask_id
    before, after = (torch.from_numpy(predict(network, version)[:, 0]).sigmoid() for version in (windows, masked))
    return torch.where(before >= 0.5, before - after, after - before).numpy()
