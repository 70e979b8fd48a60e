"""The Python interface: a model that scores and explains."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import polars as pl

from distress.explaining import Explanation, scores_with_evidence, weigh
from distress.scoring import Scorer


class Model(Scorer):
    """An opened model folder."""

    def score(self, texts: Iterable[object], *, explain: bool = False) -> pl.DataFrame:
        """A row for each text: probabilities, flags, the status and, if asked, the ten strongest words."""
        return scores_with_evidence(self, texts) if explain else super().score(texts)

    def explain(self, text: str | None, *, method: str | None = None) -> Explanation:
        """Every word's evidence. `method` is readout, occlusion, attention, lime or shap."""
        if isinstance(text, Iterable) and not isinstance(text, str):
            raise TypeError("explain takes one text. For many, call score(texts, explain=True).")
        return Explanation.of(next(weigh(self, [text], method)), 0)


def load(folder: str | Path | None = None, *, threads: int | None = None) -> Model:
    """Open a model folder, or the bundled model. By default it scores on every core."""
    return Model.open(folder, threads=threads)


def score(texts: Iterable[object], *, explain: bool = False) -> pl.DataFrame:
    """Score a list, or a pandas or Polars column, with the bundled model: a row for each text."""
    return _bundled().score(texts, explain=explain)


@cache
def _bundled() -> Model:
    return load()
