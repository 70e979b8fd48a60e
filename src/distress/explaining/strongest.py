"""The words that count most in each post, as the columns that `score --explain` adds."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
import polars as pl

from distress.explaining.evidence import DECIMALS, Evidence, Indices, Weights
from distress.explaining.methods import weigh
from distress.scoring import Scorer
from distress.scoring.scorer import blocks_of

STRONGEST = 10


def scores_with_evidence(model: Scorer, texts: Iterable[object]) -> pl.DataFrame:
    """The scores, and each output's ten words with the largest weights of either sign, highest first."""
    tables = model.overlapped(lambda block: list(map(_table, weigh(model, block))), blocks_of(texts))
    return pl.concat(chain.from_iterable(tables), rechunk=True)


def ranked(post: Indices, place: Indices, weights: Weights) -> Indices:
    """The order that puts each post's highest weight first, and the earlier of two equal ones."""
    # Sorting one packed key is ten times as fast as `lexsort`.
    steps = np.rint((weights.max(initial=0) - weights) * 10**DECIMALS).astype(np.int64)
    sizes = [int(column.max(initial=0)) + 1 for column in (post, steps, place)]
    keys = np.sort(np.ravel_multi_index((post, steps, place), sizes))
    order: Indices = np.arange(len(keys)) - place + keys % sizes[2]
    return order


def _table(evidence: Evidence) -> pl.DataFrame:
    columns = [_column(evidence, k).alias(f"{name}_evidence") for k, name in enumerate(evidence.names)]
    return evidence.scores.hstack(columns)


def _column(evidence: Evidence, output: int) -> pl.Series:
    words, weights = evidence.words, evidence.weights[:, output]
    place = evidence.places
    leading = place < STRONGEST
    chosen = ranked(words.post, place, np.abs(weights))[leading]
    chosen = chosen[ranked(words.post[leading], place[leading], weights[chosen])]
    entries = pl.DataFrame(
        [
            pl.Series("post", words.post[leading]).set_sorted(),
            pl.Series("word", evidence.typed(chosen), pl.String),
            pl.Series("start", words.start[chosen]),
            pl.Series("end", words.end[chosen]),
            pl.Series("weight", weights[chosen]),
        ]
    )
    lists = entries.group_by("post", maintain_order=True).agg(entry=pl.struct(pl.exclude("post")))["entry"]
    scored = np.diff(evidence.bounds) > 0
    return lists.gather(pl.Series(np.cumsum(scored) - 1).scatter(np.flatnonzero(~scored), None))
