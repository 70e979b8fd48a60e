"""The results so far, kept beside the output until it is whole.

A checkpoint holds results, never posts: a resumed run reads the input again, which is cheap, and writes the
whole output anew. Results are filed under a hash of their texts, so they cannot reach other posts.
"""

import hashlib
import io
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
import polars as pl

from distress.posts.atomic import cannot_write, hidden_beside

FORMAT_VERSION = 1


class Checkpoint:
    def __init__(self, output: Path, settings: str) -> None:
        self._output = output
        self._path = hidden_beside(output, "checkpoint")
        settings = f"{FORMAT_VERSION} {settings}"
        with self._reporting_errors():
            self._database = sqlite3.connect(self._path)
            earlier = self._earlier_settings()
            # Whether an unfinished run had other inputs, options or another model.
            self.was_stale = earlier not in (None, settings)
            self.has_results = earlier == settings
            if not self.has_results:
                self.remove()
                self._database = sqlite3.connect(self._path)
                with self._database as database:
                    database.execute("CREATE TABLE results (texts BLOB PRIMARY KEY, frame BLOB)")
                    database.execute("CREATE TABLE settings AS SELECT ? AS text", [settings])
        self._is_resumed = self.has_results

    def get(self, texts: Sequence[str | None]) -> pl.DataFrame | None:
        """What an earlier run worked out for exactly these texts."""
        if not self._is_resumed:
            return None
        with self._reporting_errors():
            row = self._database.execute("SELECT frame FROM results WHERE texts = ?", [_digest(texts)]).fetchone()
        return pl.read_ipc(io.BytesIO(row[0])) if row else None

    def put(self, texts: Sequence[str | None], results: pl.DataFrame) -> None:
        frame = results.write_ipc(None, compression="zstd").getvalue()
        with self._reporting_errors(), self._database as database:
            database.execute("INSERT OR IGNORE INTO results VALUES (?, ?)", [_digest(texts), frame])
        self.has_results = True

    def close(self) -> None:
        self._database.close()
        if not self.has_results:
            self.remove()

    def remove(self) -> None:
        self._database.close()
        self._path.unlink(missing_ok=True)

    def _earlier_settings(self) -> str | None:
        try:
            if self._database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                return None
            row = self._database.execute("SELECT text FROM settings, results LIMIT 1").fetchone()
        except sqlite3.DatabaseError:  # There is no checkpoint yet, or a damaged one.
            return None
        return row[0] if row else None

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise cannot_write(self._output, error) from error


def _digest(texts: Sequence[str | None]) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(texts)).digest()
