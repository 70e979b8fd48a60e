"""Replace authors by keyed hashes. Without the key, nobody can test a name against them."""

import hashlib
import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from distress.posts.errors import InputError

KEY_FILE_VARIABLE = "DISTRESS_KEY_FILE"
_KEY_BYTES = 32


class AuthorKeys:
    def __init__(self) -> None:
        self._key = b""

    def __call__(self, authors: Iterable[str | None]) -> list[str | None]:
        return [None if author is None else self._hash(author) for author in authors]

    def _hash(self, author: str) -> str:
        self._key = self._key or _load_key(key_path())
        return hashlib.blake2b(author.encode(), key=self._key, digest_size=12).hexdigest()


def key_path() -> Path:
    from platformdirs import user_config_path

    return Path(os.environ.get(KEY_FILE_VARIABLE) or user_config_path("distress", False) / "author.key")


def _load_key(path: Path) -> bytes:
    try:
        if not path.exists():
            _create_key(path)
        key = path.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot use the author key {path}: {error.strerror}. Set {KEY_FILE_VARIABLE} to a file that you can write."
        ) from error
    if len(key) != _KEY_BYTES:
        raise InputError(f"The author key {path} is damaged. Restore it, or delete it to get new author keys.")
    return key


def _create_key(path: Path) -> None:
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    # Two first runs must end up with the same key.
    with FileLock(f"{path}.lock"):
        if not path.exists():
            draft = Path(f"{path}.partial")
            draft.touch(mode=0o600)
            draft.write_bytes(secrets.token_bytes(_KEY_BYTES))
            draft.replace(path)
