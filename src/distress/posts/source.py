"""Posts in batches."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import polars as pl

from distress.posts.columns import find_column, find_text_columns
from distress.posts.formats import open_content, records_table
from distress.posts.records import Records
from distress.posts.streams import Input


@dataclass(frozen=True)
class Batch:
    table: pl.DataFrame
    texts: list[str | None]
    unreadable: list[bool]


class PostSource:
    def __init__(self, paths: Sequence[Path], text_column: str | None) -> None:
        self._resources = ExitStack()
        file = Input(paths[0], self._resources)
        table = open_content(file, [text_column] if text_column else [])
        if isinstance(table, Records):
            table = records_table(file, (record for record, _ in table.items))
        first = list(islice(table.chunks, 1))
        self._chunks = chain(first, table.chunks)
        self.schema = table.schema
        head = first[0].frame if first else table.schema.to_frame()
        self.text_columns = (
            (find_column(text_column, head.columns, file.name),)
            if text_column
            else find_text_columns(head, file.name)
        )
        self.descriptions = [f"Reading {file.name}: column {self.text_columns}"]

    def __enter__(self) -> "PostSource":
        return self

    def __exit__(self, *error: object) -> None:
        self._resources.close()

    def __iter__(self) -> Iterator[Batch]:
        with self._resources:
            for frame, faults in self._chunks:
                texts = frame.select(
                    pl.concat_str(self.text_columns, separator="\n\n", ignore_nulls=True)
                ).to_series()
                yield Batch(frame, texts.to_list(), [index in faults for index in range(frame.height)])


def open_posts(
    paths: str | Path | Sequence[str | Path], *, text_column: str | None = None, keep: Sequence[str] = ()
) -> PostSource:
    return PostSource([Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths)), text_column)
