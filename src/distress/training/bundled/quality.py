"""How good the bundled model is, on posts that it never learned from."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from distress.evaluation.metrics import Estimate, Predictions, mean_with_interval, metrics_with_intervals
from distress.papers import datasets
from distress.scoring import Scorer
from distress.training.bundled.corpus import UNSEEN_FORUMS, Corpus, without_conditions

OTHER_POSTS = 3000


def on_test_splits(model: Scorer, corpus: Corpus) -> dict[str, Estimate]:
    test = datasets.with_depseverity(corpus.data, datasets.dreaddit(corpus.data, "test"))
    stress = _figures(model, "stress", test["text"], test["label"])
    depression = _figures(model, "depression", test["text"], test["severity"] != "minimum")
    comments = datasets.goemotions(corpus.data, "test")
    return {
        "Dreaddit test, stress F1": stress["f1"],
        "Dreaddit test, stress AUC": stress["auc"],
        "Dreaddit test, stress calibration error": stress["ece"],
        "DepSeverity on those texts, depression AUC": depression["auc"],
        "DepSeverity on those texts, balanced accuracy": depression["balanced_accuracy"],
        "GoEmotions test, neutral comments flagged": _flagged(model, _neutral(corpus)),
        "GoEmotions test, marked not_english": mean_with_interval(
            model.score(comments["text"])["status"] == "not_english"
        ),
    }


def before_rounding(in_fp32: Scorer, corpus: Corpus) -> dict[str, Estimate]:
    figures = on_test_splits(in_fp32, corpus)
    return {f"{name}, in fp32": figure for name, figure in figures.items() if name.endswith("AUC")}


def on_held_out_posts(model: Scorer, corpus: Corpus) -> dict[str, Estimate]:
    """Where a figure names forums, a post's forum stands in for its label."""
    posts = corpus.reddit.filter("held_out")
    stressors = corpus.sad.filter("held_out", "is_stressor")

    def forums(*names: str) -> pl.DataFrame:
        return posts.filter(pl.col("subreddit").is_in(names))

    def auc(name: str, yes: Iterable[str], no: Iterable[str]) -> Estimate:
        yes, no = list(yes), list(no)
        return _figures(model, name, yes + no, np.arange(len(yes + no)) < len(yes))["auc"]

    def masked(forum: str) -> list[str]:
        return without_conditions(forums(forum)["text"])

    others = posts.filter(pl.col("subreddit") != "depression").sample(OTHER_POSTS, seed=0)
    depressed, hardship = forums("depression"), forums("legaladvice", "Assistance", "loseit")
    return {
        "SAD stressors against neutral comments, stress AUC": auc("stress", stressors["text"], _neutral(corpus)),
        "SAD stressors of severity 7 or more, flagged": _flagged(
            model, stressors.filter(pl.col("severity") >= 7)["text"]
        ),
        "r/depression titles against other forums' titles, AUC": auc("depression", depressed["title"], others["title"]),
        "r/depression against r/legaladvice, r/Assistance and r/loseit, AUC": auc(
            "depression", depressed["text"], hardship["text"]
        ),
        "r/depression against r/Anxiety with both names masked, AUC": auc(
            "depression", masked("depression"), masked("Anxiety")
        ),
        "Five hobby forums kept out of training, flagged": _flagged(model, forums(*UNSEEN_FORUMS)["text"]),
    }


def _neutral(corpus: Corpus) -> pl.Series:
    return datasets.goemotions(corpus.data, "test").filter(emotions=datasets.GOEMOTIONS_NEUTRAL)["text"]


def _figures(model: Scorer, name: str, texts: Iterable[str], truth: ArrayLike) -> dict[str, Estimate]:
    threshold = model.thresholds[model.names.index(name)]
    predictions = Predictions.of(truth, model.score(texts)[name].to_numpy(), thresholds=threshold)
    return metrics_with_intervals(predictions, resamples=2000)


def _flagged(model: Scorer, texts: Iterable[str]) -> Estimate:
    """The share of the scored posts that either output flags."""
    scored = model.score(texts).filter(status="ok")
    return mean_with_interval(scored["stress_flag"] | scored["depression_flag"], resamples=2000)
