"""Split posts into the cells of a table: a group in a period, or a group before and after a date."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from distress.evaluation.scores import MAX_GROUPS, NO_DATE, Scores
from distress.posts import InputError

Period = Literal["day", "week", "month", "quarter"]
LENGTHS: dict[Period, str] = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q"}

_ROWS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Cells:
    """Each post's cell, and each cell's group and period. A post without a date has a null period."""

    of_post: NDArray[np.int32]
    groups: pl.DataFrame
    periods: pl.Series | None
    count: int


def cells_by_period(scores: Scores, every: Period | None) -> Cells:
    """Only the cells that hold a post, in order of group and then of time. Weeks start on Monday."""
    slices = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(scores.scored), _ROWS_AT_ONCE)]
    groups, rank = _ordered_groups(scores)
    days = np.unique(_days(scores)) if every else np.array([NO_DATE], dtype=np.int32)
    starts = pl.Series("period", days).replace(NO_DATE, None).cast(pl.Date).dt.truncate(LENGTHS[every or "day"])
    periods = starts.unique(maintain_order=True)
    period_of_day = starts.rle_id().to_numpy().astype(np.int64)

    def keys(rows: slice) -> NDArray[np.int64]:
        key = np.zeros(len(scores.scored[rows]), dtype=np.int64)
        if every and scores.day is not None:
            key += period_of_day[days.searchsorted(scores.day[rows])]
        if scores.group is not None:
            key += rank[scores.group[rows]] * len(periods)
        return key

    present = np.unique(np.concatenate([np.unique(keys(rows)) for rows in slices]))
    if len(present) > MAX_GROUPS:
        raise InputError(f"the table would have over {MAX_GROUPS:,} groups; use a longer period or another --by")
    of_post = np.empty(len(scores.scored), dtype=np.int32)
    for rows in slices:
        of_post[rows] = present.searchsorted(keys(rows))
    group, period = np.divmod(present, len(periods))
    return Cells(of_post, groups[group] if groups.width else groups, periods[period] if every else None, len(present))


def cells_around(scores: Scores, turning_point: date) -> Cells:
    """For each group, an even cell for the posts before the date, then an odd one for those from it on.

    Posts without a date are in one more cell at the end, which `count` leaves out.
    """
    days, first_after = _days(scores), (turning_point - date(1970, 1, 1)).days
    dated = days != NO_DATE
    first, last = pl.Series([days.min(), days.max(where=dated, initial=days.min())]).cast(pl.Date)
    if not first < turning_point <= last:
        raise InputError(f"the posts run from {first} to {last}; choose a --compare date between them")
    groups, rank = _ordered_groups(scores)
    of_post = (days >= first_after).astype(np.int32)
    if scores.group is not None:
        of_post += (2 * rank).astype(np.int32)[scores.group]
        groups = groups[np.arange(groups.height).repeat(2)]
    count = max(groups.height, 2)
    of_post[~dated] = count
    return Cells(of_post, groups, pl.Series("period", ["before", "after"] * (count // 2)), count)


def _days(scores: Scores) -> NDArray[np.int32]:
    if scores.day is None or scores.day.min() == NO_DATE:
        raise InputError("no post has a date; name the column with --date-column, or group with --by alone")
    return scores.day


def _ordered_groups(scores: Scores) -> tuple[pl.DataFrame, NDArray[np.int64]]:
    """The groups in the order that a person expects (9 before 10), and each group's place in it."""
    if not scores.groups.width:
        return scores.groups, np.zeros(1, dtype=np.int64)
    columns = list(map(pl.lit, scores.groups))
    keys = [key for c in columns for key in (c.cast(pl.Float64, strict=False), c.str.to_lowercase(), c)]
    order = scores.groups.select(pl.arg_sort_by(keys, nulls_last=True)).to_series().to_numpy()
    return scores.groups[order], np.argsort(order)
