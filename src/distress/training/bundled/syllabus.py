"""What the teachers learn, and the texts that they then label."""

import zlib
from dataclasses import dataclass
from random import Random

import numpy as np
import polars as pl
from numpy.typing import NDArray

from distress.papers import datasets
from distress.training.bundled import corpus as forums
from distress.training.bundled.corpus import UNKNOWN, Corpus, with_targets, without_conditions
from distress.training.examples import Posts

FOLDS = 5
# A teacher's two further outputs: whether a post is from a depression forum and not an anxiety forum, and LT-EDI's.
OUTPUTS = (*forums.NAMES, "forum", "ltedi")
CALM = (0.02, 0.01, 0.5, 0.05)


@dataclass(frozen=True)
class Syllabus:
    dreaddit: Posts
    others: Posts
    valid: Posts
    asked: dict[str, list[str]]  # "dreaddit" is the training rows
    folds: dict[str, NDArray[np.int64]]  # for each text that is asked, the fold whose teachers answer

    def training(self, fold: int | None) -> Posts:
        """Dreaddit without the fold, twice so that the other sets do not drown it."""
        dreaddit = self.dreaddit.take(np.flatnonzero(self.folds["dreaddit"] != fold))
        return self.others.joined(dreaddit, dreaddit)


def syllabus_of(corpus: Corpus) -> Syllabus:
    dreaddit, valid = (_widened(corpus.dreaddit(validation=side)) for side in (False, True))
    asked = {
        "passages": corpus.unlabelled(Random(1)),
        "dreaddit": list(dreaddit.texts),
        "valid": list(valid.texts),
        "test": datasets.dreaddit(corpus.data, "test")["text"].to_list(),
        "depression forums": without_conditions(corpus.posts(forums.DEPRESSION_FORUMS[:1]).filter("tuning")["text"]),
        "anxiety forums": without_conditions(corpus.posts(forums.ANXIETY_FORUMS[:1]).filter("tuning")["text"]),
    }
    folds = {name: np.arange(len(texts)) % FOLDS for name, texts in asked.items()}
    post_ids = corpus.dreaddit_rows.filter(validation=False)["post_id"]
    folds["dreaddit"] = np.array([zlib.crc32(post_id.encode()) % FOLDS for post_id in post_ids])
    return Syllabus(dreaddit, _other_sets(corpus, Random(0)), valid, asked, folds)


def _other_sets(corpus: Corpus, random: Random) -> Posts:
    """Where a post's forum stands for its label, the target is softened."""
    comments = corpus.comments.filter(pl.col("emotions").is_in(forums.CALM_EMOTIONS))["text"].to_list()
    news = datasets.covidsenti(corpus.data).filter(label="neu")["text"].to_list()
    sad = corpus.sad.filter(~pl.col("held_out"))
    strain = sad.select(pl.when("is_stressor").then(0.25 + 0.08 * pl.col("severity")).otherwise(0.1).clip(0, 0.95))
    ltedi = corpus.ltedi.head(1500).select("text", *[pl.lit(UNKNOWN).alias(name) for name in OUTPUTS[:3]], "label")
    ltedi = ltedi.with_columns(pl.col("label") != "not depression")

    def half_masked(texts: list[str]) -> list[str]:
        return texts[::2] + without_conditions(texts[1::2])

    return Posts.joined(
        _widened(Posts(sad["text"].to_list(), strain.to_numpy().astype(np.float32))).sample(1000, 0),
        Posts(ltedi["text"].to_list(), ltedi.drop("text").cast(pl.Float32).to_numpy()).sample(600, 0),
        with_targets(random.sample(comments, 1600) + random.sample(news, 250), *CALM),
        with_targets(corpus.passages(forums.HOBBY_FORUMS, 450, random), 0.04, *CALM[1:]),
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
