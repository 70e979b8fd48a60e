"""`label` against the zero-shot pipeline of `transformers`: one model, one hypothesis, one thread."""

import argparse
import time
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
    # The checkpoint is stored in fp16, which the pipeline would keep, and which is slower on a CPU.
    peer = pipeline("zero-shot-classification", DEFAULT_LABELLER, dtype=torch.float32, device="cpu")

    def ours(texts: list[str]) -> np.ndarray:
        return labeller.label(texts)["depressive"].to_numpy()

    def theirs(texts: list[str], batch_size: int = 1) -> list[float]:
        answers = peer(texts, [DEFAULT_HYPOTHESIS], hypothesis_template="{}", batch_size=batch_size)
        return [answer["scores"][0] for answer in answers]

    inputs = {
        "tweets": datasets.covidsenti(data)["text"].sample(200 + WARM_UP, seed=0),
        "Reddit posts": datasets.dreaddit(data, "train")["text"].sample(100 + WARM_UP, seed=0),
    }
    print(f"bf16: {has_bf16(best_device())}\n")
    print("| Texts a second | `label` | Pipeline | Pipeline, batched | Ratio to the faster | Same labels |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, column in inputs.items():
        texts = column.to_list()
        (speed, labels), (plain, expected) = timed(ours, texts), timed(theirs, texts)
        batched, _ = timed(lambda some: theirs(some, 16), texts[: len(texts) // 2])
        print(
            f"| {len(labels)} {name} | {speed:.0f} | {plain:.1f} | {batched:.1f} "
            f"| {speed / max(plain, batched):.1f}x | {np.mean(labels == expected):.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
