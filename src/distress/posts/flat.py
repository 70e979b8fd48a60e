"""Columns as plain cells, for the formats that have no lists, dates or bytes."""

import msgspec
import polars as pl


def flatten(frame: pl.DataFrame, *, keep_nested: bool = False) -> pl.DataFrame:
    """Leave only strings, numbers and Booleans. A list of evidence becomes its words."""
    return pl.DataFrame(
        [column if keep_nested and column.dtype.is_nested() else _flat(column) for column in frame]
    )


def _flat(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind.is_numeric() or kind in (pl.String, pl.Boolean):
        return column
    if isinstance(kind, pl.Datetime):
        return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
    if kind.is_temporal():
        return column.dt.to_string()
    if kind == pl.Binary:
        return column.bin.encode("hex")
    if isinstance(kind, pl.List) and isinstance(kind.inner, pl.Struct) and "word" in kind.inner.to_schema():
        return column.list.eval(pl.element().struct.field("word")).list.join(", ")
    if kind.is_nested():
        cells = [None if value is None else msgspec.json.encode(value).decode() for value in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    return column.cast(pl.String)
