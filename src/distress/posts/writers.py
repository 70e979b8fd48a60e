"""Write a table in batches, in the format that the file's name asks for."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Protocol

import polars as pl

from distress.posts.atomic import atomic_path
from distress.posts.errors import InputError
from distress.posts.flat import flatten
from distress.posts.formulas import guard
from distress.posts.provenance import PARQUET_KEY, sidecar_path
from distress.posts.workbooks import XlsxWriter

_ROW_GROUP_BYTES = 16 << 20


class Writer(Protocol):
    def write(self, frame: pl.DataFrame) -> None:
        """Append rows. Every frame has the first one's columns."""


class _FileWriter(Writer, Protocol):
    def finish(self, record: str | None) -> bool:
        """Complete the file, and tell whether it could hold the record of how it was made."""


class CsvWriter:
    """CSV or TSV into any binary stream, with cells that a spreadsheet would run as formulas guarded."""

    def __init__(self, stream: IO[bytes], separator: str = ",") -> None:
        self._stream = stream
        self._separator = separator
        self._has_header = False

    def write(self, frame: pl.DataFrame) -> None:
        if not self._has_header:
            self._write_rows(pl.DataFrame([frame.columns], orient="row"))
            self._has_header = True
        self._write_rows(flatten(frame))

    def finish(self, record: str | None) -> bool:
        return False

    def _write_rows(self, frame: pl.DataFrame) -> None:
        cells = frame.with_columns(guard(pl.col(pl.String)))
        if cells.width == 1:  # An empty cell alone would be a blank line, which readers skip.
            cells = cells.select(pl.all().cast(pl.String).fill_null(""))
        self._stream.write(cells.write_csv(include_header=False, separator=self._separator).encode())


class _JsonLinesWriter:
    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def write(self, frame: pl.DataFrame) -> None:
        self._stream.write(flatten(frame, keep_nested=True).write_ndjson().encode())

    def finish(self, record: str | None) -> bool:
        return False


class _ParquetWriter:
    def __init__(self, stream: IO[bytes], resources: ExitStack) -> None:
        self._stream = stream
        self._resources = resources
        self._waiting: list[pl.DataFrame] = []
        self._waiting_bytes = 0.0
        self._parquet: Any = None

    def write(self, frame: pl.DataFrame) -> None:
        self._waiting.append(frame)
        self._waiting_bytes += frame.estimated_size()
        if self._waiting_bytes > _ROW_GROUP_BYTES:
            self._write_row_group()

    def finish(self, record: str | None) -> bool:
        if self._waiting or self._parquet is None:
            self._write_row_group()
        if record:
            self._parquet.add_key_value_metadata({PARQUET_KEY: record})
        return True

    def _write_row_group(self) -> None:
        import pyarrow.parquet as pq

        table = pl.concat(self._waiting or [pl.DataFrame()]).to_arrow()
        self._waiting, self._waiting_bytes = [], 0
        if self._parquet is None:
            # With the Arrow schema stored, pyarrow would show its metadata and hide the record.
            parquet = pq.ParquetWriter(self._stream, table.schema, compression="zstd", store_schema=False)
            self._parquet = self._resources.enter_context(parquet)
        self._parquet.write_table(table)


_WRITERS: dict[str, Callable[[IO[bytes], ExitStack, Path], _FileWriter]] = {
    ".csv": lambda stream, resources, path: CsvWriter(stream),
    ".tsv": lambda stream, resources, path: CsvWriter(stream, "\t"),
    ".jsonl": lambda stream, resources, path: _JsonLinesWriter(stream),
    ".parquet": lambda stream, resources, path: _ParquetWriter(stream, resources),
    ".xlsx": XlsxWriter,
}
OUTPUT_SUFFIXES = tuple(_WRITERS)


def check_format(path: str | Path) -> None:
    if Path(path).suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot tell which format {path} should have. End it in {', '.join(_WRITERS)}.")


@contextmanager
def open_writer(path: str | Path, *, record: Mapping[str, object] | None = None) -> Iterator[Writer]:
    """Write a table that appears, whole, when the block ends.

    `record` says how it was made. It is read when the block ends, and goes into the metadata of Parquet and
    xlsx files and into a sidecar beside the others.
    """
    check_format(path)
    path = Path(path)
    with atomic_path(path) as draft, ExitStack() as resources:
        writer = _WRITERS[path.suffix.lower()](resources.enter_context(draft.open("wb")), resources, path)
        yield writer
        text = None if record is None else json.dumps(record, indent=2, default=str)
        holds_record = writer.finish(text)
    sidecar_path(path).unlink(missing_ok=True)  # It described the file that has been replaced.
    if text and not holds_record:
        with atomic_path(sidecar_path(path)) as sidecar:
            sidecar.write_text(text + "\n", encoding="utf-8")
