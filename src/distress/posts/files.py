"""One file of posts, be it a table or an export."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import polars as pl

from distress.posts.columns import find_column, find_text_columns, is_text_name
from distress.posts.errors import InputError
from distress.posts.exports import ExportReader
from distress.posts.formats import open_content
from distress.posts.json_tables import json_table
from distress.posts.platforms import recognise
from distress.posts.platforms.post import Platform
from distress.posts.platforms.x import X_ARCHIVE
from distress.posts.records import Records
from distress.posts.streams import Input
from distress.posts.table import Table


@dataclass(frozen=True)
class PostFile:
    name: str
    table: Table
    # The post's column, or its title's and its body's.
    text_columns: tuple[str, ...]
    platform: Platform | None
    bytes_read: Callable[[], float]

    @property
    def description(self) -> str:
        columns = f"column{'s' * (len(self.text_columns) - 1)} {' and '.join(map(repr, self.text_columns))}"
        return "; ".join([f"{self.platform.name} export" if self.platform else columns, *self.table.remarks])


def open_file(path: Path, text_column: str | None, exports: ExportReader, resources: ExitStack) -> PostFile:
    file = Input(path, resources)
    table = open_content(file, [*exports.keep, *filter(None, [text_column])])
    if isinstance(table, Records):
        platform = recognise(table.head())
        if table.variable and platform is None:
            if table.head():
                raise InputError(f"{file.name} is a part of an X archive without tweets. Name tweets.js.")
            platform = X_ARCHIVE
        if platform is None:
            table.unwrap()
            platform = recognise(table.head())
        if platform:
            return PostFile(
                file.name, exports.table(path, table, platform), ("text",), platform, lambda: file.bytes_read
            )
        table = json_table(file.name, table, resources)
    first = list(islice(table.chunks, 1))
    table.chunks = chain(first, table.chunks)
    text_columns = _text_columns(first[0].frame if first else table.schema.to_frame(), text_column, file.name)
    for name in exports.keep:
        find_column(name, table.schema.names(), file.name)
    size = path.stat().st_size if path.is_file() else 0

    def bytes_read() -> float:
        return table.share_read() * size if table.share_read else file.bytes_read

    return PostFile(file.name, table, text_columns, None, bytes_read)


def _text_columns(head: pl.DataFrame, wanted: str | None, source: str) -> tuple[str, ...]:
    if not wanted and head.is_empty() and not any(map(is_text_name, head.columns)):
        raise InputError(f"{source} has a header but no posts. Choose a file that holds some.")
    names = (find_column(wanted, head.columns, source),) if wanted else find_text_columns(head, source)
    for name in names:
        if head.schema[name].is_nested() or head.schema[name] == pl.Binary:
            raise InputError(f"{source}: the column {name!r} holds no text. Name another with --text-column.")
    return names
