"""From a file's rows to the store's posts: what identifies one, what to show with it, what was said of it."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

import polars as pl

from distress.evaluation.sheet import ID_COLUMN
from distress.model import Model
from distress.posts import InputError
from distress.posts.columns import simplified
from distress.posts.flat import flatten
from distress.posts.labels_classes import class_key
from distress.posts.labels_columns import output_name
from distress.server.review.records import MAX_NOTE_CHARACTERS, Answer, Labels, Outputs

DECISION, NOTE = "decision", "note"

_IDS = ("id", "idstr", "postid", "commentid", "tweetid", "messageid", "url", "permalink", "link")
_AUTHORS = ("author", "user", "username", "authorid", "userid", "name", "authorkey")
_PLACES = ("community", "subreddit", "forum", "channel")
_DATES = ("createdat", "created", "date", "posted", "time", "timestamp")
_DETAIL_CHARACTERS = 200


def outputs_for(columns: Sequence[str], model: Model) -> Outputs:
    """A sheet from `distress sample` asks about its own label columns. Any other file gets the model's."""
    names = tuple(output_name(column) for column in columns if output_name(column) != column.strip())
    if names and _first(columns, [simplified(ID_COLUMN)]):
        return Outputs(names, model.manifest.exclusive and names == model.names)
    return Outputs.of(model)


def answer_columns(columns: Sequence[str], outputs: Outputs) -> list[str]:
    """The labels, decision and note of a sheet or an earlier export, which the page takes over."""
    labels = [_first(columns, [simplified(f"{name}_label")]) for name in outputs.names]
    others = [_first(columns, [name]) for name in (DECISION, NOTE)]
    is_ours = all(labels) and (outputs.blind or all(others))
    return list(filter(None, [*labels, *others])) if is_ours else []


def answers_in(table: pl.DataFrame, outputs: Outputs, first_row: int) -> list[Answer]:
    if not (columns := answer_columns(table.columns, outputs)):
        return [Answer()] * table.height
    answers, count = [], len(outputs.names)
    for row, cells in enumerate(pl.DataFrame([table[name] for name in columns]).iter_rows(), first_row + 1):
        keys = [class_key(cell) for cell in cells[:count]]
        for key, column in zip(keys, columns, strict=False):
            if key not in (None, "0", "1"):
                raise InputError(f"Row {row:,} has neither 1 nor 0 in {column!r}. Mend it, or leave it blank.")
        labels: Labels = [None if key is None else 1 if key == "1" else 0 for key in keys]
        if outputs.exclusive and labels.count(1) == 1:
            labels = [label or 0 for label in labels]
        said = dict(zip(map(simplified, columns[count:]), cells[count:], strict=True))
        note = str(said.get(NOTE) or "")
        if len(note) > MAX_NOTE_CHARACTERS:
            raise InputError(f"Row {row:,} has a note of over {MAX_NOTE_CHARACTERS:,} characters. Shorten it.")
        answers.append(Answer(labels, note=note) if any(keys) else Answer(None, said.get(DECISION) == "skip", note))
    return answers


def details_in(table: pl.DataFrame, outputs: Outputs) -> list[dict[str, str]]:
    """A sheet shows none: a date or a community would sway the label."""
    found = [_first(table.columns, names) for names in (_IDS, _AUTHORS[:-1], _PLACES, _DATES)]
    columns = {} if outputs.blind else {name: _cells(table, name) for name in found if name}
    return [
        {name: cells[row][:_DETAIL_CHARACTERS] for name, cells in columns.items() if cells[row]}
        for row in range(table.height)
    ]


class Keys:
    """Names the posts of one file so that another file names them alike.

    The text alone will not do: when two people write the same words, someone must read both. So the id, or else
    the author, counts too, and so does how often that pair has come before.
    """

    def __init__(self, columns: Sequence[str], outputs: Outputs) -> None:
        self._column = _first(columns, (simplified(ID_COLUMN), *_IDS, *_AUTHORS))
        self._questions = repr((outputs.names, outputs.exclusive, outputs.blind))
        self._seen: Counter[bytes] = Counter()

    def __call__(self, table: pl.DataFrame, texts: Sequence[str]) -> list[bytes]:
        keys = []
        names = _cells(table, self._column) if self._column else [""] * len(texts)
        for name, text in zip(names, texts, strict=True):
            identity = "\0".join([self._questions, name, " ".join(text.split())])
            digest = blake2b(identity.encode(), digest_size=12).digest()
            keys.append(digest + self._seen[digest].to_bytes(4))
            self._seen[digest] += 1
        return keys


def _first(columns: Sequence[str], wanted: Sequence[str]) -> str | None:
    by_name = {simplified(column): column for column in reversed(columns)}
    return next((by_name[name] for name in wanted if name in by_name), None)


def _cells(table: pl.DataFrame, column: str) -> list[str]:
    return flatten(table[column].to_frame()).to_series().cast(pl.String).fill_null("").str.strip_chars().to_list()
