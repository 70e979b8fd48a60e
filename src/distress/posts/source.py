"""Files in, batches of posts out: the one reader behind every command."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import polars as pl

from distress.posts.authors import AuthorKeys
from distress.posts.batch import Batch, evened
from distress.posts.columns import is_text_name, simplified
from distress.posts.errors import InputError
from distress.posts.exports import ExportReader
from distress.posts.files import PostFile, open_file
from distress.posts.filters import FileFilter, Filters
from distress.posts.flat import flatten
from distress.posts.folders import list_files
from distress.posts.platforms.post import Platform, titled
from distress.posts.table import CHUNK_ROWS, Chunk

_FILES_DESCRIBED = 5


class PostSource:
    """The posts of one or more files, to be iterated once. Every batch has the columns of `schema`.

    Each file is checked when the source is made, so that a wrong one stops the run before any work.
    """

    def __init__(
        self,
        paths: str | Path | Sequence[str | Path],
        *,
        text_column: str | None = None,
        keep: Sequence[str] = (),
        filters: Filters | None = None,
        with_text: bool = True,
        batch_rows: int = CHUNK_ROWS,
    ) -> None:
        self.files, self._skipped = list_files(map(Path, [paths] if isinstance(paths, str | Path) else paths))
        self.left_out: Counter[str] = Counter()
        self.first_fault: str | None = None
        self._filters = filters or Filters()
        self._text_column = text_column
        self._batch_rows = batch_rows
        self._with_text = with_text
        text_field = None if text_column == "text" else text_column
        self._exports = ExportReader(
            list(dict.fromkeys(keep)), text_field, self._filters.include_private, self.left_out
        )
        self._resources = ExitStack()
        self._still_open: dict[Path, PostFile] = {}
        self._platforms: dict[Path, Platform] = {}
        self._descriptions: list[tuple[str, str]] = []
        self._text_names: dict[str, None] = {}
        self._sizes = [path.stat().st_size if path.is_file() else None for path in self.files]
        self._bytes_read = 0.0
        try:
            self.schema = self._shared_schema([self._survey(path) for path in self.files])
        except BaseException:
            self.close()
            raise

    @property
    def text_columns(self) -> tuple[str, ...]:
        return tuple(self._text_names)

    @property
    def notes(self) -> list[str]:
        """What is being read, to tell the user before the run."""
        notes = [f"Reading {name}: {description}" for name, description in self._descriptions]
        if len(notes) > _FILES_DESCRIBED:
            counts = Counter(description for _, description in self._descriptions)
            notes = [f"Reading {count:,} of {len(notes):,} files: {how}" for how, count in counts.items()]
        if self._skipped:
            names = ", ".join(path.name for path in self._skipped[:3]) + ", ..." * (len(self._skipped) > 3)
            notes.append(f"Passing over files that are not posts, or are earlier outputs: {names}")
        return notes

    @property
    def settings(self) -> dict[str, object]:
        """The inputs and the options, for the output's record. Folders stay out: they can name the user."""
        return {
            "inputs": [{"name": path.name, "bytes": size} for path, size in zip(self.files, self._sizes, strict=True)],
            "text_columns": self.text_columns,
            "keep": self._exports.keep,
            "with_text": self._with_text,
            "filters": vars(self._filters),
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._resources.close()

    def __iter__(self) -> Iterator[Batch]:
        rows = 0
        with self._resources:
            for path, platform in self._platforms.items():
                self._exports.note_withdrawals(path, platform)
            for batch in evened(self._pieces(), self._batch_rows):
                rows += len(batch.texts)
                yield batch
        if rows == 0:
            raise self._nothing_read()

    def _survey(self, path: Path) -> pl.Schema:
        with ExitStack() as resources:
            file = open_file(path, self._text_column, self._exports, resources)
            FileFilter(self._filters, file.table.schema.names(), file.name)
            # A pipe cannot be opened again, and a folder's files cannot all stay open.
            if len(self.files) == 1 or not path.is_file():
                self._still_open[path] = file
                self._resources.push(resources.pop_all())
        if file.platform:
            self._platforms[path] = file.platform
        self._descriptions.append((file.name, file.description))
        self._text_names |= dict.fromkeys(file.text_columns)
        return file.table.schema

    def _shared_schema(self, schemas: list[pl.Schema]) -> pl.Schema:
        shared = pl.Schema()
        for schema in schemas:
            for name, kind in schema.items():
                if self._with_text or not self._holds_text(name):
                    shared[name] = kind if shared.get(name, kind) == kind else pl.String()
        return shared

    def _holds_text(self, name: str) -> bool:
        return name in self._text_names or is_text_name(name) or simplified(name) == "title"

    def _pieces(self) -> Iterator[Batch]:
        """Each chunk's rows that pass the filters."""
        author_keys = AuthorKeys()
        draw = random.Random(self._filters.seed).random
        for path, size in zip(self.files, self._sizes, strict=True):
            bytes_before = self._bytes_read
            with ExitStack() as resources:
                file = self._still_open.get(path) or open_file(path, self._text_column, self._exports, resources)
                file_filter = FileFilter(self._filters, file.table.schema.names(), file.name)
                for chunk in file.table.chunks:
                    unreadable = self._unreadable(chunk)
                    passing = file_filter.passes(chunk.frame, unreadable, self.left_out)
                    if share := self._filters.sample:
                        # Every row gets a draw, so that the other filters do not change who is in the sample.
                        drawn = pl.Series([draw() < share for _ in range(len(passing))], dtype=pl.Boolean)
                        self.left_out["not in the sample"] += int((passing & ~drawn).sum())
                        passing &= drawn
                    frame = chunk.frame.filter(passing)
                    if file.platform:
                        frame = frame.with_columns(pl.Series("author_key", author_keys(frame["author_key"]), pl.String))
                    self._bytes_read = bytes_before + file.bytes_read()
                    yield self._piece(frame, file.text_columns, unreadable.filter(passing))
            self._bytes_read = bytes_before + (size or 0)

    def _unreadable(self, chunk: Chunk) -> pl.Series:
        self.first_fault = self.first_fault or next(iter(chunk.faults.values()), None)
        return pl.int_range(chunk.frame.height, eager=True).is_in(list(chunk.faults))

    def _piece(self, frame: pl.DataFrame, text_columns: tuple[str, ...], unreadable: pl.Series) -> Batch:
        parts = [frame[name].cast(pl.String).set(unreadable, None).to_list() for name in text_columns]
        texts = list(map(titled, *parts, strict=True)) if len(parts) == 2 else parts[0]
        if not self._with_text and unreadable.any():
            # A row with too many cells has pieces of its text in the columns after it.
            spilled = frame.columns[min(map(frame.columns.index, text_columns)) :]
            frame = frame.with_columns(pl.when(~unreadable).then(frame[name]) for name in spilled)
        if frame.schema != self.schema:
            frame = pl.DataFrame([_conformed(frame, name, kind) for name, kind in self.schema.items()])
        total = 0 if None in self._sizes else sum(filter(None, self._sizes))
        return Batch(frame, texts, unreadable.to_list(), min(self._bytes_read / total, 1) if total else None)

    def _nothing_read(self) -> InputError:
        name = self._descriptions[0][0] if len(self.files) == 1 else "The input"
        counts = +self.left_out
        if counts.keys() <= {"not posts"}:
            return InputError(f"{name} has no posts. Choose a file that holds some.")
        fix = (
            "Add --include-private to read them"
            if counts.keys() <= {"private", "withdrawn", "not posts"}
            else "Widen the filters"
        )
        return InputError(f"No post is left to score. Left out: {describe_counts(counts)}. {fix}.")


open_posts = PostSource


def describe_counts(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common() if count)


def _conformed(frame: pl.DataFrame, name: str, kind: pl.DataType) -> pl.Series:
    if name not in frame:
        return pl.repeat(None, frame.height, dtype=kind, eager=True).alias(name)
    column = frame[name]
    return column if column.dtype == kind else flatten(column.to_frame()).to_series().cast(pl.String)
