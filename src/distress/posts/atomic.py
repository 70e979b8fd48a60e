"""Output files that appear whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from distress.posts.errors import InputError


def check_output(path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse an output that cannot be a file, or that would replace one of the inputs."""
    path = Path(path)
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist. Create it first.")
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    if any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input, and would be overwritten. Choose another output name.")


def hidden_beside(path: str | Path, purpose: str) -> Path:
    """Name a working file in the output's own folder, where renaming it is atomic."""
    target = Path(path).resolve()
    return target.with_name(f".{target.name}.{purpose}")


def cannot_write(path: str | Path, cause: Exception) -> InputError:
    reason = getattr(cause, "strerror", None) or cause
    return InputError(f"Cannot write {path}: {reason}. Choose a folder that is writable and has free space.")


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Give a path to write to, which replaces `path` if the block ends well. One run at a time gets it."""
    check_output(path)
    target = Path(path).resolve()
    # A fixed name, so that the next run clears up after a killed one; with the suffix, which libraries read.
    draft = hidden_beside(target, f"partial{target.suffix}")
    with _only_run_writing(path):
        try:
            draft.unlink(missing_ok=True)
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            _replace(draft, target)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise cannot_write(path, error) from error
        finally:
            draft.unlink(missing_ok=True)


def _replace(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except PermissionError as error:
        raise InputError(f"Cannot replace {target}. If a program has it open, close it there.") from error


@contextmanager
def _only_run_writing(path: str | Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock_path = hidden_beside(path, "lock")
    lock = FileLock(lock_path, blocking=False, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing {path}. Wait for it, or choose another output.") from None
    except OSError as error:
        raise cannot_write(path, error) from error
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes the file on release instead.
            lock_path.unlink()
        lock.release()
