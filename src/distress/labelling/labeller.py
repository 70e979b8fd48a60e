"""Posts in, scores and labels out."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray

from distress.labelling.entailment import EntailmentModel
from distress.labelling.scheme import DEFAULT_LABELLER, Scheme, choose_scheme
from distress.scoring.pieces import pieces_of
from distress.scoring.scorer import blocks_of
from distress.scoring.status import Status, screen

DECIMALS = 4
MARK = "model-labelled"
NO_LABEL = "none"


class Labeller:
    """A zero-shot model and what to ask it. One thread may use it at a time."""

    def __init__(
        self, name: str = DEFAULT_LABELLER, scheme: Scheme | None = None, *, threads: int | None = None
    ) -> None:
        """`threads` sets torch's number for the whole process."""
        if threads:
            torch.set_num_threads(threads)
        self.scheme = scheme or choose_scheme(labeller=name)
        self.model = EntailmentModel(name)

    def label(self, texts: Iterable[object]) -> pl.DataFrame:
        """A row for each text: the scores and their flags, `label`, `status` and `origin`."""
        return pl.concat([self._label(block) for block in blocks_of(texts)], rechunk=True)

    def _label(self, texts: Sequence[str | None]) -> pl.DataFrame:
        statuses = list(map(_status, texts))
        rows = [row for row, status in enumerate(statuses) if status is Status.OK]
        logits = self.model.logits([str(texts[row]) for row in rows], self.scheme.hypotheses)
        scores = np.full((len(texts), len(self.scheme.scored)), np.nan)
        scores[rows] = self.scheme.scores(logits).round(DECIMALS)
        return label_table(scores, self.scheme).with_columns(
            status=pl.Series(statuses, dtype=pl.String), origin=pl.lit(MARK)
        )


def label_table(scores: NDArray[np.float64], scheme: Scheme) -> pl.DataFrame:
    """Scores, flags and `label`. All are empty in a row whose scores are NaN."""
    chosen = scheme.chosen(scores)
    names = np.array(scheme.labels)
    columns = [pl.Series(name, scores[:, k]) for k, name in enumerate(scheme.scored)]
    columns += [pl.Series(f"{name}_flag", chosen[:, k]) for k, name in enumerate(scheme.scored)]
    columns.append(pl.Series("label", ["; ".join(names[row]) or NO_LABEL for row in chosen], pl.String))
    unscored = np.flatnonzero(np.isnan(scores[:, 0]))
    return pl.DataFrame([column.scatter(unscored, None) for column in columns])


def _status(text: str | None) -> Status:
    status, chunks = screen(text)
    has_words = any(piece.is_word for chunk in chunks for piece in pieces_of(chunk))
    return Status.EMPTY if status is Status.OK and not has_words else status
