"""From rows of cells, as CSV files and sheets hold them, to a table with a header."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice

import polars as pl

from distress.posts.columns import is_text_name, simplified
from distress.posts.errors import InputError
from distress.posts.table import Chunk, Table, chunked, free_name

# A row's line in the file, and its cells.
Row = tuple[int, list[str]]

HEAD_ROWS = 100
MAX_COLUMNS = 16_384
_MAX_TITLE_ROWS = 10
_NUMBER_OR_DATE = re.compile(r"[+\-]?\d[\d\s.,:/TZ+\-]*|\d+(\.\d+)?[eE][+\-]?\d+")
_SHORT_NAME = re.compile(r"[^\s.!?]*([ .][^\s.!?]+){0,2}\??")
_COMMON_NAMES = frozenset(("id", "label", "title", "date", "timestamp", "createdat", "status"))


def grid_table(name: str, rows: Iterator[Row], hints: Collection[str], delimiter: str = ",") -> Table:
    """Find the header among rows that are not blank. `hints` are names that the user says it holds."""
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise InputError(f"{name} is empty. Choose a file that holds posts.")
    grid = [cells for _, cells in head]
    if max(map(len, grid)) > MAX_COLUMNS:
        raise InputError(f"{name} has more than {MAX_COLUMNS:,} columns. Save it with one post a row.")
    start = named_header(grid, hints)
    if start is None:
        start = _likely_header(grid)
    header, body = ([], head) if start is None else (grid[start], head[start + 1 :])
    names = _column_names(header, [cells for _, cells in body])
    chunks = chunked(chain(body, rows), lambda row: len("".join(row[1])) + len(names))
    return Table(
        pl.Schema(dict.fromkeys(names, pl.String)),
        (_chunk(name, chunk, names, delimiter) for chunk in chunks),
        remarks=["no header row"] if start is None else [f"header on line {head[start][0]}"] * (start > 0),
    )


def named_header(grid: Sequence[list[str]], hints: Collection[str]) -> int | None:
    """The row that holds a well-known column name, if only narrower rows (a title) stand above it."""
    hinted = {simplified(hint) for hint in hints if not hint.isdecimal()}
    widest_above = 0
    for index, cells in enumerate(grid[:_MAX_TITLE_ROWS]):
        filled = _filled(cells)
        known = hinted | _COMMON_NAMES if len(filled) > 1 else hinted
        if any(is_text_name(cell) or simplified(cell) in known for cell in filled if len(cell) < 200):
            below = [len(_filled(row)) for row in grid[index + 1 :]]
            # A title such as "Tweet" or "Date: 1 May" has a known name too, but wider rows follow it.
            is_title = len(cells) > len(filled) == 1 or (below and _is_wider_header(grid[index + 1], filled))
            is_data = index > 0 and any(map(_is_number_or_date, filled)) and len(filled) < 8
            is_widest = len(filled) > widest_above or (len(cells) == widest_above == 1 and index < 3)
            if is_widest and not is_data and (not is_title or max(below, default=1) == 1):
                return index
        widest_above = max(widest_above, len(filled))
    return None


def _is_wider_header(cells: list[str], above: list[str]) -> bool:
    return len(_filled(cells)) > len(above) and any(map(is_text_name, cells))


def _likely_header(grid: Sequence[list[str]]) -> int | None:
    """The first row of about full width, unless it reads like the rows below it."""
    counts = [len(_filled(cells)) for cells in grid]
    width = min(Counter(map(len, reversed(grid))).most_common(1)[0][0], max(counts))
    start = next((index for index, count in enumerate(counts) if 2 * count > width), 0)
    first, below = grid[start], grid[start + 1 :]
    if start >= _MAX_TITLE_ROWS or any(map(_is_number_or_date, first)):
        return None
    columns = [(cell, [row[at] for row in below if at < len(row) and row[at]]) for at, cell in enumerate(first)]
    if any(cell in cells for cell, cells in columns):
        return None
    if any(cell and cells and all(map(_is_number_or_date, cells)) for cell, cells in columns):
        return start
    if len(first) == 1:
        return start if below and re.fullmatch(r"\s*\w+\s*", first[0]) and " " in below[0][0] else None
    return start if all(_SHORT_NAME.fullmatch(cell.strip()) for cell in first) else None


def _column_names(header: list[str], body: Sequence[list[str]]) -> list[str]:
    # Spreadsheets pad rows with empty cells, and a stray delimiter makes one row longer than the rest.
    lengths = Counter(map(len, [header] if header else body))
    width = min(lengths.most_common(1)[0][0], max(map(_length_in_use, [header, *body])))
    names: dict[str, None] = {}
    for position in range(width):
        name = (header[position].strip() if header else "") or f"column_{position + 1}"
        names[free_name(name, names) if name in names else name] = None
    return list(names)


def _chunk(source: str, rows: list[Row], names: list[str], delimiter: str) -> Chunk:
    width = len(names)
    faults = {}
    for index, (line, cells) in enumerate(rows):
        if len(cells) == width:
            continue
        if (length := _length_in_use(cells)) > width:
            faults[index] = f"{source}, line {line}: {length} cells for {width} columns"
            cells[width - 1] = delimiter.join(cells[width - 1 : length])
        cells[:] = cells[:width] + [""] * (width - len(cells))
    columns = zip(*(cells for _, cells in rows), strict=True)
    series = [pl.Series(name, cells, pl.String) for name, cells in zip(names, columns, strict=True)]
    return Chunk(pl.DataFrame(series).select(pl.when(pl.all() != "").then(pl.all())), faults)


def _filled(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell.strip()]


def _length_in_use(cells: list[str]) -> int:
    return next((length for length in range(len(cells), 0, -1) if cells[length - 1].strip()), 0)


def _is_number_or_date(cell: str) -> bool:
    return bool(_NUMBER_OR_DATE.fullmatch(cell.strip()[:60]))
