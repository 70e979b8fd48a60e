"""The labeller and DEENT's trained models against people's labels, and what removing stop words costs.

The results are kept in results/deent/people, so a second run only prints. To measure again, delete that
folder and results/deent/paper, and first run benchmarks.deent, which saves the models.
"""

import argparse
import json
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.special import expit

from benchmarks.deent import RESULTS as PAPER
from distress.cli import app
from distress.evaluation.metrics import Estimate, Predictions, metrics
from distress.labelling.cleaning import clean
from distress.labelling.labeller import Labeller
from distress.labelling.scheme import DEFAULT_LABELLER, DEFAULT_THRESHOLD
from distress.papers import datasets
from distress.papers.deent.design import ROWS
from distress.papers.runner import open_runner
from distress.training.classical import LOGISTIC_REGRESSION
from distress.training.examples import Posts
from distress.training.loop import Run

RESULTS = PAPER.with_name("people")
FORMS = {"as typed": list, "cleaned, stop words kept": partial(clean, keep_stop_words=True), "cleaned": clean}
MODELS = [row.recipe.name for row in ROWS]
labeller = cache(Labeller)


def depseverity(data: Path, split: str) -> pl.DataFrame:
    posts = datasets.with_depseverity(data, datasets.dreaddit(data, split)).drop_nulls("severity")
    return posts.select("id", "text", depressed=pl.col("severity") != "minimum")


def ltedi(data: Path, split: str) -> pl.DataFrame:
    posts = datasets.depsign(data, "dev") if split == "train" else datasets.depsign(data, split).sample(800, seed=0)
    return posts.select("id", "text", depressed=pl.col("label") != "not depression")


def evaluate(table: pl.DataFrame, *options: str) -> list[dict]:
    """Each model's metrics, from `distress evaluate`."""
    with TemporaryDirectory() as folder:
        posts, output = Path(folder, "posts.parquet"), Path(folder, "metrics.json")
        table.write_parquet(posts)
        app(["evaluate", str(posts), "--label-column", "depressed", "-o", str(output), *options], standalone_mode=False)
        return [model["metrics"] for model in json.loads(output.read_text(encoding="utf-8"))["models"]]


def measure_labeller(load, form, run) -> dict:
    posts = load("test")
    labelled = posts.hstack(labeller().label(form(posts["text"].to_list())))
    [figures] = evaluate(labelled, "--score-column", "depressive")
    return {"metrics": figures, "id": posts["id"].to_list(), "scores": labelled["depressive"].to_list()}


def measure_models(load, run) -> dict:
    options = [word for name in MODELS for word in ("--model", str(PAPER / "models" / name))]
    return dict(zip(MODELS, evaluate(load("test"), *options), strict=True))


def measure_regression(load, run) -> dict:
    """The AUC of a model that people's labels trained, with and without stop words."""
    train, test = (
        Posts(part["text"].to_list(), part[["depressed"]].to_numpy().astype(np.float32))
        for part in map(load, ("train", "test"))
    )
    figures = {}
    for name, keep in ("kept", True), ("removed", False):
        trained = replace(LOGISTIC_REGRESSION, keep_stop_words=keep).fit(train, train, Run())
        figures[name] = metrics(Predictions.of(test.targets, expit(trained.logits(test.texts))))["auc"]
    return figures


def measure_neutral(data: Path, run) -> dict:
    comments = datasets.goemotions(data, "test").filter(emotions=datasets.GOEMOTIONS_NEUTRAL)
    flags = labeller().label(comments["text"])["depressive_flag"].drop_nulls()
    return {"scored": len(flags), "depressive": int(flags.sum())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    rows: dict[str, list[str]] = {}
    with open_runner(RESULTS, {"labeller": DEFAULT_LABELLER, "threshold": DEFAULT_THRESHOLD}) as runner:
        neutral = runner.result("neutral", partial(measure_neutral, data))
        for source in depseverity, ltedi:
            load, name = partial(source, data), source.__name__
            found = {
                f"The labeller, {form}": runner.result(
                    f"{name}-{form.replace(',', '').replace(' ', '-')}", partial(measure_labeller, load, prepare)
                )["metrics"]
                for form, prepare in FORMS.items()
            }
            found |= runner.result(f"{name}-models", partial(measure_models, load))
            for title, figures in found.items():
                rows.setdefault(title, []).extend(str(Estimate(**figures[key])) for key in ("auc", "balanced_accuracy"))
            for kind, auc in runner.result(f"{name}-regression", partial(measure_regression, load)).items():
                rows.setdefault(f"Logistic regression on people's labels, stop words {kind}", []).extend(
                    [f"{auc:.3f}", ""]
                )
    print("| | DepSeverity: AUC | Balanced accuracy | LT-EDI: AUC | Balanced accuracy |\n|---|--:|--:|--:|--:|")
    for title, cells in rows.items():
        print(f"| {title} | {' | '.join(cells)} |")
    print(f"\nNeutral comments called depressive: {neutral['depressive']} of {neutral['scored']:,}")


if __name__ == "__main__":
    main()
