"""Levels of depression severity, which DR-Transformer's paper leaves for future work.

A label column with more than two classes trains a model with one probability for each.

    python examples/severity.py DATA OUT
"""

import sys
from pathlib import Path

import polars as pl
from sklearn.metrics import confusion_matrix

import distress
from distress.cli import app
from distress.evaluation.metrics import Predictions, metrics_with_intervals
from distress.papers import datasets
from distress.reports.classification import confusion_figure
from distress.reports.style import save_figure

LEVELS = {"depseverity": ["minimum", "mild", "moderate", "severe"], "lt-edi": ["not depression", "moderate", "severe"]}
SMALL_MODEL = ["--encoder", "sentence-transformers/all-MiniLM-L6-v2", "--learning-rate", "1e-4", "--epochs", "2"]
# Each recipe's options, and the most rows that it is given, so that the example runs in minutes on a CPU.
RECIPES = {"svm": ([], None), "fine-tune": (SMALL_MODEL, 1200)}


def splits(data: Path, name: str) -> list[pl.DataFrame]:
    """Training and test rows. LT-EDI's training file is not to be had, so its development file trains."""
    if name == "lt-edi":
        parts = [datasets.depsign(data, split).rename({"label": "severity"}) for split in ("dev", "test")]
    else:
        parts = [datasets.with_depseverity(data, datasets.dreaddit(data, split)) for split in ("train", "test")]
    train, test = (part.select("text", "severity").drop_nulls() for part in parts)
    return [
        train.join(test, on="text", how="anti", maintain_order="left").sample(fraction=1, shuffle=True, seed=0),
        test,
    ]


def main(data: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    lines = []
    for name, levels in LEVELS.items():
        train, test = splits(data, name)
        matrices = {}
        for recipe, (options, most) in RECIPES.items():
            rows, folder = out / f"{name}-{recipe}.parquet", out / f"{name}-{recipe}"
            train[:most].write_parquet(rows)
            arguments = [rows, "-o", folder, "--recipe", recipe, "--label-column", "severity", *options]
            app(["train", *map(str, arguments)], standalone_mode=False)
            scored = test.hstack(distress.load(folder).score(test["text"])).filter(status="ok")
            truth = scored.select((pl.col("severity") == level).alias(level) for level in levels).to_numpy()
            predictions = Predictions.of(truth, scored[levels].to_numpy(), exclusive=True)
            matrices[recipe] = confusion_matrix(truth.argmax(1), predictions.flags.argmax(1))
            figures = metrics_with_intervals(predictions, resamples=1000)
            lines.append(f"{name}, {recipe}, {len(train[:most])} rows: macro F1 {figures['f1']}, AUC {figures['auc']}")
        save_figure(confusion_figure(matrices, levels), out / f"severity-{name}.png", "png")
    print(*lines, sep="\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
