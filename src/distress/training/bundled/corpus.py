"""What the bundled model learns from. No text of a test split, and none that is held out, is in it."""

import re
import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
import polars as pl

from distress.papers import datasets
from distress.training.bundled import written
from distress.training.examples import Posts
from distress.training.passages import SHORTEST, passages_of, sentences_of

NAMES = ("stress", "depression")
UNKNOWN = float("nan")
SEVERITY_TARGETS = {"minimum": 0.0, "mild": 0.8, "moderate": 0.9, "severe": 1.0}
# Admiration, amusement, approval, curiosity, excitement, gratitude, joy, love, optimism, surprise; and neutral.
CALM_EMOTIONS = ["0", "1", "4", "7", "13", "15", "17", "18", "20", "26", datasets.GOEMOTIONS_NEUTRAL]
RECOMBINED = 35_000
LIKE_DREADDIT = 50  # the fewest words aimed at
_CONDITIONS = re.compile(r"\b\w*(depress|anxi)\w*", re.IGNORECASE)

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


def with_targets(texts: Sequence[str], *targets: float) -> Posts:
    return Posts(texts, np.tile(np.array(targets, np.float32), (len(texts), 1)))


def without_conditions(texts: Iterable[str]) -> list[str]:
    """The texts with the names of depression and anxiety masked."""
    return [_CONDITIONS.sub("this", text) for text in texts]


def half_masked(texts: list[str]) -> list[str]:
    """So that a model learns from the conditions' names, and from the rest too."""
    return texts[::2] + without_conditions(texts[1::2])


class Corpus:
    def __init__(self, data: Path) -> None:
        self.data = data

    @cached_property
    def reddit(self) -> pl.DataFrame:
        """`held_out` is a fifth of every forum, and five forums whole. `tuning` is another fifth."""
        posts = datasets.reddit(self.data)
        posts = posts.with_columns(held_out=held_out(posts["id"], 0.2) | posts["subreddit"].is_in(UNSEEN_FORUMS))
        return posts.with_columns(
            tuning=held_out(posts["id"], 0.4) & ~pl.col("held_out"), text=pl.col("title") + "\n\n" + pl.col("selftext")
        )

    @cached_property
    def comments(self) -> pl.DataFrame:
        """GoEmotions' training split, less the texts that its other splits repeat."""
        judged = pl.concat(datasets.goemotions(self.data, split) for split in ("dev", "test"))
        return datasets.goemotions(self.data, "train").join(judged, on="text", how="anti", maintain_order="left")

    @cached_property
    def ltedi(self) -> pl.DataFrame:
        """LT-EDI's development split, less the texts that its test split repeats."""
        posts = datasets.depsign(self.data, "dev").unique("text", keep="first", maintain_order=True)
        return posts.join(datasets.depsign(self.data, "test"), on="text", how="anti", maintain_order="left")

    @cached_property
    def sad(self) -> pl.DataFrame:
        sentences = datasets.sad(self.data)
        return sentences.with_columns(held_out=held_out(sentences["text"], 0.2))

    @cached_property
    def dreaddit_rows(self) -> pl.DataFrame:
        """Dreaddit's training split, less whatever shares a post or a text with its test split."""
        test = datasets.dreaddit(self.data, "test")
        rows = datasets.with_depseverity(self.data, datasets.dreaddit(self.data, "train")).filter(
            ~pl.col("text").is_in(test["text"].implode()),
            ~pl.col("post_id").is_in(test["post_id"].implode()),
            pl.col("text") != "#NAME?",
        )
        rows = rows.unique("text", keep="first", maintain_order=True)
        return rows.with_columns(validation=held_out(rows["post_id"], 0.15))

    def dreaddit(self, *, validation: bool) -> Posts:
        rows = self.dreaddit_rows.filter(validation=validation)
        agreement = pl.lit(1.0) if validation else pl.col("agreement").fill_null(0.8).clip(0.55)
        depression = pl.col("severity").replace_strict(SEVERITY_TARGETS, default=UNKNOWN)
        targets = rows.select(
            stress=pl.when(pl.col("label") == 1).then(agreement).otherwise(1 - agreement),
            depression=depression.ceil() if validation else depression,
        )
        return Posts(rows["text"].to_list(), targets.to_numpy().astype(np.float32))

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
        posts = self.posts(self.reddit["subreddit"].unique().to_list())
        texts = [
            *random.sample(_passages(posts["selftext"], random), 40_000),
            *random.sample(_passages(self.posts(SUPPORT_FORUMS)["selftext"], random, shortest=LIKE_DREADDIT), 55_000),
            *random.sample(posts["title"].to_list(), 15_000),
            *_passages(self.ltedi["text"], random, shortest=LIKE_DREADDIT),
            *random.sample(self.comments["text"].to_list(), 20_000),
            *random.sample(datasets.covidsenti(self.data)["text"].to_list(), 6000),
            *self.sad.filter(~pl.col("held_out"))["text"],
            *_recombined(self.dreaddit(validation=False).texts, random),
        ]
        return list(dict.fromkeys(texts))

    def posts(self, forums: list[str]) -> pl.DataFrame:
        return self.reddit.filter(pl.col("subreddit").is_in(forums), ~pl.col("held_out"))

    def passages(self, forums: list[str], count: int, random: Random) -> list[str]:
        """Passages that the teacher may train on, since their posts tune nothing."""
        return random.sample(_passages(self.posts(forums).filter(~pl.col("tuning"))["selftext"], random), count)

    def titles(self, forums: list[str], count: int, random: Random) -> list[str]:
        return random.sample(self.posts(forums).filter(~pl.col("tuning"))["title"].to_list(), count)


def _passages(posts: Iterable[str], random: Random, *, shortest: int = SHORTEST) -> list[str]:
    return [passage for post in posts for passage in passages_of(post, random, shortest=shortest)]


def _recombined(posts: Sequence[str], random: Random) -> list[str]:
    """The posts' sentences in new mixes. Dreaddit has forums, such as those on abuse, that no other set has."""
    rows = list(map(sentences_of, posts))

    def run_of_sentences() -> list[str]:
        sentences = random.choice(rows)
        start = random.randrange(max(1, len(sentences) - 1))
        return sentences[start : start + random.randint(1, 3)]

    return [" ".join(run_of_sentences() + run_of_sentences()) for _ in range(RECOMBINED)]
