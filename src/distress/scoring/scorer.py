"""Posts in, calibrated probabilities out."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray
from tokenizers import Tokenizer

from distress.scoring.engine import Engine, Floats
from distress.scoring.folder import BUNDLED, GRAPH, TOKENIZER, Manifest, ModelError, damaged, read_folder
from distress.scoring.status import Status, status_and_ids
from distress.scoring.tokens import Ids, TextPreparer

BLOCK_POSTS = 2048
DECIMALS = 6


class Reading(NamedTuple):
    """One pass over some posts."""

    statuses: list[Status]
    logits: NDArray[np.float64]  # [posts, outputs], calibrated; NaN unless the status is `ok`
    token_values: Floats  # if asked for: [tokens, outputs], in step with the scored posts' joined ids
    token_counts: list[int]  # for each post; 0 unless it was scored


class Scorer:
    """An opened model. It may be shared between threads."""

    def __init__(
        self, manifest: Manifest, files: Mapping[str, bytes], *, folder: Path | None = None, threads: int | None = None
    ) -> None:
        if threads is not None and threads < 1:
            raise ModelError(f"The number of threads must be at least 1, not {threads}.")
        self.manifest = manifest
        self.folder = folder
        self.names = tuple(output.name for output in manifest.outputs)
        self.thresholds = np.array([output.threshold for output in manifest.outputs])
        self.fingerprint = hashlib.sha256(msgspec.json.encode(manifest)).hexdigest()[:16]
        self._scales = np.array([output.scale for output in manifest.outputs])
        self._shifts = np.array([output.shift for output in manifest.outputs])
        try:
            self.preparer = TextPreparer(Tokenizer.from_buffer(files[TOKENIZER]), manifest.window)
            self.engine = Engine(files[GRAPH], self.preparer, threads)
            longest = np.zeros(min(self.preparer.room, 1024), np.int32)
            if self.engine.run([longest])[0].shape != (1, len(self.names)):
                raise ValueError("the graph and the manifest have different outputs")
        except Exception as error:  # both libraries raise bare Exceptions
            raise damaged(folder, error) from error

    @classmethod
    def open(cls, folder: str | Path | None = None, *, threads: int | None = None) -> Self:
        path = BUNDLED if folder is None else Path(folder)
        return cls(*read_folder(path), folder=path, threads=threads)

    def score(self, texts: Iterable[object]) -> pl.DataFrame:
        """A row for each text: each output's probability, its flag, and the status."""
        return pl.concat(map(self.table, self.overlapped(self.read, blocks_of(texts))), rechunk=True)

    def overlapped[Item, Result](self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """`map`, two items at a time, so that the network does not wait for the Python before and after it."""
        remaining = iter(items)
        first = list(islice(remaining, 2))
        if len(first) < 2 or self.engine.threads == 1:
            yield from map(work, chain(first, remaining))
            return
        with ThreadPoolExecutor(2, thread_name_prefix="distress-block") as pool:
            yield from pool.map(work, chain(first, remaining), buffersize=2)

    def read(self, texts: Sequence[str | None], token_output: str | None = None) -> Reading:
        """Score the posts that can be scored. `token_output` is one of `engine.token_outputs`."""
        english_only = self.manifest.english_only
        prepared = [status_and_ids(text, self.preparer, english_only=english_only) for text in texts]
        rows = [row for row, (status, _) in enumerate(prepared) if status is Status.OK]
        logits = np.full((len(texts), len(self.names)), np.nan)
        logits[rows], token_values = self.run([prepared[row][1] for row in rows], token_output)
        return Reading([status for status, _ in prepared], logits, token_values, [len(ids) for _, ids in prepared])

    def run(self, posts: Sequence[Ids], token_output: str | None = None) -> tuple[NDArray[np.float64], Floats]:
        """Calibrated logits for posts given as token ids, which may be empty. No status is checked."""
        if not posts:
            return np.empty((0, len(self.names))), np.empty((0, len(self.names)), np.float32)
        parts = [self.preparer.windows(ids) for ids in posts]
        windows = [window for part in parts for window in part]
        raw, values = self.engine.run(windows, token_output)
        logits = raw * self._scales + self._shifts
        counts = np.array([len(part) for part in parts])
        starts = np.cumsum(counts) - counts
        weights = self.window_weights(logits, starts, counts)
        if token_output:
            factors = (weights * self._scales if token_output == "evidence" else weights).astype(np.float32)
            values = values * np.repeat(factors, list(map(len, windows)), axis=0)
        return np.add.reduceat(weights * logits, starts), values

    def probabilities(self, logits: NDArray[np.float64]) -> NDArray[np.float64]:
        if not self.manifest.exclusive:
            return 0.5 + 0.5 * np.tanh(logits / 2)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return np.asarray(odds / odds.sum(1, keepdims=True))

    def table(self, reading: Reading) -> pl.DataFrame:
        probabilities = self.probabilities(reading.logits).round(DECIMALS)
        if self.manifest.exclusive:
            flags = reading.logits.argmax(1)[:, None] == np.arange(len(self.names))
        else:
            flags = probabilities >= self.thresholds
        unscored = np.flatnonzero(np.isnan(reading.logits[:, 0]))
        columns = [pl.Series(name, probabilities[:, k]) for k, name in enumerate(self.names)]
        columns += [pl.Series(f"{name}_flag", flags[:, k]) for k, name in enumerate(self.names)]
        if len(unscored):
            columns = [column.scatter(unscored, None) for column in columns]
        return pl.DataFrame([*columns, pl.Series("status", reading.statuses, pl.String)])

    def window_weights(
        self, logits: NDArray[np.float64], starts: NDArray[np.int64], counts: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        """Windows count in proportion to their odds.

        So one distressed paragraph outweighs many calm ones, yet the result is a mean: unlike a maximum, it does
        not grow with the number of windows. No class of an exclusive label is the rare one, so there all count alike.
        """
        if self.manifest.exclusive:
            odds = np.ones_like(logits)
        else:
            odds = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), counts, axis=0))
        weights: NDArray[np.float64] = odds / np.repeat(np.add.reduceat(odds, starts), counts, axis=0)
        return weights


def blocks_of(texts: Iterable[object]) -> Iterator[list[str | None]]:
    """A list, an array or a pandas, Polars or Arrow column as lists of text. There is always at least one."""
    if isinstance(texts, str):
        texts = [texts]
    if isinstance(texts, Mapping | bytes) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError("Pass the texts as a list or as one column, such as table['text'].")
    remaining = iter(texts)
    block = list(islice(remaining, BLOCK_POSTS))
    while True:
        yield [text if type(text) is str else _as_text(text) for text in block]
        if not (block := list(islice(remaining, BLOCK_POSTS))):
            return


def _as_text(cell: object) -> str | None:
    if hasattr(cell, "as_py"):  # an Arrow scalar
        cell = cell.as_py()
    if isinstance(cell, bytes | list | tuple | dict):
        raise TypeError(f"A text must be a string or None, not {type(cell).__name__}.")
    if cell is None or (not isinstance(cell, str) and str(cell) in {"nan", "<NA>", "NaT"}):
        return None
    return str(cell)
