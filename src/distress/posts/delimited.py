"""CSV, TSV and plain text."""

import csv
import io
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

import polars as pl

from distress.posts.errors import InputError
from distress.posts.formulas import unguard
from distress.posts.grids import HEAD_ROWS, Row, grid_table, named_header
from distress.posts.streams import MAX_RECORD_CHARACTERS, check_record_size, split_lines
from distress.posts.table import Chunk, Table, chunked

_DELIMITERS = "\t,;|"
# Stands in for the delimiter of a one-column file, whose commas belong to the posts.
_NO_DELIMITER = "\ud800"
_TABLE_SUFFIXES = (".csv", ".tsv")
_MARKDOWN_FENCE = "```"


def delimited_table(name: str, suffix: str, head: str, rest: Iterable[str], hints: Collection[str]) -> Table:
    """Read text as a table or, where nothing shows it to be one, as a post a line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    lines = split_lines(name, chain([head], rest))
    grids = {delimiter: _trial(head, delimiter) for delimiter in _NO_DELIMITER + _DELIMITERS}
    delimiter = _choose_delimiter(grids, hints, headerless=suffix != ".txt")
    header = named_header(grids[delimiter], hints)
    if delimiter == _NO_DELIMITER and suffix not in _TABLE_SUFFIXES and header != 0:
        return _plain_text(lines)
    spaced = header is not None and all(cell.startswith(" ") for cell in grids[delimiter][header][1:] or "-")
    rows = _rows(name, lines, delimiter, spaced)
    if head.lstrip().startswith(_MARKDOWN_FENCE):
        rows = (row for row in rows if "".join(row[1]).strip() != _MARKDOWN_FENCE)
    table = grid_table(name, rows, hints, delimiter)
    names = pl.select(unguard(pl.lit(pl.Series(table.schema.names())))).to_series()
    renamed = dict(zip(table.schema, names, strict=True)) if names.is_unique().all() else {}
    table.schema = table.schema.to_frame().rename(renamed).schema
    table.chunks = (Chunk(frame.select(unguard(pl.all())).rename(renamed), faults) for frame, faults in table.chunks)
    return table


def _plain_text(lines: Iterator[str]) -> Table:
    schema = pl.Schema({"text": pl.String})
    posts = (line.rstrip("\r\n") for line in lines if not line.isspace())
    chunks = (Chunk(pl.DataFrame({"text": chunk}, schema), {}) for chunk in chunked(posts, len))
    return Table(schema, chunks, remarks=["a post a line"])


def _trial(head: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter)
    return list(islice((cells for cells in reader if "".join(cells).strip()), HEAD_ROWS))


def _choose_delimiter(grids: dict[str, list[list[str]]], hints: Collection[str], *, headerless: bool) -> str:
    """A known header is the best evidence; then, if `headerless` tables are allowed, even rows."""

    def evidence(delimiter: str) -> tuple[int, float, int]:
        grid = grids[delimiter]
        if not grid:
            return 0, 0, 0
        start = named_header(grid, hints)
        widths = Counter(map(len, grid[start:]))
        width = widths.most_common(1)[0][0] if start is None else len(grid[start])
        if start is None and len(grid) > 1 and width == 1:  # Title rows can outnumber a short table's.
            width = len(grid[-1])
        regularity = widths[width] / widths.total()
        if start and width > 1 and (regularity < 0.5 or not (headerless or delimiter == "\t")):
            return 0, 0, 0  # A post such as "Sorry for the long, post" is no header.
        if start is not None and (width > 1 or delimiter == _NO_DELIMITER):
            # Under a one-word title such as "Tweet", a wider header wins; over posts with commas, it loses.
            return 3 if width > 1 and regularity >= 0.5 else 2, regularity if width > 1 else 1, width
        if width == 1:
            return 0, delimiter == _NO_DELIMITER, 1
        # In prose, a comma has a space after it.
        tight = sum(any(not cell.startswith(" ") for cell in cells[1:]) for cells in grid)
        is_table = (headerless or delimiter == "\t") and regularity >= 0.5 and 2 * tight >= len(grid)
        return (1, regularity, width) if is_table else (0, 0, 0)

    return max(grids, key=evidence)


def _rows(name: str, lines: Iterator[str], delimiter: str, spaced: bool) -> Iterator[Row]:
    """Parse strictly: a lenient parser lets an unclosed quote swallow the rows after it."""
    record: list[str] = []
    again: list[str] = []

    def feed() -> Iterator[str]:
        size = 0
        while line := again.pop() if again else next(lines, ""):
            size = size + len(line) if record else 0
            check_record_size(name, size)
            record.append(line)
            yield line

    number = 1
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True):
                # A lone quoted empty cell is a row; a spreadsheet's row of bare delimiters is not.
                if "".join(cells).strip() or (len(cells) == 1 and '"' in record[0]):
                    yield number, cells
                number += len(record)
                record.clear()
            return
        except csv.Error:
            # Tab-separated and one-column files are often written with no quoting at all.
            if delimiter not in ("\t", _NO_DELIMITER) and record[0].count('"') % 2:
                raise InputError(
                    f"{name}, line {number}: a quote opens and never closes. "
                    "Close it, or check that the file is complete."
                ) from None
            yield number, record[0].rstrip("\r\n").split(delimiter)
            again.extend(reversed(record[1:]))
            number += 1
            record.clear()
