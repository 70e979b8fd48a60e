"""The share of flagged posts by period and group and, with people's labels, the prevalence."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from distress.evaluation.cells import Cells, Period, cells_around, cells_by_period
from distress.evaluation.metrics import Floats, Mask
from distress.evaluation.prevalence import estimate_prevalence
from distress.evaluation.proportions import Proportions, change, correlation_of, wilson
from distress.evaluation.scores import Scores
from distress.evaluation.shares import count_by, flagged_shares
from distress.evaluation.sheet import Sheet
from distress.posts.table import free_name

MIN_POSTS = 10
MIN_AUTHORS = 5
MIN_LABELS = 30
FIGURES = ("share_flagged", "prevalence")

_COUNTS = ("posts", "unscored", "authors", "labels")
_RESERVED = ("period", "output", "note", *_COUNTS, *(f + end for f in FIGURES for end in ("", "_low", "_high")))


@dataclass(frozen=True)
class Trends:
    """A row for each output, group and period. A comparison's periods are `before`, `after` and `change`."""

    table: pl.DataFrame | None
    comparison: pl.DataFrame | None
    by: tuple[str, ...]
    every: Period | None
    turning_point: date | None

    def as_one_table(self) -> pl.DataFrame:
        if self.comparison is None:
            return pl.DataFrame(self.table)
        if self.table is None:
            return self.comparison
        return pl.concat([self.table.with_columns(pl.col("period").cast(pl.String)), self.comparison])


def trends(
    scores: Scores, *, every: Period | None = None, compare: date | None = None, sheet: Sheet | None = None
) -> Trends:
    """By the groups that the scores were read with. `compare` alone gives only the comparison."""
    comparison = _table(scores, cells_around(scores, compare), sheet, paired=True) if compare else None
    table = _table(scores, cells_by_period(scores, every), sheet, paired=False) if every or not compare else None
    return Trends(table, comparison, _group_names(scores.groups), every, compare)


def _table(scores: Scores, cells: Cells, sheet: Sheet | None, *, paired: bool) -> pl.DataFrame:
    # An even number of cells, with room for the posts that a comparison leaves out.
    room, used = cells.count + 2 - cells.count % 2, slice(cells.count)
    posts, scored = (count_by(cells.of_post, room, rows)[used] for rows in (None, scores.scored))
    flagged = flagged_shares(cells.of_post, room, scores.author, scores.scored, list(scores.flags.values()))
    authors = flagged.authors[used]
    few_posts, few_authors = scored < MIN_POSTS, (authors < MIN_AUTHORS) & scores.knows_authors
    shown = ~few_posts & ~few_authors

    keys = [] if cells.periods is None else [cells.periods]
    keys += [column.alias(name) for column, name in zip(cells.groups, _group_names(cells.groups), strict=True)]
    tables = []
    for output, share, correlation in zip(scores.outputs, flagged.shares, flagged.correlations, strict=True):
        counts = {"posts": posts, "unscored": posts - scored}
        if scores.knows_authors:
            counts["authors"] = authors
        figures = {"share_flagged": (share.only(shown), correlation[: cells.count // 2])}
        notes = {f"fewer than {MIN_POSTS} scored posts": few_posts, f"fewer than {MIN_AUTHORS} authors": few_authors}
        if sheet:
            counts["labels"], prevalence, linked = _prevalences(scores, output, cells, sheet, shown, paired=paired)
            figures["prevalence"] = prevalence, linked
            notes[f"no prevalence: fewer than {MIN_LABELS} labels"] = counts["labels"] < MIN_LABELS
        table = pl.DataFrame(
            {key.name: key for key in keys}
            | {"output": pl.repeat(output, cells.count, eager=True)}
            | counts
            | _columns({name: proportions for name, (proportions, _) in figures.items()})
        ).with_columns(note=pl.coalesce(pl.when(pl.Series(rows)).then(pl.lit(text)) for text, rows in notes.items()))
        tables.append(_with_changes(table, figures) if paired else table)
    return pl.concat(tables).with_columns(pl.col(pl.Float64).fill_nan(None).round(6))


def _prevalences(
    scores: Scores, output: str, cells: Cells, sheet: Sheet, shown: Mask, *, paired: bool
) -> tuple[NDArray[np.int64], Proportions, Floats]:
    """For each cell its labels and its prevalence, and the correlation of each before with its after."""
    labels = sheet.labels.get(output, np.full(len(sheet.rows), np.nan))
    home = np.where(np.isnan(labels), cells.count, cells.of_post[sheet.rows])
    counts = np.bincount(home, minlength=cells.count)[: cells.count]
    value, size, freedom, variance = np.full((4, cells.count), np.nan)
    covariance = np.zeros(cells.count // 2)
    previous = None
    for cell in np.flatnonzero(shown & (counts >= MIN_LABELS)):
        rows, drawn = np.flatnonzero((cells.of_post == cell) & scores.scored), home == cell
        places = rows.searchsorted(sheet.rows[drawn])
        probabilities, authors = scores.probabilities[output][rows], scores.author[rows]
        del rows
        found = estimate_prevalence(probabilities, authors, places, labels[drawn], sheet.weights[drawn])
        value[cell], variance[cell] = found.value, found.variance
        size[cell], freedom[cell] = found.effective_size, found.degrees_of_freedom
        if previous and cell % 2 and not np.isnan(value[cell - 1]):
            covariance[cell // 2] = found.covariance(previous)
        previous = found if paired else None
        del found
    return (counts, wilson(value, size, freedom), correlation_of(covariance, variance) if paired else covariance)


def _with_changes(table: pl.DataFrame, figures: dict[str, tuple[Proportions, Floats]]) -> pl.DataFrame:
    before, after = table.gather_every(2), table.gather_every(2, 1)
    changes = after.with_columns(
        *(pl.lit(None, pl.Int64).alias(name) for name in _COUNTS if name in table.columns),
        period=pl.lit("change"),
        note=pl.coalesce(before["note"], after["note"]),
        **_columns({name: change(*figure) for name, figure in figures.items()}),
    )
    return pl.concat([before, after, changes])[np.arange(3 * after.height).reshape(3, -1).T.ravel()]


def _columns(figures: dict[str, Proportions]) -> dict[str, pl.Series]:
    return {
        name + end: pl.Series(values)
        for name, figure in figures.items()
        for end, values in (("", figure.value), ("_low", figure.low), ("_high", figure.high))
    }


def _group_names(groups: pl.DataFrame) -> tuple[str, ...]:
    taken = (*_RESERVED, *groups.columns)
    return tuple(free_name(name, taken) if name in _RESERVED else name for name in groups.columns)
