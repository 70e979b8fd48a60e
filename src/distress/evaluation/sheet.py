"""The sheet that a person labels: `sample_id`, the post's `id`, `text`, and `<output>_label` columns.

A sample id, such as `s1-3fa94c1e-k5q…`, holds the format's version, a fingerprint of the scores, and the
post's row and sampling weight. So a sheet needs no second file, and can be sorted, shortened or saved in
another format. The weight would give the score away, so it is masked; this is blinding, not encryption.
"""

import re
from base64 import b32decode, b32encode
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from struct import Struct

import numpy as np
import polars as pl
from numpy.typing import NDArray

from distress.posts import InputError, read_table
from distress.posts.labels_classes import class_key
from distress.posts.labels_columns import output_name

ID_COLUMN = "sample_id"
VERSION = 1

_ID = re.compile(r"s(\d+)-([0-9a-f]{8})-([a-z2-7]+)")
_DRAW = Struct("<If")
_CHECK_BYTES = 2


@dataclass(frozen=True)
class Sheet:
    """The rows drawn from the scores, their weights, and each output's labels (NaN where blank)."""

    rows: NDArray[np.intp]
    weights: NDArray[np.float64]
    labels: dict[str, NDArray[np.float64]]


def sample_id(fingerprint: str, row: int, weight: float) -> str:
    """The id of one drawn post. It starts with a letter, so that no spreadsheet takes it for a number."""
    draw = _DRAW.pack(row, weight)
    check = _check(fingerprint, draw)
    return f"s{VERSION}-{fingerprint}-{b32encode(check + _mask(check, draw)).decode().lower()}"


def read_sheet(path: Path, fingerprint: str, outputs: tuple[str, ...]) -> Sheet:
    """Check that a sheet was drawn from these scores, and read its labels."""
    table = read_table(path, expect=[ID_COLUMN])
    try:
        return _parse(table, fingerprint, outputs)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _parse(table: pl.DataFrame, fingerprint: str, outputs: tuple[str, ...]) -> Sheet:
    header = {column.strip().casefold(): column for column in table.columns}
    if ID_COLUMN not in header:
        raise InputError(f"there is no '{ID_COLUMN}' column; use a sheet that `distress sample` drew")
    by_output = {output_name(name): column for name, column in header.items() if output_name(name) != name}
    columns = {output: by_output[output.casefold()] for output in outputs if output.casefold() in by_output}
    if not columns:
        raise InputError(f"there is no '{outputs[0]}_label' column; restore the sheet's header")

    found: dict[tuple[int, float], list[float]] = {}
    for line, (identity, *cells) in enumerate(table.select(header[ID_COLUMN], *columns.values()).rows(), 1):
        labels = [_label(cell, line, column) for cell, column in zip(cells, columns.values(), strict=True)]
        if np.isnan(labels).all() and class_key(identity) is None:
            continue
        draw = _draw(str(identity or ""), fingerprint, line)
        earlier = found.get(draw, labels)
        if (np.abs(np.subtract(earlier, labels)) > 0).any():
            raise InputError(f"row {line} repeats an earlier post with another label; keep one of the two")
        found[draw] = np.fmax(earlier, labels).tolist()
    matrix = np.array(list(found.values()))
    if np.isnan(matrix).all():
        raise InputError(f"no row is labelled; put 1 or 0 in {' and '.join(columns.values())}")
    rows, weights = zip(*found, strict=True)
    return Sheet(np.array(rows), np.array(weights), dict(zip(columns, matrix.T, strict=True)))


def _draw(identity: str, fingerprint: str, line: int) -> tuple[int, float]:
    parts = _ID.fullmatch(identity.strip().lower())
    if parts and int(parts[1]) != VERSION:
        raise InputError(f"it is a sheet of format {parts[1]}, and this version reads {VERSION}; upgrade distress")
    if parts and parts[2] != fingerprint:
        raise InputError(
            "it was drawn from other scores; name the files that it was drawn from, unchanged and in that order"
        )
    if parts and len(parts[3]) == (_CHECK_BYTES + _DRAW.size) * 8 // 5:
        packed = b32decode(parts[3].upper())
        check = packed[:_CHECK_BYTES]
        draw = _mask(check, packed[_CHECK_BYTES:])
        if check == _check(fingerprint, draw):
            row, weight = _DRAW.unpack(draw)
            return row, weight
    raise InputError(f"the {ID_COLUMN} of row {line} was changed ('{identity:.40}'); restore it or delete the row")


def _label(cell: object, line: int, column: str) -> float:
    key = class_key(cell)
    if key is None:
        return np.nan
    if re.fullmatch(r"1|0(\.\d+)?", key):
        return float(key)
    raise InputError(f"row {line} has '{cell!s:.40}' in '{column}'; write 1 or 0 (yes or no), or leave it blank")


def _check(fingerprint: str, draw: bytes) -> bytes:
    return blake2b(fingerprint.encode() + draw, digest_size=_CHECK_BYTES).digest()


def _mask(check: bytes, draw: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(draw, blake2b(check, digest_size=len(draw)).digest(), strict=True))
