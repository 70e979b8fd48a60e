"""A batch of posts, and how results join it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from distress.posts.table import CHUNK_CHARACTERS, free_name

# A narrow filter still yields a batch this often, if an empty one, so that progress shows.
_MAX_PIECES_A_BATCH = 100


@dataclass(frozen=True)
class Batch:
    # The input's columns, a row for each post.
    table: pl.DataFrame
    # None for an empty cell and for an unreadable row.
    texts: list[str | None]
    unreadable: list[bool]
    # How much of the input this batch completes, if its size is known.
    share_read: float | None = None

    def marked(self, results: pl.DataFrame) -> pl.DataFrame:
        """The results, with `status` telling an unreadable row from an empty one."""
        if "status" not in results or not any(self.unreadable):
            return results
        return results.with_columns(
            status=pl.when(pl.Series(self.unreadable)).then(pl.lit("unreadable")).otherwise("status")
        )

    def with_results(self, results: pl.DataFrame) -> pl.DataFrame:
        """The input's columns, then the results. An input column such as `stress` becomes `input_stress`."""
        inputs = self.table.rename(_renamed(self.table.columns, results.columns))
        return pl.DataFrame([*inputs, *self.marked(results)])


def evened(pieces: Iterable[Batch], rows: int) -> Iterator[Batch]:
    """Join small batches and cut large ones: scoring is fastest on full batches."""
    parts: list[Batch] = []
    count = characters = 0
    for piece in pieces:
        start = 0
        for end, text in enumerate(piece.texts, 1):
            count += 1
            characters += len(text or "")
            if count == rows or characters > CHUNK_CHARACTERS:
                yield _joined([*parts, _slice(piece, start, end)])
                parts, start, count, characters = [], end, 0, 0
        parts.append(_slice(piece, start, len(piece.texts)))
        if len(parts) == _MAX_PIECES_A_BATCH:
            yield _joined(parts)
            parts, count, characters = [], 0, 0
    if count:
        yield _joined(parts)


def _slice(batch: Batch, start: int, end: int) -> Batch:
    table = batch.table.slice(start, end - start)
    return Batch(table, batch.texts[start:end], batch.unreadable[start:end], batch.share_read)


def _joined(parts: list[Batch]) -> Batch:
    return Batch(
        pl.concat([part.table for part in parts]),
        [text for part in parts for text in part.texts],
        [flag for part in parts for flag in part.unreadable],
        parts[-1].share_read,
    )


def _renamed(inputs: list[str], results: Iterable[str]) -> dict[str, str]:
    taken = [*inputs, *results]
    names = {}
    for name in results:
        if name in inputs:
            names[name] = free_name(f"input_{name}", taken)
            taken.append(names[name])
    return names
