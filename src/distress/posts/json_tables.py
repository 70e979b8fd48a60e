"""JSON records as a table. Any record can add a column or change its type, so they are read twice."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, Any

import msgspec
import polars as pl

from distress.posts.errors import InputError
from distress.posts.grids import MAX_COLUMNS
from distress.posts.records import BadRecord, Record
from distress.posts.table import CHUNK_ROWS, Chunk, Table, chunked

_IN_MEMORY_BYTES = 16 << 20
_MAX_CHUNK_CELLS = 2_000_000
_EXACT_IN_FLOAT = 2**53


def json_table(name: str, records: Iterable[Record | BadRecord], resources: ExitStack) -> Table:
    copy = resources.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES))  # noqa: SIM115
    kinds: dict[str, set[str]] = defaultdict(set)
    for record in records:
        try:
            copy.write(msgspec.json.encode(record.fault if isinstance(record, BadRecord) else record) + b"\n")
        except RecursionError:
            raise InputError(f"{name} has a record that is nested too deeply to be a post.") from None
        if isinstance(record, dict):
            for key, value in record.items():
                kinds[key].add(_kind(value))
        if len(kinds) > MAX_COLUMNS:
            raise InputError(f"{name} has more than {MAX_COLUMNS:,} fields. Save it with one post a record.")
    if not kinds:
        raise InputError(f"{name} holds no JSON objects. Save it as an array of objects, or with one a line.")
    schema = pl.Schema({key: _column_type(seen - {"null"}) for key, seen in kinds.items()})
    size = copy.tell()
    copy.seek(0)
    return Table(schema, _chunks(copy, schema), share_read=lambda: copy.tell() / size)


def as_text(value: object) -> str | None:
    """A JSON value in a text column: a string as it is, anything else as JSON."""
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()


def _kind(value: object) -> str:
    if value is None or value != value:
        return "null"
    if type(value) is int and abs(value) > _EXACT_IN_FLOAT:
        return "id" if abs(value) < 2**63 else "str"
    return type(value).__name__


def _column_type(kinds: set[str]) -> pl.DataType:
    if kinds == {"bool"}:
        return pl.Boolean()
    if kinds and kinds <= {"int", "id"}:
        return pl.Int64()
    return pl.Float64() if kinds and kinds <= {"int", "float"} else pl.String()


def _chunks(copy: IO[bytes], schema: pl.Schema) -> Iterator[Chunk]:
    rows = min(CHUNK_ROWS, _MAX_CHUNK_CELLS // len(schema))
    for lines in chunked(copy, len):
        for start in range(0, len(lines), rows):
            records: list[Any] = [msgspec.json.decode(line) for line in lines[start : start + rows]]
            faults = {index: record for index, record in enumerate(records) if isinstance(record, str)}
            for index in faults:
                records[index] = {}
            columns = {key: [record.get(key) for record in records] for key in schema}
            texts = {key: list(map(as_text, columns[key])) for key in schema if schema[key] == pl.String}
            yield Chunk(pl.DataFrame(columns | texts, schema, strict=False), faults)
