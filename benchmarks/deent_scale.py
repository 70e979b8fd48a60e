"""SVM, random forest and XGBoost with SMOTE at the size of DEENT's data: time and peak memory, on one thread.

COVIDSenti's tweets are repeated up to 124,000, each repeat with one word changed. The labels come from a
regression on the tweets that benchmarks.deent labelled, with noise, and 43% are positive, as in the paper.
All 124,000 are used for training, where the paper uses 80%.
"""

import argparse
import os
import random
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.deent import RESULTS
from distress.labelling.cleaning import clean_corpus
from distress.papers.deent.results import Results
from distress.papers.deent.tweets import read_tweets
from distress.training.classical import LOGISTIC_REGRESSION
from distress.training.deent_recipes import RANDOM_FOREST, SVM, XGBOOST
from distress.training.examples import Posts
from distress.training.loop import Run
from distress.training.packaging import package

TWEETS = 124_000
POSITIVE_SHARE = 0.43
RECIPES = {recipe.name: recipe for recipe in (SVM, XGBOOST, RANDOM_FOREST)}


def large_set(data: Path) -> Posts:
    corpus, draw = clean_corpus(read_tweets(data).texts), random.Random(0)
    texts = list(corpus.texts)
    for text in draw.sample(texts, TWEETS - len(texts)):
        words = text.split()
        words[draw.randrange(len(words))] = draw.choice(draw.choice(corpus.texts).split())
        texts.append(" ".join(words))
    text_of, part = dict(zip(corpus.rows, corpus.texts, strict=True)), Results(RESULTS).dataset["train"]
    labelled = Posts([text_of[row] for row in part["rows"]], np.array(part["labels"], np.float32)[:, None])
    logits = LOGISTIC_REGRESSION.fit(labelled, labelled, Run()).logits(texts)
    logits += np.random.default_rng(0).normal(0, logits.std() / 2, logits.shape)
    return Posts(texts, (logits > np.quantile(logits, 1 - POSITIVE_SHARE)).astype(np.float32))


def measure(name: str, posts: Posts) -> str:
    """Runs in a process of its own, whose peak memory is then this recipe's."""
    started = time.process_time()
    trained = RECIPES[name].fit(posts, posts, Run())
    packaged = package(trained, posts.texts, posts.take(np.arange(1000)), name=name, outputs=["depressive"])
    seconds, size = time.process_time() - started, sum(map(len, packaged.files.values()))
    return f"| `{name}` | {seconds:.0f} | {peak_bytes() / 1e9:.1f} | {size / 1e6:.0f} |"


def peak_bytes() -> int:
    import psutil

    if psutil.WINDOWS:
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if psutil.MACOS else 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    posts = large_set(parser.parse_args().data)
    os.environ |= {"OMP_NUM_THREADS": "1", "LOKY_MAX_CPU_COUNT": "1"}
    print("| Recipe | CPU seconds, with export | Peak memory, GB | Model folder, MB |\n|---|--:|--:|--:|")
    for name in RECIPES:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            print(pool.submit(measure, name, posts).result(), flush=True)


if __name__ == "__main__":
    main()
