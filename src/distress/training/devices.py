"""Where networks run, and in what precision."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from distress.networks.base import Network, Outputs
from distress.training.examples import pad

TOKENS_PER_BATCH = {"cpu": 2048, "cuda": 32_768}


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@cache
def has_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Where it is only emulated, it is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return any(features.get(name) for name in ("avx512_bf16", "amx_bf16"))


def fast_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bf16(device))


def sent_to(device: torch.device, values: NDArray[np.generic]) -> Tensor:
    return torch.from_numpy(values).to(device, non_blocking=True)


def padded_on(device: torch.device, windows: Sequence[NDArray[np.int64]]) -> tuple[Tensor, Tensor]:
    ids, mask = pad(windows)
    return sent_to(device, ids), sent_to(device, mask)


def run_in_batches(network: Network, windows: Sequence[NDArray[np.int64]]) -> Iterator[tuple[list[int], Outputs]]:
    """The network's outputs for batches of like length, each with its rows' numbers."""
    device = next(network.parameters()).device
    network.eval()
    waiting = sorted(range(len(windows)), key=lambda row: len(windows[row]))
    while waiting:
        size = max(1, TOKENS_PER_BATCH[device.type] // len(windows[waiting[-1]]))
        rows = waiting[-size:]
        del waiting[-size:]
        with torch.no_grad(), fast_precision(device):
            outputs = network(*padded_on(device, [windows[row] for row in rows]))
        yield rows, outputs


def predict(network: Network, windows: Sequence[NDArray[np.int64]], field: str = "logits") -> NDArray[np.float32]:
    """The `logits` or the `embedding` of each window, in order."""
    batches = [(rows, getattr(outputs, field).float().cpu()) for rows, outputs in run_in_batches(network, windows)]
    order = np.argsort(np.concatenate([rows for rows, _ in batches]))
    return np.asarray(torch.cat([values for _, values in batches]).numpy()[order])
