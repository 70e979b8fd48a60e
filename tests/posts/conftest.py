import json

import polars as pl
import pytest

from distress.posts import open_posts


@pytest.fixture
def save(tmp_path):
    """Write bytes, text, or a list of records as JSON lines."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def read():
    """Everything that a source gives, as one table with the extra columns `read` and `unreadable`."""

    def read_all(paths, **options):
        return pl.concat(
            batch.table.with_columns(
                read=pl.Series(batch.texts, dtype=pl.String), unreadable=pl.Series(batch.unreadable)
            )
            for batch in open_posts(paths, **options)
        )

    return read_all


@pytest.fixture(autouse=True)
def _own_author_key(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DISTRESS_KEY_FILE", str(tmp_path_factory.getbasetemp() / "author.key"))
