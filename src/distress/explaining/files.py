"""Evidence for the posts of a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from distress.explaining.evidence import Evidence
from distress.explaining.methods import weigh
from distress.posts import Batch
from distress.posts.columns import simplified
from distress.scoring import Scorer


class Explained(NamedTuple):
    evidence: Evidence
    titles: list[str]  # by which a reader finds each post in the file again
    share_read: float | None


def explain_batches(model: Scorer, batches: Iterable[Batch], method: str | None = None) -> Iterator[Explained]:
    """Every post, in order, a block at a time."""

    def begun(batch: Batch) -> tuple[Batch, Iterator[Evidence]]:
        """The first block is all of a batch, except with the slow methods, which must show progress."""
        blocks = weigh(model, batch.texts, method) if batch.texts else iter(())
        return batch, chain(list(islice(blocks, 1)), blocks)

    count, share_before = 0, 0.0
    for batch, blocks in model.overlapped(begun, batches):
        column = next((name for name in batch.table.columns if simplified(name) == "id"), None)
        ids = batch.table[column].to_list() if column else [None] * len(batch.texts)
        done = 0
        for evidence in blocks:
            rows = slice(done, done := done + len(evidence.texts))
            titles = [
                f"Post {number:,}" + ("" if own is None or str(own) == str(number) else f", id {own}")
                for number, own in enumerate(ids[rows], count + rows.start + 1)
            ]
            scores = replace(batch, unreadable=batch.unreadable[rows]).marked(evidence.scores)
            share = batch.share_read and share_before + (batch.share_read - share_before) * done / len(ids)
            yield Explained(replace(evidence, scores=scores), titles, share)
        count, share_before = count + done, batch.share_read or 0
