"""The columns that `distress score` wrote, read back from any format."""

from collections.abc import Sequence

import polars as pl

from distress.posts import InputError
from distress.posts.columns import simplified
from distress.posts.labels_classes import class_key


def outputs_in(columns: Sequence[str]) -> dict[str, str]:
    """The columns that have a `_flag` column beside them, each with that column."""
    plain = {simplified(name): name for name in columns}
    return {name: plain[flag] for name in columns if (flag := f"{simplified(name)}flag") in plain}


def scores_in(column: pl.Series) -> pl.Series:
    """Probabilities, null where a cell is blank. A spreadsheet may have given them decimal commas."""
    if column.dtype.is_numeric():
        scores = column.cast(pl.Float64).fill_nan(None)
    else:
        cells = column.cast(pl.String)
        scores = cells.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        scores = scores.fill_nan(None)
        for cell in cells.filter(scores.is_null()).drop_nulls().unique(maintain_order=True):
            if class_key(cell) is not None:
                raise InputError(f"'{column.name}' holds '{cell:.40}', which is not a probability")
    for value in scores.filter(~scores.is_between(0, 1)).head(1):
        raise InputError(f"'{column.name}' holds {value:g}, but a probability is between 0 and 1")
    return scores


def flags_in(column: pl.Series) -> pl.Series:
    """Flags, null where a cell is blank."""
    if column.dtype == pl.Boolean:
        return column
    cells = column.cast(pl.String)
    keys = {cell: class_key(cell) for cell in cells.unique().drop_nulls()}
    for cell in (cell for cell, key in keys.items() if key not in ("0", "1", None)):
        raise InputError(f"'{column.name}' holds '{cell:.40}', but a flag is true or false")
    return cells.is_in([cell for cell, key in keys.items() if key == "1"])
