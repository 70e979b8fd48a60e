"""A bounded queue in front of the model, with one lane for small requests and one for long work."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from distress.explaining.batches import batches_of
from distress.model import Model
from distress.server.replies import RequestError

Row = dict[str, Any]

MAX_SMALL_REQUESTS = 1_024
MAX_LARGE_CHARACTERS = 32_000_000
SMALL_CHARACTERS = 8_000
# No call to the model is much longer than this, so no request waits long for a core.
CALL_CHARACTERS = 32_000
# What a post costs however short it is.
_POST_CHARACTERS = 20
# One call prepares its texts, which takes one core, while the other's are in the network.
_CALLS_AT_ONCE = 2


class _Waiting(NamedTuple):
    texts: Sequence[str]
    cost: int
    explain: bool
    rows: asyncio.Future[list[Row]]


class Scheduler:
    """Small requests that wait together are scored in one call. Large ones take turns, a slice at a time."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._small_lane = ThreadPoolExecutor(_CALLS_AT_ONCE, "distress-small")
        self._large_lane = ThreadPoolExecutor(_CALLS_AT_ONCE, "distress-large")
        self._waiting: deque[_Waiting] = deque()
        self._small_calls = self._small_requests = self._large_requests = self._large_cost = 0

    def requests_in_hand(self) -> int:
        return self._small_requests + self._large_requests

    async def rows(self, texts: Sequence[str], *, explain: bool = False) -> list[Row]:
        """`model.score` as a row for each text, or 429 if the lane is full."""
        cost = sum(map(len, texts)) + _POST_CHARACTERS * len(texts)
        return await (self._small if cost <= SMALL_CHARACTERS else self._large)(texts, cost, explain)

    def tables(self, texts: Sequence[str]) -> Iterator[pl.DataFrame]:
        """For a thread with a file to score: starts now, and gives the slices' scores in order."""
        return self._large_lane.map(self.model.score, batches_of(texts, CALL_CHARACTERS))

    def close(self) -> None:
        self._small_lane.shutdown(cancel_futures=True)
        self._large_lane.shutdown(cancel_futures=True)

    def _score(self, texts: Sequence[str], explain: bool) -> list[Row]:
        return self.model.score(texts, explain=explain).to_dicts()

    async def _small(self, texts: Sequence[str], cost: int, explain: bool) -> list[Row]:
        if self._small_requests >= MAX_SMALL_REQUESTS:
            raise _overloaded()
        request = _Waiting(texts, cost, explain, asyncio.get_running_loop().create_future())
        self._waiting.append(request)
        self._small_requests += 1
        try:
            self._start_calls()
            return await request.rows
        finally:
            self._small_requests -= 1

    def _start_calls(self) -> None:
        """Nothing waits for company: a call takes whatever came while the last one ran."""
        while self._waiting and self._small_calls < _CALLS_AT_ONCE:
            explain, cost = self._waiting[0].explain, 0
            group = []
            while self._waiting and self._waiting[0].explain == explain and cost < CALL_CHARACTERS:
                group.append(self._waiting.popleft())
                cost += group[-1].cost
            texts = [text for request in group for text in request.texts]
            call = asyncio.get_running_loop().run_in_executor(self._small_lane, self._score, texts, explain)
            call.add_done_callback(partial(self._hand_out, group))
            self._small_calls += 1

    def _hand_out(self, group: list[_Waiting], call: asyncio.Future[list[Row]]) -> None:
        self._small_calls -= 1
        self._start_calls()
        error = call.exception()
        rows = iter(() if error else call.result())
        for request in group:
            own = list(islice(rows, len(request.texts)))
            if request.rows.cancelled():
                continue
            if error:
                request.rows.set_exception(error)
            else:
                request.rows.set_result(own)

    async def _large(self, texts: Sequence[str], cost: int, explain: bool) -> list[Row]:
        if self._large_cost + cost > MAX_LARGE_CHARACTERS:
            raise _overloaded()
        # A request has few slices in the lane at once, so a later one need not wait for all of it.
        turn = asyncio.Semaphore(_CALLS_AT_ONCE + 1)

        async def score(part: list[str]) -> list[Row]:
            async with turn:
                return await asyncio.wrap_future(self._large_lane.submit(self._score, part, explain))

        self._large_cost += cost
        self._large_requests += 1
        try:
            parts = await asyncio.gather(*map(score, batches_of(texts, CALL_CHARACTERS)))
        finally:
            self._large_cost -= cost
            self._large_requests -= 1
        return [row for part in parts for row in part]


def _overloaded() -> RequestError:
    return RequestError(429, "The queue is full. Try again shortly.")
