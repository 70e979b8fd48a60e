"""Run a task over a source's posts, in order, reading and writing while it computes."""

import json
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from distress.jobs.summary import Summary
from distress.posts import Batch, PostSource, TypedPosts, Writer, check_output, open_writer
from distress.posts.provenance import RECORD_VERSION

if TYPE_CHECKING:
    from distress.jobs.checkpoint import Checkpoint

Source = PostSource | TypedPosts
# Takes the rows done so far, and the share of the input that they are, if known.
Progress = Callable[[int, float | None], None]


@dataclass(frozen=True)
class Task:
    # A row of results for each text. A text's row must not depend on the other texts.
    compute: Callable[[list[str | None]], pl.DataFrame]
    # Everything that the results depend on, such as the model's fingerprint. It goes into the output's
    # record, and a run resumes only if it is unchanged.
    settings: Mapping[str, object]
    batches_a_call: int = 1
    calls_at_once: int = 1


def run_to_writer(source: Source, task: Task, writer: Writer, progress: Progress | None = None) -> Summary:
    """Write each post with its results. Such a run cannot be resumed."""
    return _run(source, task, writer, None, progress)


def run_to_file(
    source: Source,
    task: Task,
    output: str | Path,
    progress: Progress | None = None,
    note: Callable[[str], None] = lambda message: None,
) -> Summary:
    """Write a file that appears when it is whole. If the run is cut short, the same call resumes it."""
    from importlib.metadata import version

    from distress.jobs.checkpoint import Checkpoint

    check_output(output, source.files)
    record = {"distress": version("distress"), "format_version": RECORD_VERSION, **task.settings, **source.settings}
    settings = json.dumps(record, default=str)
    with open_writer(output, record=record) as writer, closing(Checkpoint(Path(output), settings)) as checkpoint:
        if checkpoint.was_stale:
            note("The input, the model or an option has changed since the interrupted run. Starting over.")
        elif checkpoint.has_results:
            note("Resuming the interrupted run.")
        try:
            summary = _run(source, task, writer, checkpoint, progress)
        except KeyboardInterrupt:
            note("Interrupted. Run the same command again to resume.")
            raise
        record |= {
            "finished_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "rows": summary.rows,
            "statuses": summary.statuses,
            "left_out": summary.left_out,
        }
    checkpoint.remove()
    return summary


def _run(
    source: Source, task: Task, writer: Writer, checkpoint: Checkpoint | None, progress: Progress | None
) -> Summary:
    summary = Summary()
    start = time.perf_counter()
    with closing(_results(source, task, checkpoint)) as finished:
        for batch, results, is_resumed in finished:
            if results is not None:
                writer.write(batch.with_results(results))
                summary.add(batch.marked(results))
                summary.resumed += results.height * is_resumed
            if progress:
                progress(summary.rows, batch.share_read)
    summary.seconds = time.perf_counter() - start
    summary.left_out = +source.left_out
    summary.first_fault = source.first_fault
    return summary


@dataclass
class _Call:
    """One call of the task, for the batches of a group that have no saved results."""

    batches: list[Batch]
    saved: list[pl.DataFrame | None]
    computed: Future[pl.DataFrame] | None

    def results(self, checkpoint: Checkpoint | None) -> Iterator[tuple[Batch, pl.DataFrame | None, bool]]:
        done = 0
        for batch, results in zip(self.batches, self.saved, strict=True):
            is_resumed = results is not None
            if self.computed and batch.texts and not is_resumed:
                results = self.computed.result().slice(done, len(batch.texts))
                done += len(batch.texts)
                if checkpoint:
                    checkpoint.put(batch.texts, results)
            yield batch, results, is_resumed


def _results(
    batches: Iterable[Batch], task: Task, checkpoint: Checkpoint | None
) -> Generator[tuple[Batch, pl.DataFrame | None, bool]]:
    """Each batch, its results unless it is empty, and whether they come from the checkpoint."""
    remaining = iter(batches)
    calls: deque[_Call] = deque()
    pool = ThreadPoolExecutor(task.calls_at_once, thread_name_prefix="distress-job")
    try:
        while group := list(islice(remaining, task.batches_a_call)):
            saved = [checkpoint.get(batch.texts) if checkpoint else None for batch in group]
            texts = [text for batch, known in zip(group, saved, strict=True) if known is None for text in batch.texts]
            calls.append(_Call(group, saved, pool.submit(_once_each, task, texts) if texts else None))
            # One call waits ready, so that the task never idles while this thread reads or writes.
            if len(calls) > task.calls_at_once:
                yield from calls.popleft().results(checkpoint)
        while calls:
            yield from calls.popleft().results(checkpoint)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _once_each(task: Task, texts: list[str | None]) -> pl.DataFrame:
    """Reposts repeat their original's text, which is computed once."""
    rows: dict[str | None, int] = {}
    order = [rows.setdefault(text, len(rows)) for text in texts]
    results = task.compute(list(rows))
    if results.height != len(rows):
        raise RuntimeError(f"The task gave {results.height} rows for {len(rows)} texts.")
    return results if len(rows) == len(texts) else results[order]
