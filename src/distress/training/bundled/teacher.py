"""The first teacher: a small encoder fine-tuned on people's labels, and on forums that stand in for labels."""

from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import polars as pl
from scipy.special import expit

from distress.papers import datasets
from distress.training.bundled import corpus as forums
from distress.training.bundled.corpus import UNKNOWN, Corpus, half_masked, with_targets
from distress.training.distillation import logits_in_blocks
from distress.training.examples import Posts
from distress.training.loop import Run
from distress.training.progress import Progress
from distress.training.recipe import TrainedNetwork
from distress.training.recipes import FINE_TUNE
from distress.training.settings import Schedule

TEACHER = replace(
    FINE_TUNE,
    schedule=Schedule(epochs=2, learning_rate=8e-5, batch_size=32, warm_up=0.1, clip=1.0),
    window=192,
    truncate=True,
)
# Its two further outputs: whether a post is from a depression forum and not an anxiety forum, and LT-EDI's label.
OUTPUTS = (*forums.NAMES, "forum", "ltedi")
CALM = (0.02, 0.01, 0.5, 0.05)
HOBBY = (0.04, *CALM[1:])
# How its outputs add up to the student's two logits. More of "forum" would tell depression from anxiety better,
# but agree less with DepSeverity.
BLEND = np.array([[1, 0], [0, 1], [0, 0.35], [0, 0.2]], np.float32)


def train_teacher(corpus: Corpus, work: Path, progress: Progress) -> TrainedNetwork:
    """Dreaddit counts twice, so that the other sets do not drown it."""
    dreaddit, valid = (_widened(corpus.dreaddit(validation=side)) for side in (False, True))
    with progress("Teacher") as update:
        posts = _other_sets(corpus, Random(0)).joined(dreaddit, dreaddit)
        return TEACHER.fit(posts, valid, Run(0, work / "teacher.pt", update))


def labelled_by(teacher: TrainedNetwork, texts: list[str], work: Path, progress: Progress) -> Posts:
    return Posts(texts, expit(logits_in_blocks(teacher, texts, Run(0, work / "teacher.pt"), progress) @ BLEND))


def _other_sets(corpus: Corpus, random: Random) -> Posts:
    """Where a post's forum stands for its label, the target is softened."""
    comments = corpus.comments.filter(pl.col("emotions").is_in(forums.CALM_EMOTIONS))["text"].to_list()
    news = datasets.covidsenti(corpus.data).filter(label="neu")["text"].to_list()
    sad = corpus.sad.filter(~pl.col("held_out"))
    strain = sad.select(pl.when("is_stressor").then(0.25 + 0.08 * pl.col("severity")).otherwise(0.1).clip(0, 0.95))
    ltedi = corpus.ltedi.head(1500).select("text", *[pl.lit(UNKNOWN).alias(name) for name in OUTPUTS[:3]], "label")
    ltedi = ltedi.with_columns(pl.col("label") != "not depression")

    return Posts.joined(
        _widened(Posts(sad["text"].to_list(), strain.to_numpy().astype(np.float32))).sample(1000, 0),
        Posts(ltedi["text"].to_list(), ltedi.drop("text").cast(pl.Float32).to_numpy()).sample(600, 0),
        with_targets(random.sample(comments, 1600) + random.sample(news, 250), *CALM),
        with_targets(corpus.passages(forums.HOBBY_FORUMS, 450, random), *HOBBY),
        with_targets(corpus.titles(forums.HOBBY_FORUMS, 250, random), *CALM),
        with_targets(half_masked(corpus.passages(forums.DEPRESSION_FORUMS, 700, random)), UNKNOWN, 0.8, 0.95, UNKNOWN),
        with_targets(corpus.titles(forums.DEPRESSION_FORUMS, 400, random), UNKNOWN, 0.75, 0.9, UNKNOWN),
        with_targets(half_masked(corpus.passages(forums.ANXIETY_FORUMS, 700, random)), UNKNOWN, UNKNOWN, 0.05, UNKNOWN),
        with_targets(corpus.titles(forums.ANXIETY_FORUMS, 300, random), UNKNOWN, 0.2, 0.1, UNKNOWN),
        with_targets(corpus.passages(forums.HARDSHIP_FORUMS, 300, random), UNKNOWN, 0.04, 0.5, UNKNOWN),
        with_targets(corpus.titles(forums.HARDSHIP_FORUMS, 200, random), UNKNOWN, 0.03, 0.5, UNKNOWN),
        _widened(corpus.written(150, random)),
    )


def _widened(posts: Posts) -> Posts:
    """With the outputs that the posts lack as unknown."""
    missing = len(OUTPUTS) - posts.targets.shape[1]
    return Posts(posts.texts, np.pad(posts.targets, [(0, 0), (0, missing)], constant_values=UNKNOWN))
