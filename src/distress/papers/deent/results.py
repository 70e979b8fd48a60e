"""A finished experiment, read back from its folder. It needs neither the tweets nor a model."""

import json
from functools import cached_property
from pathlib import Path

import msgspec
import polars as pl

from distress.evaluation.metrics import Estimate, Predictions, metrics_with_intervals
from distress.papers.deent import dataset
from distress.papers.deent.design import ROWS, Plan, Row
from distress.papers.runner import Result
from distress.training.workspace import SETTINGS

RESAMPLES = 1000


class Results:
    def __init__(self, folder: Path) -> None:
        self.settings = _read(folder / SETTINGS)
        self.plan = msgspec.convert(self.settings["plan"], Plan)
        self.runs = {path.stem: _read(path) for path in (folder / "runs").glob("*.json")}
        self.dataset = self.runs[dataset.STEP]

    def title(self, row: Row) -> str:
        return f"{row.title} (stand-in)" if row.recipe.encoder and self.settings["encoder"] else row.title

    @cached_property
    def predictions(self) -> pl.DataFrame:
        """For each test tweet: its row id, its label, and every model's probability."""
        steps = [row.step(balanced=balanced) for row in ROWS for balanced in (False, True)]
        test = self.dataset["test"]
        return pl.DataFrame(
            {"row": test["rows"], "label": test["labels"]} | {step: self.runs[step]["probabilities"] for step in steps}
        )

    @cached_property
    def figures(self) -> dict[str, dict[str, Estimate]]:
        """For each step, its metrics on the test tweets. Depressive is the positive class, from 0.5 up."""
        labels = self.predictions["label"]
        return {
            column.name: metrics_with_intervals(Predictions.of(labels, column), resamples=RESAMPLES)
            for column in self.predictions.drop("row", "label")
        }


def _read(path: Path) -> Result:
    content: Result = json.loads(path.read_text(encoding="utf-8"))
    return content
