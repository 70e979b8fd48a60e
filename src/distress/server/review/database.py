"""Open the store's SQLite file: private, durable, versioned, and for one server at a time."""

import sqlite3
from pathlib import Path

from distress.posts import InputError

FORMAT_VERSION = 1
_APPLICATION_ID = 0x44535452  # "DSTR"
_SETTINGS = """
    PRAGMA locking_mode = EXCLUSIVE;
    -- A write-ahead log would keep copies of deleted posts.
    PRAGMA journal_mode = TRUNCATE;
    PRAGMA synchronous = FULL;
    PRAGMA secure_delete = ON;
    PRAGMA foreign_keys = ON;
    PRAGMA cache_size = -32000;
    BEGIN EXCLUSIVE;
    COMMIT;
"""


def open_database(path: Path) -> sqlite3.Connection:
    connection = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        connection = sqlite3.connect(path, timeout=0, check_same_thread=False)
        is_new = _check_format(connection)
        path.chmod(0o600)
        connection.executescript(_SETTINGS)
        if is_new:
            schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
            marks = f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION};"
            connection.executescript(f"BEGIN; {schema} {marks} COMMIT;")
    except (OSError, sqlite3.Error, InputError) as error:
        if connection:
            connection.close()
        is_busy = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
        cause = "another `distress serve` is using it" if is_busy else getattr(error, "strerror", error)
        raise InputError(f"Cannot open the store {path}: {cause}. Name another file with --store.") from error
    return connection


def _check_format(connection: sqlite3.Connection) -> bool:
    """Whether the file is still empty. Nothing is changed in one that is not ours."""
    application, version, changes = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "schema_version")
    )
    if changes == 0:
        return True
    if application != _APPLICATION_ID:
        raise InputError("it is some other file")
    if version != FORMAT_VERSION:
        raise InputError(f"it has format {version}, which needs another release of distress")
    return False
