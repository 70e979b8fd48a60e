"""Tell a file's format from its content, and read it as a table."""

import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import polars as pl

from distress.posts.delimited import delimited_table
from distress.posts.errors import InputError
from distress.posts.json_tables import json_table
from distress.posts.parquet import parquet_table
from distress.posts.records import Records, is_json
from distress.posts.sheets import sheet_table
from distress.posts.streams import Input
from distress.posts.table import Table

_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_OTHER_DOCUMENT = re.compile(r"\s*(%PDF-|\{\\rtf|<\?xml|<!doctype html|<html|<svg)", re.IGNORECASE)
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_GIT_LFS_POINTER = "version https://git-lfs."


def open_content(file: Input, hints: Collection[str] = ()) -> Table | Records:
    """JSON comes back as records, which may be a platform's export. `hints` are expected column names."""
    if re.match(rb"PAR1[\x00-\x1f]", file.head):
        return parquet_table(file.name, file.seekable())
    if file.head.startswith(b"PK\x03\x04"):
        return sheet_table(file.name, file.seekable(), hints)
    if file.head.startswith(_OLD_WORKBOOK):
        raise InputError(f"{file.name} is an old or password-protected Office file. Save it as xlsx or CSV.")
    rest = file.text()
    head = "".join(islice(rest, 2))
    _check_is_text(file, head)
    if is_json(file.suffix, head):
        return Records(file.name, head, rest)
    return delimited_table(file.name, file.suffix, head, rest, hints)


def iter_table(path: str | Path, *, expect: Collection[str] = ()) -> Iterator[pl.DataFrame]:
    """Stream any table as at least one frame. CSV and xlsx cells are strings, and empty ones null.

    Names in `expect` help to find the header row.
    """
    with ExitStack() as resources:
        file = Input(Path(path), resources)
        table = open_content(file, expect)
        if isinstance(table, Records):
            table.unwrap()
            table = json_table(file.name, table, resources)
        is_empty = True
        for frame, faults in table.chunks:
            for fault in faults.values():
                raise InputError(f"{fault}. Mend or remove it.")
            is_empty = False
            yield frame
        if is_empty:
            yield table.schema.to_frame()


def read_table(path: str | Path, *, expect: Collection[str] = ()) -> pl.DataFrame:
    """Read a whole table, as `iter_table` streams it."""
    return pl.concat(iter_table(path, expect=expect), rechunk=True)


def _check_is_text(file: Input, head: str) -> None:
    if not head.strip(" ,;\t\r\n"):
        raise InputError(f"{file.name} is empty. Choose a file that holds posts.")
    if file.suffix in (".xlsx", ".parquet") or head.startswith(_GIT_LFS_POINTER):
        raise InputError(f"{file.name} does not hold what its name says. Save or download it again.")
    start = head[:4096]
    is_image = file.head.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"))
    if is_image or _OTHER_DOCUMENT.match(start) or len(_NOT_TEXT.findall(start)) > 4 + len(start) / 25:
        raise InputError(f"{file.name} is not a table or an export. Use CSV, TSV, xlsx, Parquet, JSON or plain text.")
