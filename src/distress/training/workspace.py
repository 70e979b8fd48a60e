"""A folder that one long run works in, and that no other run can mix its work into."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from distress.posts import InputError, atomic_path

SETTINGS, LOCK = "settings.json", ".lock"


@contextmanager
def workspace(folder: Path, settings: Mapping[str, object], *, restart: bool = False) -> Iterator[None]:
    """Hold a folder that is new, empty, or left by a run. Other settings' work is refused, or dropped on `restart`."""
    record, wanted = folder / SETTINGS, json.loads(json.dumps(settings))
    if folder.exists() and not record.exists() and not is_empty_folder(folder, but=LOCK):
        raise InputError(f"{folder} is in use: it holds other files. Name a new folder with -o.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / LOCK, blocking=False).acquire()
    except Timeout:
        raise InputError(f"Another run is working in {folder}. Wait for it, or name a new folder with -o.") from None
    with held:
        found = json.loads(record.read_text(encoding="utf-8")) if record.exists() else None
        if found != wanted:
            if found and not restart:
                changed = sorted(key for key in found | wanted if found.get(key) != wanted.get(key))
                raise InputError(
                    f"{folder} holds a run that differs in: {', '.join(changed)}. "
                    "Delete it, or name a new folder with -o."
                )
            for stale in [*folder.glob("*.pt"), *folder.glob("*.npy")]:
                stale.unlink()
            with atomic_path(record) as partial:
                partial.write_text(json.dumps(wanted, indent=2) + "\n", encoding="utf-8")
        yield


def is_empty_folder(path: Path, *, but: str = "") -> bool:
    return path.is_dir() and all(entry.name == but for entry in path.iterdir())


def digest(parts: Iterable[object]) -> str:
    """Stands for a data set among the settings."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(ascii(part).encode())
    return hashed.hexdigest()[:16]
