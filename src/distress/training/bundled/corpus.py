"""What the bundled model learns from. No text of a test split, and none that is held out, is in it."""

import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
import polars as pl

from distress.papers import datasets
from distress.training.bundled import written
from distress.training.examples import Posts
from distress.training.passages import passages_of

NAMES = ("stress", "depression")
UNKNOWN = float("nan")
SEVERITY_TARGETS = {"minimum": 0.0, "mild": 0.8, "moderate": 0.9, "severe": 1.0}
# Admiration, amusement, approval, curiosity, excitement, gratitude, joy, love, optimism, surprise; and neutral.
CALM_EMOTIONS = ["0", "1", "4", "7", "13", "15", "17", "18", "20", "26", datasets.GOEMOTIONS_NEUTRAL]

UNSEEN_FORUMS = ["AskCulinary", "booksuggestions", "boardgames", "cycling", "TrueFilm"]
HOBBY_FORUMS = [
    "Guitar", "backpacking", "buildapc", "photography", "languagelearning", "Ijustwatched", "patientgamers",
    "LetsTalkMusic", "BuyItForLife", "budgetfood", "EatCheapAndHealthy", "tipofmytongue", "explainlikeimfive",
    "LifeProTips", "malefashionadvice", "bikecommuting", "solotravel", "writing", "Swimming", "Cartalk",
]  # fmt: skip
DEPRESSION_FORUMS = ["depression", "SuicideWatch"]
HARDSHIP_FORUMS = ["legaladvice", "Assistance", "loseit", "personalfinance", "jobs", "rant", "TalesFromRetail"]
ANXIETY_FORUMS = ["Anxiety", "socialanxiety"]
SUPPORT_FORUMS = [
    *DEPRESSION_FORUMS, *ANXIETY_FORUMS, "24hoursupport", "MMFB", "offmychest", "BipolarReddit", "bipolar",
    "ihaveissues", "needadvice", "Advice", "relationships", "relationship_advice", "BreakUps", "Assistance",
    "legaladvice", "confession", "selfhelp", "rant", "Needafriend", "ADHD", "GradSchool", "DeadBedrooms", "leaves",
    "stopdrinking", "Random_Acts_Of_Pizza",
]  # fmt: skip


def held_out(keys: pl.Series, share: float) -> pl.Series:
    """A choice that depends on the key alone, so that it is the same on any machine and in any order."""
    return pl.Series([zlib.crc32(key.encode()) % 1000 < share * 1000 for key in keys])


def with_targets(texts: Sequence[str], stress: float, depression: float) -> Posts:
    return Posts(texts, np.tile(np.array([stress, depression], np.float32), (len(texts), 1)))


class Corpus:
    def __init__(self, data: Path) -> None:
        self.data = data

    @cached_property
    def reddit(self) -> pl.DataFrame:
        """With `held_out`: a fifth of every forum, and five forums whole."""
        posts = datasets.reddit(self.data)
        return posts.with_columns(held_out=held_out(posts["id"], 0.2) | posts["subreddit"].is_in(UNSEEN_FORUMS))

    @cached_property
    def sad(self) -> pl.DataFrame:
        sentences = datasets.sad(self.data)
        return sentences.with_columns(held_out=held_out(sentences["text"], 0.2))

    def dreaddit(self, *, validation: bool) -> Posts:
        """A side of Dreaddit's training split, less whatever shares a post or a text with its test split."""
        test = datasets.dreaddit(self.data, "test")
        rows = datasets.with_depseverity(self.data, datasets.dreaddit(self.data, "train")).filter(
            ~pl.col("text").is_in(test["text"].implode()),
            ~pl.col("post_id").is_in(test["post_id"].implode()),
            pl.col("text") != "#NAME?",
        )
        rows = rows.unique("text", keep="first", maintain_order=True)
        rows = rows.filter(held_out(rows["post_id"], 0.15) == validation)
        agreement = pl.lit(1.0) if validation else pl.col("agreement").fill_null(0.8).clip(0.55)
        depression = pl.col("severity").replace_strict(SEVERITY_TARGETS, default=UNKNOWN)
        targets = rows.select(
            stress=pl.when(pl.col("label") == 1).then(agreement).otherwise(1 - agreement),
            depression=depression.ceil() if validation else depression,
        )
        return Posts(rows["text"].to_list(), targets.to_numpy().astype(np.float32))

    def labelled(self, random: Random) -> Posts:
        """The teacher's rows. Where a post's forum stands for its label, the target is softened."""
        comments = datasets.goemotions(self.data, "train").filter(pl.col("emotions").is_in(CALM_EMOTIONS))
        news = datasets.covidsenti(self.data).filter(pl.col("label") == "neu")
        sad = self.sad.filter(~pl.col("held_out")).sample(900, seed=0)
        strain = sad.select(pl.when("is_stressor").then(0.25 + 0.08 * pl.col("severity")).otherwise(0.1).clip(0, 0.95))
        return Posts.joined(
            self.dreaddit(validation=False),
            Posts(sad["text"].to_list(), np.insert(strain.to_numpy(), 1, UNKNOWN, axis=1).astype(np.float32)),
            with_targets(random.sample(self._untested(comments), 1100), 0.02, 0.01),
            with_targets(random.sample(news["text"].to_list(), 250), 0.04, 0.01),
            with_targets(self._passages(HOBBY_FORUMS, 400, random), 0.04, 0.01),
            with_targets(self._titles(HOBBY_FORUMS, 250, random), 0.02, 0.01),
            with_targets(self._passages(DEPRESSION_FORUMS, 500, random), UNKNOWN, 0.8),
            with_targets(self._titles(DEPRESSION_FORUMS, 400, random), UNKNOWN, 0.75),
            with_targets(self._passages(HARDSHIP_FORUMS, 300, random), UNKNOWN, 0.04),
            with_targets(self._titles(HARDSHIP_FORUMS, 200, random), UNKNOWN, 0.03),
            with_targets(self._passages(ANXIETY_FORUMS, 120, random), UNKNOWN, 0.25),
            self.written(150, random),
        )

    def written(self, count: int, random: Random) -> Posts:
        """The model-written rows, with `count` drawn from each kind of template."""
        calm = written.section("harmless") + written.introductions(count, random) + written.denials(count // 2, random)
        stressed = written.section("stressed") + written.admissions(count // 4, "stressed feelings", random)
        depressed = written.section("depressed") + written.admissions(count // 4, "depressed feelings", random)
        return Posts.joined(
            with_targets(calm, 0.02, 0.01), with_targets(stressed, 0.93, 0.2), with_targets(depressed, 0.88, 0.9)
        )

    def unlabelled(self, random: Random) -> list[str]:
        """The passages that the teacher labels for the student."""
        forums = self.reddit["subreddit"].unique().sort().to_list()
        others = [forum for forum in forums if forum not in SUPPORT_FORUMS]
        recent = datasets.depsign(self.data, "dev").join(datasets.depsign(self.data, "test"), on="text", how="anti")
        texts = [
            *self.dreaddit(validation=False).texts,
            *self._passages(SUPPORT_FORUMS, 32_000, random),
            *self._passages(others, 12_000, random),
            *self._titles(SUPPORT_FORUMS, 8000, random),
            *self._titles(others, 3000, random),
            *(passage for text in recent["text"].unique().sort() for passage in passages_of(text, random)),
            *random.sample(self._untested(datasets.goemotions(self.data, "train")), 14_000),
            *random.sample(datasets.covidsenti(self.data)["text"].to_list(), 4000),
            *self.sad.filter(~pl.col("held_out"))["text"],
        ]
        return list(dict.fromkeys(texts))

    def _untested(self, comments: pl.DataFrame) -> list[str]:
        judged = pl.concat(datasets.goemotions(self.data, split) for split in ("dev", "test"))
        return comments.join(judged, on="text", how="anti", maintain_order="left")["text"].to_list()

    def _posts(self, forums: list[str]) -> pl.DataFrame:
        return self.reddit.filter(pl.col("subreddit").is_in(forums), ~pl.col("held_out"))

    def _passages(self, forums: list[str], count: int, random: Random) -> list[str]:
        passages = [passage for text in self._posts(forums)["selftext"] for passage in passages_of(text, random)]
        return random.sample(passages, count)

    def _titles(self, forums: list[str], count: int, random: Random) -> list[str]:
        return random.sample(self._posts(forums)["title"].to_list(), count)
