"""Find the column that the user means, or the one that holds the posts."""

import re
from collections.abc import Sequence

import polars as pl

from distress.posts.errors import InputError
from distress.posts.flat import flatten

_BODY_NAMES = ("selftext", "body")
_TEXT_NAMES = frozenset(
    (*_BODY_NAMES, "text", "tweet", "post", "content", "fulltext", "textdata", "sentence", "tweettext", "posttext")
)
_WORD = r"\p{L}\S*\s+"
_CLOCK = r"\d:\d\d:\d\d"
_CODE = r"^\S*\d\S*$"
_PROSE_WORDS = 3


def simplified(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\s_.\-]+", "", name).casefold()


def is_text_name(name: str) -> bool:
    return simplified(name) in _TEXT_NAMES


def find_column(wanted: str, columns: Sequence[str], source: str) -> str:
    """Match by name, then ignoring case and spaces, then by position from 1."""
    if wanted in columns:
        return wanted
    alike = [column for column in columns if simplified(column) == simplified(wanted)]
    if len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(columns):
        return columns[int(wanted) - 1]
    raise InputError(f"{source} has no column {wanted!r}. Choose from {list_names(columns)}.")


def find_text_columns(head: pl.DataFrame, source: str) -> tuple[str, ...]:
    """The post's column, or its title and body, judged by the names and the first rows."""
    if head.width == 1 and not _holds_codes(head.to_series()):
        return (head.columns[0],)
    words = {column.name: _mean_words(column) for column in head if not column.dtype.is_nested()}
    named = [name for name in words if is_text_name(name)]
    prose = [name for name in named or words if words[name] >= _PROSE_WORDS]
    worded = [name for name in named or words if words[name] > 1]
    candidates = named if len(named) == 1 else prose or worded or named
    if len(candidates) != 1:
        cause = "several columns that could hold the posts" if candidates else "no column that looks like posts"
        raise InputError(
            f"{source} has {cause}. Name one with --text-column: {list_names(candidates or head.columns)}."
        )
    titles = [name for name in words if simplified(name) == "title"]
    return (*titles[:1], *candidates) if simplified(candidates[0]) in _BODY_NAMES else (candidates[0],)


def list_names(names: Sequence[str], limit: int = 20) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit} more"


def _holds_codes(column: pl.Series) -> bool:
    """Whether it has ids or numbers, and not posts of one word."""
    if is_text_name(column.name) or column.dtype.is_nested() or column.dtype == pl.Binary:
        return False
    cells = flatten(column.to_frame()).to_series().drop_nulls().cast(pl.String).str.strip_chars()
    # The first cell can be a header that was not taken for one.
    return len(cells) > 1 and cells[1:].str.contains(_CODE).all()


def _mean_words(column: pl.Series) -> float:
    if not isinstance(column.dtype, pl.String | pl.Categorical):
        return 0
    cells = column.drop_nulls().head(200).cast(pl.String).str.head(500).str.strip_chars()
    if cells.is_empty() or cells.str.contains(_CLOCK).all():
        return 0
    return 1 + int(cells.str.count_matches(_WORD).sum()) / len(cells)
