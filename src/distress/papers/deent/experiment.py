"""Builds the data set, trains every row with and without balancing, and sweeps the learning rate."""

from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.special import expit

from distress.labelling.cleaning import clean_corpus
from distress.labelling.entailment import EntailmentModel
from distress.labelling.scheme import DEFAULT_LABELLER
from distress.papers.deent import dataset
from distress.papers.deent.dataset import Splits, build_dataset
from distress.papers.deent.design import LABELLER, LEARNING_RATES, QUICK, QUICK_ENCODER, ROWS, Limit, Plan, Row
from distress.papers.deent.report import write_report
from distress.papers.deent.tweets import read_tweets
from distress.papers.runner import Result, Runner, open_runner
from distress.training.card import model_card
from distress.training.examples import Posts
from distress.training.loop import Run
from distress.training.packaging import package
from distress.training.progress import Progress, silent
from distress.training.recipe import NetworkRecipe, Recipe, Trained
from distress.training.workspace import digest


def reproduce(
    data: Path | None,
    folder: Path,
    *,
    encoder: str | None = None,
    labeller: str | None = None,
    quick: bool = False,
    progress: Progress = silent,
    plan: Plan | None = None,
) -> Path:
    """Run what `folder` still lacks, and return the report's path.

    `encoder` stands in for both pretrained classifiers, and `labeller` for the zero-shot model.
    """
    tweets = read_tweets(data)
    corpus = clean_corpus(tweets.texts, opens_with_description=tweets.opens_with_description)
    plan = plan or (QUICK if quick else Plan())
    encoder = encoder or (QUICK_ENCODER if quick else None)
    labeller = labeller or (DEFAULT_LABELLER if quick else None)
    rows = [
        replace(row, recipe=replace(row.recipe, encoder=encoder)) if encoder and row.recipe.encoder else row
        for row in ROWS
    ]
    load_labeller = cache(partial(EntailmentModel, labeller or LABELLER))
    # A model that cannot be had stops the run now, not after hours.
    if not (folder / "runs" / f"{dataset.STEP}.json").exists():
        load_labeller()
    for row in rows:
        if not (folder / "runs" / f"{row.step(balanced=True)}.json").exists():
            row.recipe.with_encoder(None)
    settings = {
        "source": tweets.source,
        "data": digest(corpus.texts),
        "encoder": encoder,
        "labeller": labeller,
        "quick": quick,
        "plan": asdict(plan),
    }
    with open_runner(folder, settings, progress) as runner:
        splits = build_dataset(corpus, plan.tweets, load_labeller, runner)
        load_labeller.cache_clear()
        for row in rows:
            _run_row(row, splits, plan, runner)
        return write_report(folder)


def _run_row(row: Row, splits: Splits, plan: Plan, runner: Runner) -> None:
    limit = plan.pretrained if row.recipe.encoder else plan.from_scratch
    for balanced in False, True:
        keep_in = runner.folder / "models" / row.recipe.name if balanced else None
        runner.result(
            row.step(balanced=balanced), partial(_test, row.variant(balanced=balanced), splits, limit, keep_in)
        )
    limit = plan.sweep_pretrained if row.recipe.encoder else plan.sweep_from_scratch
    for rate in LEARNING_RATES if row.sweep else ():
        runner.result(row.sweep_step(rate), partial(_validate, row.recipe.with_pace(None, rate), splits, limit))


def _test(recipe: Recipe, splits: Splits, limit: Limit, keep_in: Path | None, run: Run) -> Result:
    trained, train = _fit(recipe, splits, limit, run)
    if keep_in:
        packaged = package(trained, train.texts, splits.valid, name=recipe.name, outputs=["depressive"])
        origin = f"Trained by `distress reproduce deent` on {len(train):,} model-labelled tweets."
        packaged.with_card(model_card(packaged.open(), {"Training": [origin]})).write(keep_in)
    probabilities = expit(trained.logits(splits.test.texts).astype(np.float64))[:, 0]
    return _record(trained, train) | {"probabilities": probabilities.round(4).tolist()}


def _validate(recipe: Recipe, splits: Splits, limit: Limit, run: Run) -> Result:
    return _record(*_fit(recipe, splits, limit, run))


def _fit(recipe: Recipe, splits: Splits, limit: Limit, run: Run) -> tuple[Trained, Posts]:
    train = splits.train.take(np.arange(len(splits.train))[: limit.tweets])
    if isinstance(recipe, NetworkRecipe):
        recipe = recipe.with_pace(limit.epochs, None)
    return recipe.fit(train, splits.valid, run), train


def _record(trained: Trained, train: Posts) -> Result:
    history = [{name: round(value, 4) for name, value in epoch.items()} for epoch in trained.history]
    return {"training_tweets": len(train), "history": history}
