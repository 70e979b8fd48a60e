"""Accuracy against speed on Dreaddit's test split: `python -m benchmarks.frontier`.

Where a rival is trained at several settings, the best on validation data is kept. Predictions are stored by row id
in `results/frontier`, so that a second run trains only what it needs for the timing.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import distress
from benchmarks import peers
from benchmarks.rivals import RIVALS, labels_of, set_fit
from benchmarks.validation import by_row_id, in_order
from distress.evaluation.metrics import Estimate, Predictions, metrics_with_intervals
from distress.papers import datasets
from distress.papers.runner import Runner
from distress.reports.style import new_figure, save_figure, styled
from distress.scoring.engine import usable_cores
from distress.training.bundled.corpus import Corpus
from distress.training.bundled.second_opinions import ROBERTA_BASE, train_roberta
from distress.training.bundled.teacher import TEACHER, train_teacher
from distress.training.examples import Posts
from distress.training.packaging import package
from distress.training.progress import silent
from distress.training.recipes import DR_TRANSFORMER

ROUNDS = 3
STORED = "probabilities"
OURS, E5, PAPER = "distress", "e5-small", "DR-Transformer as published"
# These take long to train, so they resume from a checkpoint.
RESUMED = {E5: train_teacher, "RoBERTa-base": train_roberta}
LABELS = {E5: "e5-small\n(teacher)", "RoBERTa-base": "RoBERTa-base\n(teacher)", "MiniLM-L6": "   MiniLM-L6"}
LABELLED_BELOW = {"SetFit", "MiniLM-L6", PAPER}
Point = tuple[dict[str, Estimate], list[float]]  # the metrics, and posts a second in each round


def stress_only(corpus: Corpus) -> list[Posts]:
    sides = (corpus.dreaddit(validation=side) for side in (False, True))
    return [Posts(posts.texts, posts.targets[:, :1]) for posts in sides]


def tuned(rival: str, corpus: Corpus, run: object = None) -> dict:
    (train, valid), test = stress_only(corpus), datasets.dreaddit(corpus.data, "test")
    classifiers = {setting: fit(train, valid) for setting, fit in RIVALS[rival].items()}
    aucs = {name: roc_auc_score(labels_of(valid), classify(valid.texts)) for name, classify in classifiers.items()}
    setting = max(aucs, key=aucs.get)
    answers = classifiers[setting](test["text"].to_list())
    return {"setting": setting, "validation": aucs} | by_row_id(test["id"], answers, STORED)


def resumed_answers(name: str, corpus: Corpus, work: Path, run: object = None) -> dict:
    test, trained = datasets.dreaddit(corpus.data, "test"), RESUMED[name](corpus, work, silent)
    return by_row_id(test["id"], expit(trained.logits(test["text"].to_list())[:, 0]), STORED)


def engines(found: dict[str, dict], corpus: Corpus) -> dict[str, peers.Scoring]:
    """Weights do not change a network's speed, so the networks here are untrained."""
    train, valid = stress_only(corpus)

    def in_int8(recipe) -> peers.Scoring:
        few = valid.sample(12, 0)
        return package(recipe.start(train, 0), few.texts, few, name="peer", outputs=["stress"]).open().score

    return {
        OURS: distress.load().score,
        E5: in_int8(TEACHER),
        "RoBERTa-base": in_int8(ROBERTA_BASE),
        "MiniLM-L6": peers.tuned_peer(usable_cores()),
        "SetFit": set_fit(1, train.sample(20, 0), valid),
        **{name: RIVALS[name][found[name]["setting"]](train, valid) for name in ("model2vec", "fastText", "TF-IDF")},
        PAPER: in_int8(DR_TRANSFORMER),
    }


def speeds(scorers: dict[str, peers.Scoring], texts: list[str], warm_up: list[str]) -> dict[str, list[float]]:
    found = {name: [] for name in scorers}
    for part in (texts[start::ROUNDS] for start in range(ROUNDS)):
        for name, score in scorers.items():
            score(warm_up)
            started = time.perf_counter()
            score(part)
            found[name].append(len(part) / (time.perf_counter() - started))
    return found


@styled()
def plot(points: dict[str, Point]) -> Figure:
    figure = new_figure(7.5, 4.2)
    axes = figure.subplots()
    for name, (figures, rates) in points.items():
        auc, rate, colour = figures["auc"], np.median(rates), "C1" if name == OURS else "C0"
        across, upward = [[rate - min(rates)], [max(rates) - rate]], [[auc.value - auc.low], [auc.high - auc.value]]
        axes.errorbar(rate, auc.value, upward, across, "o", color=colour, elinewidth=1)
        weight = "bold" if name == OURS else "normal"
        label = LABELS.get(name, name)
        end, side, offset = (auc.low, "top", -3) if name in LABELLED_BELOW else (auc.high, "bottom", 3)
        axes.annotate(
            label, (rate, end), (0, offset), textcoords="offset points", ha="center", va=side, weight=weight, size=9
        )
    axes.set(
        xscale="log", xlabel=f"Posts a second on {usable_cores()} cores", ylabel="Stress AUC on Dreaddit's test split"
    )
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(x=0.08, y=0.1)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--work", type=Path, default=Path("build/bundled"), help="a rebuild's folder, for the teachers")
    arguments = parser.parse_args()
    corpus, runner = Corpus(arguments.data), Runner(Path("results/frontier"), silent)
    test = datasets.dreaddit(corpus.data, "test")
    found = {
        OURS: by_row_id(test["id"], distress.score(test["text"])["stress"], STORED),
        **{name: runner.result(name, partial(resumed_answers, name, corpus, arguments.work)) for name in RESUMED},
        **{rival: runner.result(rival, partial(tuned, rival, corpus)) for rival in RIVALS},
        PAPER: json.loads(Path("results/dr-transformer/runs/dr-transformer-42.json").read_bytes()),
    }
    rates = speeds(engines(found, corpus), test["text"].to_list(), corpus.dreaddit_rows["text"][:4].to_list())
    points = {}
    print("| Model | Setting | AUC | F1 at 0.5 | Posts a second |\n|---|---|--:|--:|--:|")
    for name, result in found.items():
        predictions = Predictions.of(test["label"], in_order(result, test["id"], STORED))
        figures, _ = points[name] = metrics_with_intervals(predictions, resamples=2000), rates[name]
        cells = (
            name,
            result.get("setting", ""),
            figures["auc"],
            f"{figures['f1'].value:.3f}",
            f"{np.median(rates[name]):,.0f}",
        )
        print(f"| {' | '.join(map(str, cells))} |")
    save_figure(plot(points), Path("docs/images/frontier.png"), "png")


if __name__ == "__main__":
    main()
