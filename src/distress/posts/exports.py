"""A platform's export as a table with the same few columns, whatever the platform."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from distress.posts.dates import UTC_TIME, known_dates
from distress.posts.errors import InputError
from distress.posts.formats import open_content
from distress.posts.json_tables import as_text
from distress.posts.platforms.post import Platform, Post, field_at
from distress.posts.platforms.x import X_ARCHIVE
from distress.posts.records import BadRecord, Record, Records
from distress.posts.streams import Input
from distress.posts.table import Chunk, Table, chunked, free_name

# `author_key` holds the author's id until the rows that pass the filters are hashed.
COLUMNS = ("id", "created_at", "community", "kind", "text", "author_key")
_MISSHAPEN = (AttributeError, LookupError, TypeError, RecursionError)
# What an X archive calls its files of tweets that the public cannot see.
_HIDDEN_IN_ARCHIVE = {"deleted_tweet": "withdrawn", "deleted_tweets": "withdrawn", "twitter_circle_tweet": "private"}


@dataclass
class ExportReader:
    """Reads the exports of one run, and counts what it leaves out."""

    keep: Sequence[str]
    text_field: str | None
    include_private: bool
    left_out: Counter[str]
    withdrawn: set[tuple[str, str]] = field(default_factory=set)

    def table(self, path: Path, records: Records, platform: Platform) -> Table:
        remarks = [*self._check_fields(records, platform)]
        if platform.fields:
            named = [name.partition(".")[0] for name in (*self.keep, self.text_field or "")]
            records.skip_fields_except([*platform.fields, *filter(None, named)])
        if platform.withdrawal and not self.include_private and not path.is_file():
            remarks.append("a pipe, so deletion notices are not applied")
        schema = pl.Schema(dict.fromkeys(COLUMNS, pl.String))
        schema["created_at"] = UTC_TIME
        for name in self.keep:
            schema[free_name(name, schema)] = pl.String()
        posts = self._posts(path, records, platform)
        chunks = chunked(posts, lambda post: len(post.text) if isinstance(post, Post) else 0)
        return Table(schema, (self._chunk(chunk, schema, platform) for chunk in chunks), remarks=remarks)

    def note_withdrawals(self, path: Path, platform: Platform) -> None:
        """A stream's deletion notice comes after the post, so the file is searched for them first."""
        if platform.withdrawal is None or self.include_private or not path.is_file():
            return
        with ExitStack() as resources:
            records = open_content(Input(path, resources))
            assert isinstance(records, Records)
            records.required_text = '"delete"'
            for record in records:
                with suppress(*_MISSHAPEN):
                    if isinstance(record, dict) and (post := platform.withdrawal(record)):
                        self.withdrawn.add(post)

    def _posts(self, path: Path, records: Records, platform: Platform) -> Iterator[Post | BadRecord]:
        hidden_file = _HIDDEN_IN_ARCHIVE.get(records.variable)
        # An archive's tweets do not name their author, but they have only one.
        owner = str(path.resolve().parent) if platform is X_ARCHIVE else None
        for record in records:
            posts = self._read(record, platform, records.name)
            if isinstance(posts, BadRecord):
                yield posts
                continue
            if not posts:
                self.left_out["not posts"] += 1
            for post in posts:
                hidden = post.hidden or hidden_file
                if self.withdrawn and (str(post.author_id), str(post.id)) in self.withdrawn:
                    hidden = "withdrawn"
                if hidden and not self.include_private:
                    self.left_out[hidden] += 1
                    continue
                post.author_id = post.author_id or owner
                # Only what was asked for stays in memory: a tweet's record is 50 times its text.
                post.fields = {name: as_text(_kept(post, name)) for name in self.keep}
                yield post

    def _read(self, record: Record | BadRecord, platform: Platform, source: str) -> Sequence[Post] | BadRecord:
        if isinstance(record, BadRecord):
            return record
        with suppress(*_MISSHAPEN):
            posts = platform.read(record)
            for post in posts:
                if self.text_field:
                    post.text = as_text(_kept(post, self.text_field)) or ""
                if not isinstance(post.text, str):
                    raise TypeError("text")
            return posts
        return BadRecord(f"{source}: a record without the fields of a post on {platform.name}")

    def _check_fields(self, records: Records, platform: Platform) -> Iterable[str]:
        readings = (self._read(record, platform, records.name) for record in records.head())
        posts = [post for posts in readings if not isinstance(posts, BadRecord) for post in posts]
        for name in filter(None, (*self.keep, self.text_field)):
            if name == "author" or not posts or any(_has(post.fields, name) for post in posts):
                continue
            if records.is_all_in_head or name == self.text_field:
                raise InputError(
                    f"{records.name} has no field {name!r}. "
                    "Check its spelling. A nested field is written like user.lang."
                )
            yield f"its first posts have no field {name!r}"

    def _chunk(self, rows: list[Post | BadRecord], schema: pl.Schema, platform: Platform) -> Chunk:
        faults = {index: row.fault for index, row in enumerate(rows) if isinstance(row, BadRecord)}
        cells = [
            (None,) * len(schema)
            if isinstance(row, BadRecord)
            else (
                as_text(row.id),
                as_text(row.created_at),
                as_text(row.community),
                row.kind,
                row.text,
                f"{platform.site}:{row.author_id}" if row.author_id else None,
                *row.fields.values(),
            )
            for row in rows
        ]
        columns = zip(schema, zip(*cells, strict=True), strict=True)
        frame = pl.DataFrame([pl.Series(name, column, pl.String) for name, column in columns])
        return Chunk(frame.with_columns(known_dates(frame["created_at"])), faults)


def _kept(post: Post, name: str) -> object:
    return post.author_name if name == "author" else field_at(post.fields, *name.split("."))


def _has(fields: Record, name: str) -> bool:
    *parents, last = name.split(".")
    parent = field_at(fields, *parents)
    return isinstance(parent, dict) and last in parent
