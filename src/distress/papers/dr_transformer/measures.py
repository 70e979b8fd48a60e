"""Everything that the tables and figures need from one trained model."""

import time
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import expit

from distress.evaluation import attention
from distress.papers.dr_transformer.data import Splits
from distress.papers.dr_transformer.design import PRETRAINED, SHOWN_POSTS
from distress.papers.runner import Result
from distress.training.classical import TrainedClassical
from distress.training.devices import best_device, has_bf16
from distress.training.examples import Posts, classes_of, first_windows
from distress.training.loop import Run
from distress.training.losses import entropy
from distress.training.recipe import Recipe, TrainedNetwork

TIMED_PASSES, QUICK_TIMED_PASSES = 200, 5
TIMED_TOKENS, MEMORY_BATCH = 128, 16


def train_and_measure(recipe: Recipe, splits: Splits, run: Run, *, quick: bool) -> Result:
    started = time.process_time()
    trained = recipe.fit(splits.train, splits.valid, run)
    seconds = sum(epoch["cpu_seconds"] for epoch in trained.history) or time.process_time() - started
    result: Result = {
        "probabilities": dict(
            zip(splits.test_ids, _rounded(expit(trained.logits(splits.test.texts)[:, 0])), strict=True)
        ),
        "history": [{name: round(value, 4) for name, value in epoch.items()} for epoch in trained.history],
        "train_minutes": seconds / 60,
        "trained_on": _hardware() if isinstance(trained, TrainedNetwork) else "CPU",
    }
    passes = QUICK_TIMED_PASSES if quick else TIMED_PASSES
    if isinstance(trained, TrainedClassical):
        latency = _latency_ms(lambda: trained.logits(splits.test.texts[:1]), passes)
        return result | {"latency_ms": latency, "million_parameters": trained.parameters / 1e6}
    assert isinstance(trained, TrainedNetwork)
    if trained.network.query_key_weights() and recipe.name != PRETRAINED.recipe.name:
        result |= interpretability(trained, splits.test) | {"shown": _attention_on_shown_posts(trained)}
    return result | _efficiency(trained, passes)


def interpretability(trained: TrainedNetwork, posts: Posts) -> Result:
    network, windows = trained.network, first_windows(posts.texts, trained.preparer)
    classes = classes_of(posts.targets, exclusive=False)
    with attention.uniform_attention(network):
        uniform_silhouette = attention.silhouette(network, windows, classes)
    looks = attention.read_out_attention(network, windows)
    mask_id = next(found for token in ("[MASK]", "<mask>") if (found := trained.preparer.tokenizer.token_to_id(token)))
    return attention.concentration(network, windows) | {
        "silhouette": attention.silhouette(network, windows, classes),
        "uniform_silhouette": uniform_silhouette,
        "zero_rows": attention.zero_row_share(network),
        "read_out_entropy": float(np.mean([entropy(weights) for weights in looks])),
        "deletion_drops": _rounded(attention.deletion_drops(network, windows, looks, mask_id)),
    }


def _hardware() -> str:
    device = best_device()
    return f"{'GPU' if device.type == 'cuda' else 'CPU'}, {'bf16' if has_bf16(device) else 'fp32'}"


def _attention_on_shown_posts(trained: TrainedNetwork) -> list[Result]:
    texts = [text for text, _ in SHOWN_POSTS]
    windows = first_windows(texts, trained.preparer)
    looks = attention.read_out_attention(trained.network, windows)
    return [
        {
            "tokens": [trained.preparer.tokenizer.id_to_token(token) for token in window],
            "attention": _rounded(weights),
            "probability": probability,
            "label": label,
        }
        for window, weights, probability, (_, label) in zip(
            windows, looks, _rounded(expit(trained.logits(texts)[:, 0])), SHOWN_POSTS, strict=True
        )
    ]


def _efficiency(trained: TrainedNetwork, passes: int) -> Result:
    """The paper's protocol, on the CPU and in fp32. Memory is what a training pass holds when it turns back."""
    network = trained.network.cpu()
    ids = torch.ones(MEMORY_BATCH, min(TIMED_TOKENS, trained.preparer.window), dtype=torch.int64)
    held = {parameter.untyped_storage().data_ptr(): parameter.nbytes for parameter in network.parameters()}

    def count(tensor: torch.Tensor) -> torch.Tensor:
        held[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
        network.train()(ids)
    with torch.no_grad():
        network.eval()
        latency = _latency_ms(lambda: network(ids[:1]), passes)
    parameters = sum(parameter.numel() for parameter in network.parameters())
    return {"memory_gb": sum(held.values()) / 1e9, "latency_ms": latency, "million_parameters": parameters / 1e6}


def _latency_ms(forward: Callable[[], object], passes: int) -> float:
    """Processor time, which other work on the machine disturbs less than the clock's."""
    forward()
    started = time.process_time()
    for _ in range(passes):
        forward()
    return (time.process_time() - started) / passes * 1000


def _rounded(values: ArrayLike) -> list[float]:
    return [round(float(value), 4) for value in np.asarray(values)]
