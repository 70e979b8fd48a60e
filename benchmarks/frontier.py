"""Accuracy against speed on Dreaddit's test split: `python -m benchmarks.frontier`.

Each rival is trained at several settings, and the best on validation data is kept. Predictions are stored by row id
in `results/frontier`, so that a second run trains only what it needs for the timing.
"""

from pathlib import Path

from sklearn.metrics import roc_auc_score

from benchmarks.rivals import RIVALS, labels_of
from distress.papers import datasets
from distress.training.bundled.corpus import Corpus
from distress.training.examples import Posts


def stress_only(corpus: Corpus) -> list[Posts]:
    sides = (corpus.dreaddit(validation=side) for side in (False, True))
    return [Posts(posts.texts, posts.targets[:, :1]) for posts in sides]


def tuned(rival: str, corpus: Corpus, run: object = None) -> dict:
    (train, valid), test = stress_only(corpus), datasets.dreaddit(corpus.data, "test")
    classifiers = {setting: fit(train, valid) for setting, fit in RIVALS[rival].items()}
    aucs = {name: roc_auc_score(labels_of(valid), classify(valid.texts)) for name, classify in classifiers.items()}
    setting = max(aucs, key=aucs.get)
    probabilities = [round(float(value), 4) for value in classifiers[setting](test["text"].to_list())]
    return {"setting": setting, "validation": aucs, "probabilities": dict(zip(test["id"], probabilities, strict=True))}
