"""What every format's reader gives: named columns, and rows in chunks of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

CHUNK_ROWS = 2_000
CHUNK_CHARACTERS = 2_000_000


class Chunk(NamedTuple):
    frame: pl.DataFrame
    # For each row of the frame that could not be read: where it is in the file, and what is wrong.
    faults: dict[int, str]


@dataclass
class Table:
    schema: pl.Schema
    chunks: Iterator[Chunk]
    # The share of the file read so far, where its bytes do not tell.
    share_read: Callable[[], float] | None = None
    # Anything that the user should know about how the file was read.
    remarks: list[str] = field(default_factory=list)


def chunked[T](rows: Iterable[T], characters: Callable[[T], int]) -> Iterator[list[T]]:
    """Group rows so that neither many short rows nor a few huge ones fill the memory."""
    chunk: list[T] = []
    size = 0
    for row in rows:
        chunk.append(row)
        size += characters(row)
        if len(chunk) == CHUNK_ROWS or size > CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or else the first of `name_2`, `name_3`, ... that is not taken."""
    taken = set(taken)
    candidates = (f"{name}_{number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)
