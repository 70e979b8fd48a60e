"""From a file or standard input to unpacked bytes, and on to lines of text."""

import bz2
import codecs
import gzip
import io
import lzma
import signal
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from distress.posts.errors import InputError

STDIN = Path("-")
ARCHIVE_SUFFIXES = (".gz", ".zst", ".bz2", ".xz")
MAX_RECORD_CHARACTERS = 16_000_000
# Dumps unpack to 10 to 30 times their size.
MAX_EXPANSION = 200
_ALWAYS_ALLOWED_BYTES = 128 << 20
_BLOCK_BYTES = 1 << 18
_ASCII = bytes(range(128))
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_REDDIT_WINDOW = {zstd.DecompressionParameter.window_log_max: 31}
_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": partial(zstd.open, options=_REDDIT_WINDOW),
    b"\x50\x2a\x4d\x18": partial(zstd.open, options=_REDDIT_WINDOW),  # as pzstd starts a file
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class _Counted(io.RawIOBase):
    """Counts the bytes read, which a pipe cannot tell."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        self.count += len(data)
        return len(data)


class Input:
    """One file, opened once, so that a pipe serves as well. `resources` closes it."""

    def __init__(self, path: Path, resources: ExitStack) -> None:
        _let_ctrl_c_through()
        self.name = "standard input" if path == STDIN else str(path)
        self.suffix = format_suffix(path)
        self._resources = resources
        self._file = sys.stdin.buffer if path == STDIN else resources.enter_context(_open(path))
        self._counted = _Counted(self._file)
        packed = io.BufferedReader(self._counted)
        start = packed.peek()
        unpack = next((opener for magic, opener in _UNPACKERS.items() if start.startswith(magic)), None)
        self._is_plain_file = unpack is None and path != STDIN and path.is_file()
        self._unpacked = resources.enter_context(unpack(packed)) if unpack else packed
        self._unpacked_bytes = 0
        self.head = self._read_block()

    @property
    def bytes_read(self) -> int:
        return self._counted.count

    def seekable(self) -> IO[bytes]:
        """The whole content as a real file, for the formats that keep their index at the end."""
        if self._is_plain_file:
            self._file.seek(0)
            return self._file
        copy = self._resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        copy.writelines(self._blocks())
        copy.seek(0)
        return copy

    def text(self) -> Iterator[str]:
        """The content in blocks of text. ASCII reads the same in each encoding, so it decides nothing."""
        decoder = None
        for block in self._blocks():
            if decoder is None and block.isascii():
                yield block.decode("ascii")
                continue
            decoder = decoder or codecs.getincrementaldecoder(_encoding(block))("replace")
            yield decoder.decode(block)
        if decoder:
            yield decoder.decode(b"", final=True)

    def _blocks(self) -> Iterator[bytes]:
        return chain([self.head], iter(self._read_block, b""))

    def _read_block(self) -> bytes:
        try:
            block: bytes = self._unpacked.read(_BLOCK_BYTES)
        except EOFError:
            raise InputError(f"{self.name} is cut short: the archive has no end. Download it again.") from None
        except (OSError, zlib.error, zstd.ZstdError, lzma.LZMAError) as error:
            raise InputError(f"{self.name} is damaged ({error}). Download or copy it again.") from error
        self._unpacked_bytes += len(block)
        check_expansion(self.name, self.bytes_read, self._unpacked_bytes)
        return block


def format_suffix(path: Path) -> str:
    """`.csv` for both `posts.CSV` and `posts.csv.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in ARCHIVE_SUFFIXES else path).suffix.lower()


def check_expansion(name: str, packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > _ALWAYS_ALLOWED_BYTES + MAX_EXPANSION * packed_bytes:
        raise InputError(
            f"{name} unpacks to more than {MAX_EXPANSION} times its size, which real posts do not. "
            "If you trust it, unpack it first."
        )


def check_record_size(name: str, characters: int) -> None:
    if characters > MAX_RECORD_CHARACTERS:
        raise InputError(
            f"{name} has a line or record of more than {MAX_RECORD_CHARACTERS:,} characters. "
            "Save it with one post a line."
        )


def split_lines(name: str, blocks: Iterable[str]) -> Iterator[str]:
    """Lines with their ends as written. Only CR and LF end a line: posts hold U+2028 and form feeds."""
    unfinished: list[str] = []
    for block in blocks:
        unfinished.append(block)
        check_record_size(name, sum(map(len, unfinished)))
        if "\n" in block or "\r" in block:
            *lines, last = io.StringIO("".join(unfinished), newline="")
            unfinished = [last]
            yield from lines
    yield from io.StringIO("".join(unfinished), newline="")


def _let_ctrl_c_through() -> None:
    """Polars' signal handler makes Ctrl-C wait until a blocked read, or a wait for a thread, returns."""
    if sys.platform != "win32":
        signal.siginterrupt(signal.SIGINT, True)


def _open(path: Path) -> IO[bytes]:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name one file.")
    try:
        return path.open("rb")
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the name and its permissions.") from error


def _encoding(block: bytes) -> str:
    import chardet

    # Judged on the first characters past ASCII, so that one damaged byte further on garbles nothing else.
    sample = block[: len(block) - len(block.lstrip(_ASCII)) + 64]
    found = chardet.detect(sample, include_encodings=_ENCODINGS, max_bytes=len(sample))["encoding"]
    return "utf-8" if found is None else str(found)
