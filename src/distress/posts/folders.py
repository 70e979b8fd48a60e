"""From the paths that the user names to the files to read."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from distress.posts.errors import InputError
from distress.posts.provenance import SIDECAR_SUFFIX, read_record
from distress.posts.streams import ARCHIVE_SUFFIXES, STDIN, format_suffix

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".json", ".jsonl", ".ndjson")
_X_ARCHIVE_TWEETS = re.compile(r"(deleted-|community-|twitter-circle-)?tweets?(-part\d+)?\.js")
_NOT_POSTS = re.compile(r"(readme|licen[cs]e)\b", re.IGNORECASE)
_HIDDEN = (".", "~$", "__MACOSX")


def list_files(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, each once and in order, and the files in folders that are passed over."""
    files: dict[Path, Path] = {}
    skipped: list[Path] = []
    for path in _with_patterns_expanded(paths):
        found = [path]
        if path != STDIN and path.is_dir():
            contents = {file: _holds_posts(file) for file in _walk(path)}
            found = [file for file, holds_posts in contents.items() if holds_posts]
            skipped += [file for file, holds_posts in contents.items() if not holds_posts]
            if not found:
                raise InputError(f"The folder {path} has no posts. Name a table or an export, or a folder of them.")
        for file in found:
            files.setdefault(file.resolve(), file)
    if not files:
        raise InputError("There is nothing to read. Name a file or a folder of posts.")
    return list(files.values()), skipped


def _with_patterns_expanded(paths: Iterable[Path]) -> Iterator[Path]:
    # A quoted pattern arrives as it was typed.
    for path in paths:
        is_pattern = "*" in path.name and not path.exists()
        yield from (sorted(path.parent.glob(path.name)) if is_pattern else []) or [path]


def _walk(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.")

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        files += [Path(parent, name) for name in names if not name.startswith(_HIDDEN)]
    return sorted(file for file in files if not file.name.endswith(SIDECAR_SUFFIX))


def _holds_posts(file: Path) -> bool:
    if not file.is_file() or file.stat().st_size == 0 or _NOT_POSTS.match(file.name):
        return False
    if file.with_name("outbox.json").exists() and file.with_name("actor.json").exists():
        return file.name == "outbox.json"  # The rest of a Mastodon archive is likes, bookmarks and the profile.
    if _X_ARCHIVE_TWEETS.fullmatch(file.name):
        return True
    is_dump = file.suffix.lower() in ARCHIVE_SUFFIXES and format_suffix(file) not in (".tar", ".js")
    # A file with a record is an earlier run's output, whose posts would count twice.
    return (is_dump or format_suffix(file) in _SUFFIXES) and read_record(file) is None
