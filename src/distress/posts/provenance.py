"""Where an output keeps the record of how it was made."""

import json
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

PARQUET_KEY = "distress"
SIDECAR_SUFFIX = ".meta.json"
RECORD_VERSION = 1
_XLSX_COMMENTS = "{http://purl.org/dc/elements/1.1/}description"


def sidecar_path(path: str | Path) -> Path:
    return Path(f"{path}{SIDECAR_SUFFIX}")


def read_record(path: str | Path) -> dict[str, Any] | None:
    """The model, inputs and options that made a file, or None if it does not say."""
    try:
        record = json.loads(_record_text(Path(path)))
    except OSError, ValueError, KeyError, zipfile.BadZipFile, ElementTree.ParseError:
        return None
    return record if isinstance(record, dict) and "distress" in record else None


def _record_text(path: Path) -> str | bytes:
    if path.suffix.lower() == ".parquet":
        import pyarrow.parquet as pq

        text: bytes = (pq.read_metadata(path).metadata or {})[PARQUET_KEY.encode()]
        return text
    if path.suffix.lower() == ".xlsx" and not sidecar_path(path).exists():
        with zipfile.ZipFile(path) as book:
            return ElementTree.fromstring(book.read("docProps/core.xml")).findtext(_XLSX_COMMENTS, "")
    return sidecar_path(path).read_bytes()
