"""An epoch of the paper's model against stock fp32 BERT of the same size: `python -m benchmarks.training`.

Both sides get batches of 16, dropout of 0.1 on the residual branches only, AdamW, and the same posts cut at 128
tokens. The stock side pads each batch to its longest post, as `transformers` does by default.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from transformers import BertConfig, BertForSequenceClassification

from distress.networks.transformer import Shape
from distress.papers.dr_transformer.data import load_splits
from distress.training.devices import has_bf16, padded_on
from distress.training.examples import Posts, first_windows
from distress.training.loop import Run
from distress.training.recipes import DR_TRANSFORMER

CPU = torch.device("cpu")
BATCH = DR_TRANSFORMER.schedule.batch_size


def our_epoch(train: Posts) -> float:
    """The second epoch, with both regularisers: the first also compiles the kernels."""
    moments = []
    recipe = replace(DR_TRANSFORMER, schedule=replace(DR_TRANSFORMER.schedule, epochs=2))
    recipe.fit(train, train.take(np.arange(2)), Run(update=lambda step, share: moments.append(time.perf_counter())))
    return moments[-1] - moments[len(moments) // 2 - 1]


def stock_epoch(train: Posts) -> float:
    shape, preparer = Shape(), DR_TRANSFORMER.start(train, 0).preparer
    config = BertConfig(
        hidden_size=shape.width,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        intermediate_size=shape.feed_forward,
        max_position_embeddings=preparer.window,
        hidden_dropout_prob=shape.dropout,
        attention_probs_dropout_prob=0.0,
    )
    model = BertForSequenceClassification(config).train()
    optimiser = torch.optim.AdamW(model.parameters(), 2e-5, fused=True)
    windows, labels = first_windows(train.texts, preparer), torch.from_numpy(train.targets[:, 0]).long()

    def step(start: int) -> None:
        ids, mask = padded_on(CPU, windows[start : start + BATCH])
        model(input_ids=ids, attention_mask=mask, labels=labels[start : start + BATCH]).loss.backward()
        optimiser.step()
        optimiser.zero_grad()

    step(0)
    started = time.perf_counter()
    for start in range(0, len(windows), BATCH):
        step(start)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--rows", type=int, help="Time only so many of the training rows.")
    arguments = parser.parse_args()
    train = load_splits(arguments.data, quick=False).train
    train = train.take(np.arange(arguments.rows or len(train)))
    ours, stock = our_epoch(train), stock_epoch(train)
    print(f"| An epoch of {len(train):,} rows | Seconds |\n|---|--:|")
    print(f"| Stock `BertForSequenceClassification`, fp32 | {stock:.1f} |")
    print(f"| `dr-transformer`, {'bf16' if has_bf16(CPU) else 'fp32'} | {ours:.1f} ({stock / ours:.1f}x) |")


if __name__ == "__main__":
    main()
