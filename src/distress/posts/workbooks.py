"""Write xlsx, where text stays text and nothing is cut to fit."""

import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import polars as pl

from distress.posts.atomic import hidden_beside
from distress.posts.errors import InputError
from distress.posts.flat import flatten

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15
_WIDEST_COLUMN = 80


class XlsxWriter:
    def __init__(self, stream: IO[bytes], resources: ExitStack, path: Path) -> None:
        import xlsxwriter

        self._path = path
        # Rows wait here. If the run is killed, the next one removes them.
        scratch = hidden_beside(path, "sheets")
        scratch.mkdir(mode=0o700, exist_ok=True)
        resources.callback(shutil.rmtree, scratch, ignore_errors=True)
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        self._book = xlsxwriter.Workbook(stream, options)
        self._sheet = self._book.add_worksheet()
        resources.callback(self._sheet.row_data_fh.close)
        self._columns: list[str] = []
        self._rows = 0

    def write(self, frame: pl.DataFrame) -> None:
        frame = flatten(frame)
        if max(self._rows, 1) + frame.height > MAX_ROWS or frame.width > MAX_COLUMNS:
            raise self._too_large(f"at most {MAX_ROWS - 1:,} rows and {MAX_COLUMNS:,} columns")
        if self._rows == 0:
            self._write_header(frame)
        # Through text, so that 0.1 in single precision is not shown as 0.100000001490116.
        frame = frame.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))
        for row in frame.iter_rows():
            for column, value in enumerate(row):
                if value is not None and value == value:
                    self._write_cell(column, value)
            self._rows += 1

    def finish(self, record: str | None) -> bool:
        from xlsxwriter.exceptions import FileCreateError

        if self._columns:
            self._sheet.autofilter(0, 0, self._rows - 1, len(self._columns) - 1)
        fits = record is not None and len(record) <= MAX_CELL_CHARACTERS
        if fits:
            self._book.set_properties({"comments": record})
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        return fits

    def _write_header(self, frame: pl.DataFrame) -> None:
        self._columns = frame.columns
        bold = self._book.add_format({"bold": True})
        for position, column in enumerate(frame.head(100)):
            longest = max(column.cast(pl.String).str.len_chars().drop_nulls(), default=0)
            self._sheet.set_column(position, position, min(max(longest, len(column.name)) + 3, _WIDEST_COLUMN))
            self._write_text(position, column.name, bold)
        self._sheet.freeze_panes(1, 0)
        self._rows = 1

    def _write_cell(self, column: int, value: str | float) -> None:
        if isinstance(value, bool):
            self._sheet.write_boolean(self._rows, column, value)
        elif isinstance(value, int | float) and abs(value) < _EXACT_BELOW:
            self._sheet.write_number(self._rows, column, value)
        else:  # Excel keeps 15 digits of a number, and ids have 19.
            self._write_text(column, str(value))

    def _write_text(self, column: int, text: str, *style: object) -> None:
        # Excel counts an emoji as two characters.
        if len(text) > MAX_CELL_CHARACTERS // 2 and len(text.encode("utf-16-le")) > 2 * MAX_CELL_CHARACTERS:
            raise self._too_large(
                f"{MAX_CELL_CHARACTERS:,} characters a cell, and row {self._rows:,} has more "
                f"in {self._columns[column][:40]!r}"
            )
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would copy this into the sheet as markup.
            self._sheet.write_rich_string(self._rows, column, text[0], text[1], text[2:], *style)
        else:
            self._sheet.write_string(self._rows, column, text, *style)

    def _too_large(self, limit: str) -> InputError:
        return InputError(f"Cannot write {self._path}: xlsx holds {limit}. Write .csv or .parquet instead.")
