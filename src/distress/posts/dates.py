"""Dates as people and platforms write them, to UTC. Nothing is guessed."""

from collections.abc import Sequence
from datetime import datetime

import polars as pl

from distress.posts.columns import list_names, simplified
from distress.posts.errors import InputError

UTC_TIME = pl.Datetime("us", "UTC")
_BEST_NAMES = ("createdat", "createdutc")
_NAMES = ("date", "datetime", "timestamp", "created", "published", "postedat", "posted", "day", "time")
_CLOCKS = ("", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p")
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%B %d, %Y", "%B %d %Y", "%d-%B-%Y")
_FORMATS = (
    "%Y-%m-%dT%H:%M:%S%.f%#z",
    "%Y-%m-%dT%H:%M:%S%.f",
    "%a %b %d %H:%M:%S %z %Y",
    "%Y-%m-%d %H:%M:%S%.f%#z",
    *(day + clock for day in _DAYS for clock in _CLOCKS),
    "%Y-%m-%dT%H:%M%#z",
    "%Y-%m-%dT%H:%M",
    "%a, %d %b %Y %H:%M:%S %z",
)
_ZONES = {" UTC": " +0000", " GMT": " +0000", " PDT": " -0700", " PST": " -0800"}
_YEAR_LAST = r"^(\d{1,2})[/.\-](\d{1,2})[/.\-](\d{4}|\d{2})\b,?"


def find_date_column(columns: Sequence[str], source: str) -> str:
    for names in (_BEST_NAMES, _NAMES[:-2], _NAMES):
        if found := [column for column in columns if simplified(column) in names]:
            if len(found) == 1:
                return found[0]
            raise InputError(f"{source} has several date columns. Name one with --date-column: {list_names(found)}.")
    raise InputError(f"{source} has no date column. Name one with --date-column: {list_names(columns)}.")


class DateParser:
    """Parses one column, chunk by chunk. Once a date such as 25/04/2020 shows the order, it holds."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._day_first: bool | None = None

    def __call__(self, column: pl.Series) -> pl.Series:
        """UTC times. Empty cells stay null; a time without a zone is taken as UTC."""
        dates = known_dates(column)
        if dates.null_count() == column.null_count():
            return dates
        cells = column.cast(pl.String).str.strip_chars()
        dates = dates.fill_null(known_dates(self._year_first(cells)))
        unread = cells.filter(dates.is_null() & (cells != ""))
        if len(unread):
            raise self._error(column, unread[0], "is not a date")
        return dates

    def _year_first(self, cells: pl.Series) -> pl.Series:
        written = cells.filter(cells.str.contains(_YEAR_LAST))
        if written.is_empty():
            return cells
        first, second = (written.str.extract(_YEAR_LAST, group).cast(pl.Int32) for group in (1, 2))
        if self._day_first is None and (first > 12).any() != (second > 12).any():
            self._day_first = (first > 12).any()
        if self._day_first is None and (first != second).any():
            raise self._error(cells, written.filter(first != second)[0], "could be day first or month first")
        order = "${3}-${2}-${1}" if self._day_first else "${3}-${1}-${2}"
        ordered = cells.str.replace(_YEAR_LAST, order).str.replace(r"^(\d\d-)", "20${1}")
        return ordered.zip_with(cells.str.contains(_YEAR_LAST), cells)

    def _error(self, column: pl.Series, cell: str, cause: str) -> InputError:
        # Only something with digits in front is quoted: a wrongly named column may hold posts.
        value = repr(cell[:32]) if cell[0].isdigit() else "a value"
        return InputError(
            f"{self._source}, column {column.name!r}: {value} {cause}. Write dates as YYYY-MM-DD, such as 2020-04-03."
        )


def parse_date(text: str, option: str) -> datetime:
    """An option's date, as a UTC time."""
    date: datetime | None = known_dates(pl.Series([text]))[0]
    if date is None:
        raise InputError(f"{option} {text!r} is not a clear date. Write it as YYYY-MM-DD, such as 2020-04-03.")
    return date


def known_dates(column: pl.Series) -> pl.Series:
    """UTC times for the values that can mean only one thing, and null for the rest."""
    if isinstance(column.dtype, pl.Datetime | pl.Date):
        return column.cast(UTC_TIME)
    if column.dtype.is_numeric():
        return _from_number(column.cast(pl.Float64))
    cells = column.cast(pl.String).str.strip_chars()
    if cells.head(1).str.contains(r"^\d+(\.\d+)?$").all():
        dates = _from_number(cells.cast(pl.Float64, strict=False))
    else:
        dates = _with_format(cells, _FORMATS[0])
    unread = (dates.is_null() & (cells != "")).arg_true()
    rest = cells.gather(unread).str.replace_many(_ZONES)
    for layout in ("", *_FORMATS):
        if unread.is_empty():
            break
        found = _with_format(rest, layout) if layout else _from_number(rest.cast(pl.Float64, strict=False))
        dates = dates.scatter(unread, found)
        unread, rest = unread.filter(found.is_null()), rest.filter(found.is_null())
    return dates


def _with_format(cells: pl.Series, layout: str) -> pl.Series:
    dates = cells.str.to_datetime(layout, time_unit="us", time_zone="UTC", strict=False, cache=False)
    # %Y also matches the 03 of 03/04/20.
    return pl.select(pl.when(dates.dt.year().is_between(1900, 2200)).then(dates)).to_series()


def _from_number(numbers: pl.Series) -> pl.Series:
    """Unix times in seconds down to nanoseconds, or 20200403. From 1973 to 2096 these cannot be confused."""
    number = pl.first()
    times = [
        pl.when(number.is_between(1e8 * unit, 4e9 * unit))
        .then((number * (1e6 / unit)).round().cast(pl.Int64, strict=False))
        .cast(UTC_TIME)
        for unit in (1, 1e3, 1e6, 1e9)
    ]
    digits = pl.when(number.is_between(19000101, 22001231)).then(number).cast(pl.Int64).cast(pl.String)
    days = digits.str.to_date("%Y%m%d", strict=False).cast(UTC_TIME)
    return numbers.to_frame().select(pl.coalesce(*times, days)).to_series().alias(numbers.name)
