"""Score the files that were dropped on the page, one after another, in the background."""

import re
import secrets
import shutil
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from distress import posts
from distress.posts import InputError, PostSource, iter_table
from distress.posts.source import describe_counts
from distress.scoring import Status
from distress.server.guard import log_fault
from distress.server.replies import RequestError
from distress.server.review.records import Batch, NewPost
from distress.server.review.rows import Keys, answer_columns, answers_in, details_in, outputs_for
from distress.server.review.store import Store
from distress.server.scheduler import Scheduler

MAX_POSTS = 1_000_000
_BATCH_ROWS = 1_000
_SUFFIXES = re.compile(r"(\.[A-Za-z0-9]{1,8}){0,2}$")
# The reader's advice names options, which the page does not have.
_WITHOUT_OPTIONS = {" with --text-column": " below", " Add --include-private to read them.": ""}


class Importer:
    """An upload stays in the work folder until it is scored, so a restart goes on where the last run ended."""

    def __init__(self, store: Store, scheduler: Scheduler) -> None:
        self._store, self._scheduler = store, scheduler
        self._thread = ThreadPoolExecutor(1, "distress-import")
        self._jobs: dict[int, tuple[threading.Event, Future[None]]] = {}
        self.folder = store.path.with_name(f"{store.path.name}-work")
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.folder.chmod(0o700)
        unfinished = [batch for batch in reversed(store.batches()) if batch.state == "scoring"]
        for path in self.folder.iterdir():
            if path.is_dir():  # An export that was cut short.
                shutil.rmtree(path)
            elif all(path.name != batch.upload for batch in unfinished):
                path.unlink()
        for batch in unfinished:
            self._start(batch)

    def upload_path(self, name: str) -> Path:
        """The user's name for the file gives only the ending, which tells the reader the format."""
        ending = _SUFFIXES.search(name)
        return self.folder / f"{secrets.token_hex(8)}{ending[0] if ending else ''}"

    def add(self, path: Path, name: str, text_column: str | None) -> Batch:
        """Check an upload and queue it. A file that cannot be read is refused here, and leaves no batch."""
        try:
            with PostSource(path, text_column=text_column, batch_rows=_BATCH_ROWS) as source:
                outputs = outputs_for(source.schema.names(), self._scheduler.model)
                answers_in(next(part for part in source if part.texts).table, outputs, 0)
        except InputError as error:
            columns = _columns_of(path) if "--text-column" in str(error) else []
            raise RequestError(422, _reworded(error, path, name), columns=columns) from None
        added = datetime.now(UTC).isoformat(timespec="seconds")
        notes = [_reworded(note, path, name) for note in source.notes]
        batch = Batch(name, outputs, path.name, text_column, source.text_columns, added, notes)
        self._store.add_batch(batch)
        self._start(self._store.batch(batch.id))
        return batch

    def delete(self, batch_id: int) -> None:
        batch = self._store.batch(batch_id)
        if job := self._jobs.get(batch_id):
            stop, running = job
            stop.set()
            if not running.cancel():
                running.result()
        (self.folder / batch.upload).unlink(missing_ok=True)
        self._store.delete_batch(batch_id)

    def close(self) -> None:
        for stop, _ in list(self._jobs.values()):
            stop.set()
        self._thread.shutdown(cancel_futures=True)

    def _start(self, batch: Batch) -> None:
        stop = threading.Event()
        running = self._thread.submit(self._run, batch, stop)
        self._jobs[batch.id] = stop, running
        running.add_done_callback(lambda _: self._jobs.pop(batch.id))

    def _run(self, batch: Batch, stop: threading.Event) -> None:
        path = self.folder / batch.upload
        try:
            if not batch.outputs.blind and batch.outputs.fingerprint != self._scheduler.model.fingerprint:
                raise InputError("The model changed before this file was finished. Add it again.")
            with PostSource(path, text_column=batch.text_column, batch_rows=_BATCH_ROWS) as source:
                if not self._store_posts(batch, source, stop):
                    return
            if source.left_out.total():
                batch.notes.append(f"Left out: {describe_counts(source.left_out)}")
            if source.first_fault:
                batch.notes.append(f"First unreadable row: {_reworded(source.first_fault, path, batch.name)}")
            batch.state, batch.share = "done", 1
        except (InputError, RequestError) as error:
            batch.state, batch.problem = "stopped", _reworded(error, path, batch.name)
        except Exception as error:
            log_fault(error)
            batch.state, batch.problem = "stopped", "The server failed. Its terminal shows where."
        self._store.update_batch(batch)
        path.unlink(missing_ok=True)

    def _store_posts(self, batch: Batch, source: PostSource, stop: threading.Event) -> bool:
        """Whether it got to the end. Each part is stored while the next one is scored."""
        keys = Keys(source.schema.names(), batch.outputs)
        waiting: deque[tuple[posts.Batch, list[bytes], Iterator[pl.DataFrame]]] = deque()
        rows, stored_before = 0, batch.rows
        for part in source:
            texts = [text or "" for text in part.texts]
            rows, part_keys = rows + len(texts), keys(part.table, texts)
            if stop.is_set() or rows > MAX_POSTS:
                break
            if texts and rows > stored_before:
                scores = iter(()) if batch.outputs.blind else self._scheduler.tables(texts)
                waiting.append((part, part_keys, scores))
            if len(waiting) > 1:
                self._store_part(batch, *waiting.popleft())
        for last in waiting:
            self._store_part(batch, *last)
        if rows > MAX_POSTS:
            raise InputError(f"The page takes up to {MAX_POSTS:,} posts a file. Split the file.")
        return not stop.is_set()

    def _store_part(self, batch: Batch, part: posts.Batch, keys: list[bytes], scores: Iterator[pl.DataFrame]) -> None:
        outputs = batch.outputs
        answers = answers_in(part.table, outputs, batch.rows)
        inputs = replace(part, table=part.table.drop(answer_columns(part.table.columns, outputs)))
        if outputs.blind:
            results = pl.DataFrame({"status": [Status.OK.value] * len(keys)})
            table = inputs.table
        else:
            results = pl.concat(scores)
            table = inputs.with_results(results)
        outcomes = (outputs.outcome(row) for row in part.marked(results).iter_rows(named=True))
        details = details_in(part.table, outputs)
        # A damaged row has no score, but a person can still read what is left of it.
        remains = part.table[batch.text_columns[-1]].cast(pl.String)
        texts = [text or remains[row] or "" for row, text in enumerate(part.texts)]
        new = [
            NewPost(key, text, shown, *outcome, answer)
            for key, text, shown, outcome, answer in zip(keys, texts, details, outcomes, answers, strict=True)
        ]
        self._store.add_posts(batch, new, table, part.share_read or 0)


def _columns_of(path: Path) -> list[str]:
    with suppress(InputError), closing(iter_table(path)) as frames:  # type: ignore[type-var]
        return next(frames).columns
    return []


def _reworded(message: object, path: Path, name: str) -> str:
    text = str(message).replace(str(path), name)
    for advice, instead in _WITHOUT_OPTIONS.items():
        text = text.replace(advice, instead)
    return text
