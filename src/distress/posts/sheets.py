"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Collection, Iterator
from datetime import date, datetime, time
from itertools import islice
from typing import IO, Any

from distress.posts.errors import InputError
from distress.posts.grids import HEAD_ROWS, Row, grid_table, named_header
from distress.posts.streams import check_expansion
from distress.posts.table import Table


def sheet_table(name: str, file: IO[bytes], hints: Collection[str]) -> Table:
    """Read the first sheet that has a well-known header, or else the first that is not empty."""
    sheets = _open_sheets(name, file)
    lengths = [sheet.max_row for sheet in sheets]
    heads = [[cells for _, cells in islice(_rows(name, sheet), HEAD_ROWS)] for sheet in sheets]
    filled = [index for index, head in enumerate(heads) if head]
    chosen = next(iter([index for index in filled if named_header(heads[index], hints) is not None] or filled), 0)
    reached = 0

    def rows() -> Iterator[Row]:
        nonlocal reached
        for row in _rows(name, sheets[chosen]):
            reached = row[0]
            yield row

    table = grid_table(name, rows(), hints)
    table.share_read = lambda: reached / max(lengths[chosen] or 1, reached)
    if len(filled) > 1:
        table.remarks.append(f"only sheet {sheets[chosen].title!r} of {len(filled)}")
    return table


def _open_sheets(name: str, file: IO[bytes]) -> list[Any]:
    import openpyxl

    try:
        parts = zipfile.ZipFile(file).infolist()
        if not any(part.filename.startswith("xl/") for part in parts):
            raise InputError(f"{name} is a zip archive but no workbook. Unpack it, or save it as xlsx or CSV.")
        check_expansion(name, sum(part.compress_size for part in parts), sum(part.file_size for part in parts))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            return list(openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets every kind of zip and XML error through.
        raise _damaged(name) from error


def _rows(name: str, sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs record too few rows, and openpyxl would stop there.
    width = 0
    try:
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = [unescape(value) if isinstance(value, str) else _as_shown(value) for value in values]
            if "".join(cells).strip():
                width = max(width, len(cells))
                yield number, cells + [""] * (width - len(cells))
    except Exception as error:
        raise _damaged(name) from error


def _as_shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date | time):
        return value.isoformat()
    return "" if value is None else str(value)


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is a damaged or incomplete workbook. Save or download it again.")
