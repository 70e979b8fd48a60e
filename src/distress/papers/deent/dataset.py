"""The paper's data set (sections 3.3 and 3.4): cleaned tweets, model-labelled, then split."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.model_selection import train_test_split

from distress.labelling.cleaning import Corpus
from distress.labelling.clustering import cluster
from distress.labelling.entailment import EntailmentModel
from distress.labelling.scheme import DEPRESSIVE, TEMPLATE, choose_scheme
from distress.papers.deent.design import TEST_SHARE, VALIDATION_SHARE
from distress.papers.runner import Result, Runner
from distress.posts import InputError
from distress.training.examples import Posts
from distress.training.loop import Run

STEP = "dataset"
TWEETS_A_STEP = 5000
FEWEST_OF_A_CLASS = 12
# The paper names its two labels but no wording, so this is the default of the library that it used.
SCHEME = choose_scheme(DEPRESSIVE, template=TEMPLATE)


class Splits(NamedTuple):
    train: Posts  # in random order, so that its start is a sample
    valid: Posts
    test: Posts


def build_dataset(corpus: Corpus, size: int | None, labeller: Callable[[], EntailmentModel], runner: Runner) -> Splits:
    text_of = dict(zip(corpus.rows, corpus.texts, strict=True))
    rows = np.sort(np.random.default_rng(0).permutation(corpus.rows)[:size]).tolist()

    def score(part: list[int], run: Run) -> Result:
        logits = labeller().logits([text_of[row] for row in part], SCHEME.hypotheses)
        return {"rows": part, "depressive": SCHEME.scores(logits)[:, 0].round(4).tolist()}

    scores: list[float] = []
    for first in range(0, len(rows), TWEETS_A_STEP):
        part = rows[first : first + TWEETS_A_STEP]
        scores += runner.result(f"scores-{first:06}", partial(score, part))["depressive"]
    dataset = runner.result(STEP, lambda run: _label_and_split(corpus, rows, scores))
    return Splits(
        *(
            Posts([text_of[row] for row in part["rows"]], np.array(part["labels"], np.float32)[:, None])
            for part in (dataset[name] for name in Splits._fields)
        )
    )


def _label_and_split(corpus: Corpus, rows: list[int], scores: list[float]) -> Result:
    clustering = cluster(np.array(scores))
    labels = (np.array(scores) >= clustering.cut).astype(int)
    if (fewest := np.bincount(labels).min()) < FEWEST_OF_A_CLASS:
        raise InputError(
            f"The smaller class has {fewest} tweets, and the splits and SMOTE need {FEWEST_OF_A_CLASS}. "
            "Pass a file with more tweets."
        )
    rest, test = train_test_split(np.arange(len(rows)), test_size=TEST_SHARE, stratify=labels, random_state=0)
    train, valid = train_test_split(rest, test_size=VALIDATION_SHARE, stratify=labels[rest], random_state=0)
    parts = zip(Splits._fields, (train, valid, np.sort(test)), strict=True)
    return {
        "cleaned": len(corpus.rows),
        "removed": corpus.removed,
        **clustering._asdict(),
        "histogram": np.histogram(scores, 50, (0, 1))[0].tolist(),
        **{name: {"rows": np.array(rows)[part].tolist(), "labels": labels[part].tolist()} for name, part in parts},
    }
