"""Batches bounded by their items' total length, so that long posts need no more memory than short ones."""

from collections.abc import Iterable, Iterator, Sized


def batches_of[Item: Sized](items: Iterable[Item], length: int) -> Iterator[list[Item]]:
    """There is always at least one batch, and each ends with the item that takes it to `length`."""
    batch: list[Item] = []
    total = 0
    for item in items:
        if total >= length:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += len(item) + 1
    yield batch
