"""Trains every row of the paper's tables, and writes the report."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from distress.papers.dr_transformer.data import Splits, load_splits
from distress.papers.dr_transformer.design import MENDED, PRETRAINED, ROWS, SEEDS, TWIN, Row
from distress.papers.dr_transformer.measures import train_and_measure
from distress.papers.dr_transformer.report import build_report
from distress.papers.dr_transformer.results import Results
from distress.papers.runner import Result, open_runner
from distress.training.loop import Run
from distress.training.progress import Progress, silent
from distress.training.recipe import NetworkRecipe, Recipe

QUICK_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def reproduce(
    data: Path | None,
    folder: Path,
    *,
    encoder: str | None = None,
    quick: bool = False,
    most_seeds: int | None = None,
    progress: Progress = silent,
) -> Path:
    """Run what `folder` still lacks, and return the report's path. `encoder` stands in for MentalBERT."""
    splits = load_splits(data, quick=quick)
    stand_in = encoder or (QUICK_ENCODER if quick else None)
    rows = [_adapted(row, stand_in, quick=quick) for row in ROWS]
    for row in rows:
        if not (folder / "runs" / f"{row.recipe.name}-{SEEDS[0]}.json").exists():
            row.recipe.with_encoder(None)  # fails now, not after hours of training
    with open_runner(folder, {"data": splits.digest, "encoder": stand_in, "quick": quick}, progress) as runner:
        results = [
            Results(
                row,
                [
                    runner.result(f"{row.recipe.name}-{seed}", partial(_run, row.recipe, splits, quick), seed=seed)
                    for seed in SEEDS[: row.seeds][:most_seeds]
                ],
                splits,
            )
            for row in rows
        ]
        build_report(results, splits, stand_in=stand_in, quick=quick).save(folder / "report.html")
    return folder / "report.html"


def shortened(recipe: Recipe) -> Recipe:
    """The recipe for a smoke run."""
    if not isinstance(recipe, NetworkRecipe):
        return recipe
    return replace(
        recipe, schedule=replace(recipe.schedule, epochs=2, min_steps=0, warm_up=0.1), window=64, truncate=True
    )


def _adapted(row: Row, stand_in: str | None, *, quick: bool) -> Row:
    if row is PRETRAINED and stand_in:
        row = replace(row, title="Stand-in for MentalBERT", recipe=replace(row.recipe, encoder=stand_in))
    elif quick and row in (TWIN, MENDED):
        row = replace(row, recipe=replace(row.recipe, encoder=stand_in))
    return replace(row, recipe=shortened(row.recipe), seeds=1) if quick else row


def _run(recipe: Recipe, splits: Splits, quick: bool, run: Run) -> Result:
    return train_and_measure(recipe, splits, run, quick=quick)
