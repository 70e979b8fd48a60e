"""A batch with its answers, as a file that `train`, `evaluate` and `trends` read without options."""

from pathlib import Path

import polars as pl

from distress.posts import open_writer
from distress.posts.columns import is_text_name
from distress.posts.table import free_name
from distress.server.review.records import Batch, Post
from distress.server.review.rows import DECISION, NOTE
from distress.server.review.store import Store


def write_export(store: Store, batch: Batch, path: Path) -> None:
    """Every post in the input's order: its columns, the scores, the labels, the decision and the note."""
    with open_writer(path) as writer:
        for table, posts in store.chunks(batch):
            table = _with_plain_text(table, posts, batch.text_columns)
            blank = [None] * len(batch.outputs.names)
            labels = [
                pl.Series(f"{name}_label", [(post.answer.labels or blank)[k] for post in posts], pl.Int8)
                for k, name in enumerate(batch.outputs.names)
            ]
            said = [
                pl.Series(DECISION, [post.decision or None for post in posts], pl.String),
                pl.Series(NOTE, [post.answer.note or None for post in posts], pl.String),
            ]
            # Not `input_stress_label`: beside `input_stress`, that would be read as a label too.
            table = _set_aside(table, [column.name for column in labels], "{}_given")
            writer.write(_set_aside(table, [DECISION, NOTE], "input_{}").hstack([*labels, *said]))


def _with_plain_text(table: pl.DataFrame, posts: list[Post], text_columns: tuple[str, ...]) -> pl.DataFrame:
    """Leave the reader one candidate for the posts. With none named so, the notes would be a second."""
    named = [name for name in table.columns if is_text_name(name)]
    if text_columns[-1] in named:
        return _set_aside(table, [name for name in named if name not in text_columns], "input_{}")
    return _set_aside(table, named, "input_{}").hstack([pl.Series("text", [post.text for post in posts])])


def _set_aside(table: pl.DataFrame, names: list[str], pattern: str) -> pl.DataFrame:
    return table.rename({name: free_name(pattern.format(name), table.columns) for name in names if name in table})
