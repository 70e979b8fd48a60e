"""Columns as plain cells, for the formats that have no lists, dates or bytes."""

import msgspec
import polars as pl

_EVIDENCE = ["word", "start", "end", "weight"]


def flatten(frame: pl.DataFrame, *, keep_nested: bool = False) -> pl.DataFrame:
    """Leave only strings, numbers and Booleans. Evidence becomes the words that raise the score."""
    return pl.DataFrame([column if keep_nested and _fits_json(column.dtype) else _flat(column) for column in frame])


def _fits_json(kind: pl.DataType) -> bool:
    return kind.is_nested() and pl.Binary not in pl.datatypes.unpack_dtypes(kind)


def _flat(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if isinstance(kind, pl.BaseExtension):  # such as a UUID, or pandas' period
        return _flat(column.ext.storage())
    if kind.is_numeric() or kind in (pl.String, pl.Boolean):
        return column
    if isinstance(kind, pl.Datetime):
        return column.dt.to_string("%Y-%m-%dT%H:%M:%S%.f" + ("%:z" if kind.time_zone else ""))
    if kind.is_temporal():
        return column.dt.to_string()
    if kind == pl.Binary:
        return column.bin.encode("hex")
    if isinstance(kind, pl.List) and isinstance(kind.inner, pl.Struct) and list(kind.inner.to_schema()) == _EVIDENCE:
        evidence = pl.element().struct
        return column.list.eval(evidence.field("word").filter(evidence.field("weight") > 0)).list.join(", ")
    if kind.is_nested():
        cells = [None if value is None else msgspec.json.encode(value).decode() for value in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    return column.cast(pl.String)
