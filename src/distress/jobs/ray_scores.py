"""Scoring on Ray Data.

This machine reads, filters, hashes authors and writes. The workers get the model and the bare texts.
"""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Event, Semaphore
from typing import Any

import polars as pl

from distress.jobs.ray_session import LOCAL, ray_session
from distress.jobs.run import Task
from distress.jobs.scores import scoring_task
from distress.model import Model
from distress.posts import InputError
from distress.posts.table import CHUNK_CHARACTERS
from distress.scoring.folder import read_folder

# Each call is one Ray dataset. Two overlap, so that no core waits for the last block of the other.
_CALLS_AT_ONCE = 2
_BATCHES_A_CORE = 6
_MAX_BATCHES_A_CALL = 128
_BLOCKS_A_CORE = 2
_ROW = "__row__"

# A worker process opens a model once, and keeps it from block to block.
_worker_models: dict[str, Model] = {}


@contextmanager
def ray_scoring_task(model: Model, address: str | None = None, *, explain: bool = False) -> Iterator[Task]:
    """Score on a local Ray or a cluster, with the results of `scoring_task`."""
    with ray_session(address or LOCAL, model.engine.threads):
        scorer = _RayScorer(model, explain)
        batches = min(_BATCHES_A_CORE * scorer.cores, _MAX_BATCHES_A_CALL)
        try:
            local = scoring_task(model, explain=explain)
            yield replace(local, compute=scorer, batches_a_call=batches, calls_at_once=_CALLS_AT_ONCE)
        finally:
            scorer.stop()


class _RayScorer:
    def __init__(self, model: Model, explain: bool) -> None:
        import ray.data

        assert model.folder is not None
        self.cores = int(ray.cluster_resources().get("CPU", 0))
        if self.cores == 0:
            raise InputError("The Ray cluster has no cores to score on. Add a node with `ray start --address`.")
        # The model travels too, so the workers need no shared disk.
        self._score_block = partial(_score_block, model.fingerprint, ray.put(read_folder(model.folder)), explain)
        self._stopping = Event()
        self._idle = Semaphore(_CALLS_AT_ONCE)
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)

    def __call__(self, texts: list[str | None]) -> pl.DataFrame:
        import ray.data

        frame = pl.DataFrame({"text": texts}, {"text": pl.String}).with_row_index(_ROW)
        count = max(_BLOCKS_A_CORE * self.cores, int(frame.estimated_size()) // CHUNK_CHARACTERS)
        blocks = [block.to_arrow() for block in frame.iter_slices(-(-frame.height // count))]
        scored = []
        with self._idle:
            self._check_not_stopping()
            dataset = ray.data.from_arrow(blocks).map_batches(
                self._score_block, batch_size=None, batch_format="pyarrow"
            )
            try:
                for block in dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                    self._check_not_stopping()
                    scored.append(pl.DataFrame(block))
            except ray.exceptions.RayError as error:
                cause = str(getattr(error, "cause", error)).strip().partition("\n")[0]
                raise InputError(
                    f"The Ray cluster failed ({cause}). Check that its nodes are up and have this version of "
                    "distress, then run the same command again."
                ) from error
        return pl.concat(scored).sort(_ROW).drop(_ROW)

    def stop(self) -> None:
        """End the calls under way. Ray aborts the process if it is shut down beneath one."""
        self._stopping.set()
        for _ in range(_CALLS_AT_ONCE):
            self._idle.acquire(timeout=30)

    def _check_not_stopping(self) -> None:
        if self._stopping.is_set():
            raise CancelledError


def _score_block(fingerprint: str, model_files: Any, explain: bool, block: Any) -> Any:
    import ray

    if fingerprint not in _worker_models:
        _worker_models[fingerprint] = Model(*ray.get(model_files), threads=1)
    scores = _worker_models[fingerprint].score(block["text"].to_pylist(), explain=explain)
    return scores.to_arrow().append_column(_ROW, block[_ROW])
