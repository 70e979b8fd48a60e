"""Stream a few columns of files of scores, in large frames.

The general reader takes any table, a row at a time. Millions of rows come as `distress score` wrote them, and
from those Arrow reads only the columns that are needed.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from distress.posts import InputError, iter_table
from distress.posts.formulas import unguard

FRAME_ROWS = 100_000
LARGE_FILE_BYTES = 32 << 20
_BLOCK_BYTES = 4 << 20


def first_rows(path: Path) -> pl.DataFrame:
    if not path.is_file():
        raise InputError(f"{path} is not a file; name the output of `distress score`")
    return next(iter_table(path))


def iter_columns(path: Path, columns: Sequence[str], *, rows: int = FRAME_ROWS) -> Iterator[pl.DataFrame]:
    """Frames of about `rows` rows. A cell of a CSV file is a string, or null if it is empty."""
    waiting: list[pl.DataFrame] = []
    height = 0
    try:
        for frame in _frames(path, list(dict.fromkeys(columns)), rows):
            waiting.append(frame)
            height += frame.height
            if height >= rows:
                yield pl.concat(waiting, rechunk=True)
                waiting, height = [], 0
    except pa.ArrowException as error:
        # Arrow's own message quotes the row, which holds a post.
        raise InputError(f"{path} is damaged or incomplete; write it again with `distress score`") from error
    if height:
        yield pl.concat(waiting, rechunk=True)
    pa.default_memory_pool().release_unused()


def _frames(path: Path, columns: list[str], rows: int) -> Iterator[pl.DataFrame]:
    separator = "\t" if path.suffix == ".tsv" else ","
    with path.open("rb") as file:
        first_line = file.readline(_BLOCK_BYTES)
    if first_line.startswith(b"PAR1") and path.suffix == ".parquet":
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as parquet:
            yield from map(pl.DataFrame, parquet.iter_batches(rows, columns=columns))
    elif path.stat().st_size >= LARGE_FILE_BYTES and _is_header(first_line, separator, path):
        batches = pyarrow.csv.open_csv(
            path,
            pyarrow.csv.ReadOptions(block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(columns, pa.string()),
                include_columns=columns,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        for frame in map(pl.DataFrame, batches):
            guarded = [column.name for column in frame if column.str.starts_with("'").any()]
            yield frame.with_columns(unguard(pl.selectors.by_name(guarded)))
    else:
        yield from (frame.select(columns) for frame in iter_table(path))


def _is_header(line: bytes, separator: str, path: Path) -> bool:
    return line.rstrip(b"\r\n") == separator.join(first_rows(path).columns).encode()
