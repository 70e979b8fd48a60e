"""One file of posts, be it a table or an export."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import polars as pl

from distress.posts.columns import find_column, find_text_columns
from distress.posts.errors import InputError
from distress.posts.exports import ExportReader
from distress.posts.formats import open_content
from distress.posts.json_tables import json_table
from distress.posts.platforms import recognise
from distress.posts.platforms.post import Platform
from distress.posts.records import Records
from distress.posts.streams import Input
from distress.posts.table import Table


@dataclass(frozen=True)
class PostFile:
    name: str
    table: Table
    # The post's column, or its title's and its body's.
    text_columns: tuple[str, ...]
    platform: Platform | None = None
    bytes_read: Callable[[], float] = float

    @property
    def description(self) -> str:
        columns = f"column{'s' * (len(self.text_columns) - 1)} {' and '.join(map(repr, self.text_columns))}"
        return "; ".join([f"{self.platform.name} export" if self.platform else columns, *self.table.remarks])


def open_file(path: Path, text_column: str | None, exports: ExportReader, resources: ExitStack) -> PostFile:
    file = Input(path, resources)
    table = open_content(file, [*exports.keep, *filter(None, [text_column])])
    if isinstance(table, Records):
        platform = recognise(table.head())
        if platform is None:
            table.unwrap()
            platform = recognise(table.head())
        if platform:
            return PostFile(
                file.name, exports.table(path, table, platform), ("text",), platform, lambda: file.bytes_read
            )
        if table.variable:
            raise InputError(
                f"{file.name} is a part of an X archive without tweets. Name tweets.js, or the folder."
            )
        table = json_table(file.name, table, resources)
    first = list(islice(table.chunks, 1))
    table.chunks = chain(first, table.chunks)
    head = first[0].frame if first else table.schema.to_frame()
    if head.is_empty() and head.width != 1 and not text_column:
        text_columns: tuple[str, ...] = tuple(
            head.columns[:1]
        )  # With no rows, there is nothing to choose by.
    elif text_column:
        text_columns = (find_column(text_column, head.columns, file.name),)
    else:
        text_columns = find_text_columns(head, file.name)
    for name in exports.keep:
        find_column(name, head.columns, file.name)
    for name in text_columns:
        if head.schema[name].is_nested() or head.schema[name] == pl.Binary:
            raise InputError(
                f"{file.name}: the column {name!r} does not hold text. Name another with --text-column."
            )
    size = path.stat().st_size if path.is_file() else 0
    share_read = table.share_read
    return PostFile(
        file.name, table, text_columns, None, lambda: share_read() * size if share_read else file.bytes_read
    )
