"""Choose which posts to score."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

import polars as pl

from distress.posts.columns import find_column, list_names, simplified
from distress.posts.dates import DateParser, find_date_column
from distress.posts.errors import InputError
from distress.posts.platforms.post import Kind

KINDS: tuple[str, ...] = get_args(Kind)


@dataclass(frozen=True, kw_only=True)
class Filters:
    communities: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    # `since` is included, and `before` is not.
    since: datetime | None = None
    before: datetime | None = None
    date_column: str | None = None
    # The share of posts to draw at random.
    sample: float | None = None
    seed: int = 0
    include_private: bool = False

    def __post_init__(self) -> None:
        for kind in self.kinds:
            if simplified(kind) not in map(simplified, KINDS):
                raise InputError(f"--kind {kind!r} is not a kind of post. Choose from {list_names(KINDS)}.")
        if self.sample is not None and not 0 < self.sample <= 1:
            raise InputError("--sample is a share above 0 and at most 1. For one post in a hundred, give 0.01.")
        if self.since and self.before and self.since >= self.before:
            raise InputError("No date can match: --since must be earlier than --before.")


class FileFilter:
    """The filters, matched to one file's columns."""

    def __init__(self, filters: Filters, columns: list[str], source: str) -> None:
        self._filters = filters
        self._parse_dates = DateParser(source)
        self._date_column = ""
        self._tests: dict[str, pl.Expr] = {}
        if filters.communities:
            names = [name.strip().lower().removeprefix("/").removeprefix("r/") for name in filters.communities]
            cells = _cells(("community", "subreddit"), columns, source).str.strip_prefix("r/")
            self._tests["other communities"] = cells.is_in(names)
        if filters.kinds:
            cells = _cells(("kind",), columns, source).str.replace_all(r"[ _\-]", "")
            self._tests["other kinds"] = cells.is_in([simplified(kind) for kind in filters.kinds])
        if filters.since or filters.before:
            wanted = filters.date_column
            self._date_column = find_column(wanted, columns, source) if wanted else find_date_column(columns, source)

    def passes(self, frame: pl.DataFrame, unreadable: pl.Series, left_out: Counter[str]) -> pl.Series:
        """Which rows pass. Each of the others is counted once, under the first test that it fails."""
        results = {reason: frame.select(test).to_series() for reason, test in self._tests.items()}
        if self._date_column:
            dates = self._parse_dates(frame.select(pl.when(~unreadable).then(self._date_column)).to_series())
            results["without a date"] = dates.is_not_null()
            if self._filters.since:
                results["too early"] = dates >= self._filters.since
            if self._filters.before:
                results["too late"] = dates < self._filters.before
        passing = pl.repeat(True, frame.height, eager=True)
        for reason, result in ({"unreadable": ~unreadable} | results if results else {}).items():
            left_out[reason] += int((passing & ~result.fill_null(False)).sum())
            passing &= result.fill_null(False)
        return passing


def _cells(names: tuple[str, ...], columns: list[str], source: str) -> pl.Expr:
    found = [column for name in names for column in columns if simplified(column) == name]
    if not found:
        raise InputError(f"--{names[0]} needs a column {names[0]!r}, and {source} has only {list_names(columns)}.")
    return pl.selectors.by_name(found[0]).cast(pl.String).str.strip_chars().str.to_lowercase()
