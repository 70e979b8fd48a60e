"""`label` against the zero-shot pipeline of `transformers`: one model, one hypothesis, one thread."""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import pipeline

from distress.labelling.labeller import Labeller
from distress.labelling.scheme import DEFAULT_HYPOTHESIS, DEFAULT_LABELLER, DEFAULT_THRESHOLD
from distress.papers import datasets
from distress.training.devices import best_device, has_bf16

WARM_UP = 8


def timed(score, texts: list[str]) -> tuple[float, np.ndarray]:
    """Texts a second of CPU time, and each text's label."""
    score(texts[:WARM_UP])
    started = time.process_time()
    scores = np.array(score(texts[WARM_UP:]))
    return len(scores) / (time.process_time() - started), scores >= DEFAULT_THRESHOLD


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    labeller = Labeller(threads=1)
    plain = pipeline("zero-shot-classification", DEFAULT_LABELLER, device="cpu")
    # By default the pipeline keeps the checkpoint's fp16, which is slower on a CPU.
    tuned = pipeline("zero-shot-classification", DEFAULT_LABELLER, dtype=torch.float32, device="cpu")

    def ours(texts: list[str]) -> np.ndarray:
        return labeller.label(texts)["depressive"].to_numpy()

    def theirs(peer, batch_size: int, texts: list[str]) -> list[float]:
        answers = peer(texts, [DEFAULT_HYPOTHESIS], hypothesis_template="{}", batch_size=batch_size)
        return [answer["scores"][0] for answer in answers]

    inputs = {
        "tweets": datasets.covidsenti(data)["text"].sample(200 + WARM_UP, seed=0),
        "Reddit posts": datasets.dreaddit(data, "train")["text"].sample(100 + WARM_UP, seed=0),
    }
    print(f"bf16: {has_bf16(best_device())}\n")
    print("| Texts a second | `label` | Pipeline, defaults | In fp32 | In fp32, batches of 16 | Same labels as fp32 |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, column in inputs.items():
        texts = column.to_list()
        (speed, labels), (single, expected) = timed(ours, texts), timed(partial(theirs, tuned, 1), texts)
        default, _ = timed(partial(theirs, plain, 1), texts[: len(texts) // 4])
        batched, _ = timed(partial(theirs, tuned, 16), texts[: len(texts) // 2])
        cells = " | ".join(f"{other:.1f} ({speed / other:.1f}x)" for other in (default, single, batched))
        print(f"| {len(labels)} {name} | {speed:.0f} | {cells} | {np.mean(labels == expected):.1%} |", flush=True)


if __name__ == "__main__":
    main()
