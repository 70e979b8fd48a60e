"""Dreaddit, split as the paper's section 3.7 says."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.model_selection import train_test_split

from distress.papers import datasets
from distress.papers.dr_transformer.design import SPLIT_SEED
from distress.training.examples import Posts
from distress.training.workspace import digest

QUICK_TRAINING_ROWS, QUICK_TEST_ROWS = 140, 60


@dataclass(frozen=True)
class Splits:
    train: Posts
    valid: Posts
    test: Posts
    test_ids: list[str]

    @property
    def digest(self) -> str:
        return digest(part for posts in (self.train, self.valid, self.test) for part in posts.parts)


def load_splits(data: Path | None, *, quick: bool) -> Splits:
    folder = data or datasets.fetch_dreaddit()
    train, test = (datasets.dreaddit(folder, split) for split in ("train", "test"))
    train = train.filter(~pl.col("text").is_in(test["text"].implode()))
    if quick:
        train, test = train.head(QUICK_TRAINING_ROWS), test.head(QUICK_TEST_ROWS)
    rows = train_test_split(
        np.arange(len(train)), test_size=0.1, stratify=train["label"].to_numpy(), random_state=SPLIT_SEED
    )
    return Splits(_posts(train[rows[0]]), _posts(train[rows[1]]), _posts(test), test["id"].cast(pl.String).to_list())


def _posts(rows: pl.DataFrame) -> Posts:
    return Posts(rows["text"].to_list(), rows.select("label").to_numpy().astype(np.float32))
