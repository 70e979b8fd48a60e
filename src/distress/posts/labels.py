"""People's labels, however they are spelled, as a matrix of targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from distress.posts import InputError, find_column, open_posts
from distress.posts.labels_classes import Column, class_key, read_column
from distress.posts.labels_columns import find_label_columns, output_name
from distress.posts.source import describe_counts

Positive = str | Sequence[str] | None


@dataclass(frozen=True)
class Labels:
    """Targets for a model's outputs: float32 [rows, outputs], between 0 and 1, NaN where missing.

    A binary column is one output, named after the column. A column of more classes is one output a class.
    `classes` holds each column's class names, negative first; `values` has the caller's own objects.
    """

    names: tuple[str, ...]
    targets: NDArray[np.float32]
    exclusive: bool
    classes: tuple[tuple[str, ...], ...]
    values: tuple[tuple[object, ...], ...]
    columns: tuple[str, ...]

    @property
    def labelled(self) -> NDArray[np.bool_]:
        """For each row, whether it has any label."""
        return np.asarray(~np.isnan(self.targets).all(axis=1))

    def describe(self) -> str:
        """One line that says how the labels were understood."""
        positives = (self.targets >= 0.5).sum(axis=0)
        if len(self.names) > len(self.columns) or self.names == self.classes[0]:
            counts = ", ".join(f"{name} ({n:,})" for name, n in zip(self.names, positives, strict=True))
            parts = [f"'{self.columns[0]}' has the classes {counts}"]
        else:
            negatives = (self.targets < 0.5).sum(axis=0)
            parts = [
                f"in '{column}' the positive class is {yes} ({n_yes:,}), against {no} ({n_no:,})"
                for column, (no, yes), n_yes, n_no in zip(self.columns, self.classes, positives, negatives, strict=True)
            ]
        if unlabelled := int((~self.labelled).sum()):
            parts.append(f"rows without a label: {unlabelled:,}")
        return f"Labels: {'; '.join(parts)}."


@dataclass(frozen=True)
class LabelledPosts:
    """Every row of a labelled file, in order. A text is None where the row is unreadable."""

    texts: list[str | None]
    labels: Labels
    groups: list[str] | None
    table: pl.DataFrame
    # How the file was read, to tell the user.
    notes: list[str]


def encode_labels(
    columns: Mapping[str, Sequence[object]], *, positive: Positive = None, allow_one_class: bool = False
) -> Labels:
    """Read label columns. `positive` names the positive class, or several to make graded labels binary."""
    if not columns:
        raise InputError("no label column was given")
    wanted = [positive] if isinstance(positive, str) else list(positive or ())
    read = {name: read_column(name, cells, wanted) for name, cells in columns.items()}
    _check_positive(wanted, read)
    for name, column in read.items():
        if len(read) > 1 and column.targets.shape[1] > 1:
            raise InputError(
                f"'{name}' has {len(column.classes)} classes, but each of several label columns must have "
                "two; choose one column with --label-column, or name the positive classes with --positive"
            )
        if not allow_one_class:
            _check_two_classes(name, column)
    first = next(iter(read.values()))
    names = first.classes if first.targets.shape[1] > 1 else tuple(map(output_name, read))
    if len(set(names)) < len(names):
        raise InputError(f"two of the label columns {', '.join(read)} give one output name; rename one")
    return Labels(
        names=names,
        targets=np.hstack([column.targets for column in read.values()]),
        exclusive=first.exclusive,
        classes=tuple(column.classes for column in read.values()),
        values=tuple(column.values for column in read.values()),
        columns=tuple(read),
    )


def labels_in(
    table: pl.DataFrame, *, label_columns: Sequence[str] = (), positive: Positive = None, allow_one_class: bool = False
) -> Labels:
    """The labels of a table, from the columns named or else from those that look like labels."""
    names = [find_column(name, table.columns, "the table") for name in label_columns] or find_label_columns(table)
    columns = {name: table[name].to_list() for name in names}
    return encode_labels(columns, positive=positive, allow_one_class=allow_one_class)


def groups_in(table: pl.DataFrame, column: str) -> list[str]:
    """Each row's group. A row with a blank cell is a group of its own."""
    cells = table[find_column(column, table.columns, "the table")].cast(pl.String).str.strip_chars()
    return [cell or f"\0{row}" for row, cell in enumerate(cells)]


def read_labelled(
    path: str | Path,
    *,
    text_column: str | None = None,
    label_columns: Sequence[str] = (),
    positive: Positive = None,
    group_column: str | None = None,
    allow_one_class: bool = False,
) -> LabelledPosts:
    """Read a whole file of posts with their labels."""
    with open_posts(path, text_column=text_column, keep=label_columns) as source:
        batches = list(source)
    notes = source.notes
    if +source.left_out:
        notes.append(f"Left out: {describe_counts(source.left_out)}.")
    table = pl.concat([batch.table for batch in batches])
    unreadable = pl.Series([flag for batch in batches for flag in batch.unreadable])
    if unreadable.any():
        # Their cells have slipped, so a piece of a post would pass for a class.
        table = table.select(pl.when(~unreadable).then(pl.all()))
        notes.append(f"Unreadable rows have no label: {unreadable.sum():,}. The first: {source.first_fault}.")
    try:
        labels = labels_in(table, label_columns=label_columns, positive=positive, allow_one_class=allow_one_class)
        groups = groups_in(table, group_column) if group_column else None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return LabelledPosts([text for batch in batches for text in batch.texts], labels, groups, table, notes)


def _check_positive(wanted: Sequence[str], read: Mapping[str, Column]) -> None:
    seen = {key for column in read.values() for key in column.keys}
    for name in wanted:
        if class_key(name) not in seen:
            found = "; ".join(f"'{label}' has {', '.join(column.found)}" for label, column in read.items())
            raise InputError(f"the positive class '{name}' is not among the labels: {found}")


def _check_two_classes(name: str, column: Column) -> None:
    known = column.targets[~np.isnan(column.targets).all(axis=1)] >= 0.5
    if (known == known[0]).all():
        raise InputError(f"every label in '{name}' is of one class; rows of at least two classes are needed")
