"""Runs a model's graph on every core.

A graph takes `ids` [windows, tokens] and gives `logits` [windows, outputs]. It may also give `evidence` and
`attention`, both [windows, tokens, outputs], and take `explain`, which spares the evidence when it is false. Windows
share a run only with others of the same length and int8 scales are fixed, so nothing is padded and no post can affect
another's score.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from distress.scoring.tokens import Ids, TextPreparer

# ONNX Runtime reports usage unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

Floats = NDArray[np.float32]

# Enough rows for a matrix product to reach full speed, and few enough to stay in a core's own cache.
TOKENS_PER_RUN = 384


def usable_cores() -> int:
    return os.process_cpu_count() or 1


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    """A session that computes on its caller's thread: one run a core beats one run across the cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # A plan is kept for every input shape, and there are thousands.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


class Engine:
    def __init__(self, graph: bytes, preparer: TextPreparer, threads: int | None = None) -> None:
        self._session = open_session(graph)
        self._preparer = preparer
        self.threads = threads or usable_cores()
        self._pool = ThreadPoolExecutor(self.threads, thread_name_prefix="distress")
        self._process = os.getpid()
        self.token_outputs = frozenset(output.name for output in self._session.get_outputs()) - {"logits"}
        self._takes_explain = any(item.name == "explain" for item in self._session.get_overridable_initializers())

    def run(self, windows: Sequence[Ids], token_output: str | None = None) -> tuple[Floats, Floats]:
        """Logits [windows, outputs] and, if one is named, a token output in step with the joined windows."""
        by_length: defaultdict[int, list[int]] = defaultdict(list)
        for row, window in enumerate(windows):
            by_length[len(window)].append(row)
        groups = []
        for length, rows in sorted(by_length.items(), reverse=True):
            size = max(1, TOKENS_PER_RUN // (length + 2))
            groups += [rows[first : first + size] for first in range(0, len(rows), size)]
        names = ["logits", token_output] if token_output else ["logits"]
        options = {"explain": np.array(token_output == "evidence")} if self._takes_explain else {}

        def run_group(rows: list[int]) -> list[Floats]:
            ids = self._preparer.framed(np.array([windows[row] for row in rows]))
            results: list[Floats] = self._session.run(names, {"ids": ids} | options)
            return results

        # A forked child inherits the pool but not its threads.
        shared = len(groups) > 1 and os.getpid() == self._process
        results = list((self._pool.map if shared else map)(run_group, groups))
        order = np.argsort(np.concatenate(groups))
        logits = np.concatenate([result[0] for result in results])[order]
        if not token_output:
            return logits, logits[:0]
        values = np.concatenate([result[1].reshape(-1, result[1].shape[-1]) for result in results])
        widths = np.repeat([result[1].shape[1] for result in results], list(map(len, groups)))
        openings = (np.cumsum(widths) - widths)[order] + len(self._preparer.prefix)
        lengths = np.array(list(map(len, windows)))
        shifts = np.repeat(openings - (np.cumsum(lengths) - lengths), lengths)
        return logits, values.take(shifts + np.arange(len(shifts)), axis=0)
