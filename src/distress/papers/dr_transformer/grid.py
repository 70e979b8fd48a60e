"""The paper's grid search on the validation split (section 3.8.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from distress.papers.dr_transformer.data import Splits, load_splits
from distress.papers.dr_transformer.design import SEEDS
from distress.papers.dr_transformer.experiment import shortened
from distress.papers.runner import Result, open_runner
from distress.reports.page import Note, Report, Section, Table
from distress.training.loop import Run
from distress.training.progress import Progress, silent
from distress.training.recipe import Recipe
from distress.training.recipes import DR_TRANSFORMER

GRID: Mapping[str, Sequence[float]] = {
    "lambda_1": (1e-3, 1e-2, 1e-1),
    "lambda_2": (1e-4, 1e-3, 1e-2),
    "beta_1": (0.05, 0.1, 0.2),
    "beta_2": (0.01, 0.05, 0.1),
    "learning_rate": (1e-5, 2e-5, 5e-5),
}
QUICK_GRID: Mapping[str, Sequence[float]] = {"beta_1": (0.05, 0.2), "learning_rate": (2e-5, 5e-5)}


def search_grid(
    data: Path | None, folder: Path, *, encoder: str | None = None, quick: bool = False, progress: Progress = silent
) -> Path:
    """Train the full model at every point, and rank the points by validation F1. The test split plays no part."""
    splits, grid = load_splits(data, quick=quick), QUICK_GRID if quick else GRID
    recipe = DR_TRANSFORMER.with_encoder(encoder)
    settings = {"data": splits.digest, "encoder": encoder, "quick": quick, "grid": grid}
    with open_runner(folder, settings, progress) as runner:
        rows: list[list[Any]] = []
        for number, values in enumerate(product(*grid.values())):
            point = dict(zip(grid, values, strict=True))
            paced = recipe.with_pace(None, point.pop("learning_rate"))
            tried = replace(paced, regularisers=replace(recipe.regularisers, **point))
            best = runner.result(
                f"point-{number}", partial(_best_epoch, shortened(tried) if quick else tried, splits), seed=SEEDS[0]
            )
            rows.append([*(f"{value:g}" for value in values), best["valid_f1"], best["valid_auc"]])
        table = Table([*grid, "Validation F1", "Validation AUC"], sorted(rows, key=lambda row: -row[-2]), "Best first.")
        smoke = [Note("Smoke run: a tiny grid, a few rows and two epochs. The figures mean nothing.")] if quick else []
        Report("DR-Transformer: grid search", [Section(f"{len(rows)} points", [*smoke, table])]).save(
            folder / "report.html"
        )
    return folder / "report.html"


def _best_epoch(recipe: Recipe, splits: Splits, run: Run) -> Result:
    return max(recipe.fit(splits.train, splits.valid, run).history, key=lambda epoch: epoch["valid_f1"])
