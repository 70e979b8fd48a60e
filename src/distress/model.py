"""The Python interface: a model that scores and explains."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import polars as pl

from distress.scoring import Scorer


class Model(Scorer):
    """An opened model folder."""


def load(folder: str | Path | None = None, *, threads: int | None = None) -> Model:
    """Open a model folder, or the bundled model. By default it scores on every core."""
    return Model.open(folder, threads=threads)


def score(texts: Iterable[object]) -> pl.DataFrame:
    """Score a list, or a pandas or Polars column, with the bundled model: a row for each text."""
    return _bundled().score(texts)


@cache
def _bundled() -> Model:
    return load()
