"""`distress serve` under a bounded load on loopback: python -m benchmarks.serving [speed|soak|page]"""

import argparse
import json
import multiprocessing
import socket
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import polars as pl
import psutil

import distress
from benchmarks import peers
from benchmarks.files import Rows, command, seconds
from benchmarks.load import Request, scoring, send
from distress.papers import datasets
from distress.scoring.engine import usable_cores
from tests.server.running import Moderator, running_command

CLIENTS = 32
BATCH = 256
ROUNDS = 3
SOAK_REQUESTS = 100_000
PAGE_POSTS = 100_000


def serve_peer(listener: socket.socket) -> None:
    """The wrapper that anyone would write: FastAPI runs a plain function in its pool of threads."""
    import uvicorn
    from fastapi import FastAPI
    from pydantic import BaseModel

    class Posts(BaseModel):
        texts: list[str]

    app, score = FastAPI(), peers.tuned_peer(usable_cores())

    @app.post("/v1/score")
    def scores(posts: Posts) -> dict:
        return {"results": score(posts.texts).tolist()}

    uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_keep_alive=600)).run([listener])


@contextmanager
def running_peer() -> Iterator[int]:
    peers.minilm_graph()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        process = multiprocessing.get_context("spawn").Process(target=serve_peer, args=[listener])
        process.start()
        try:
            yield listener.getsockname()[1]
        finally:
            process.kill()


def rate(port: int, texts: list[str], *, batch: int = 1, clients: int = 1) -> float:
    requests = [scoring(*texts[first : first + batch]) for first in range(0, len(texts), batch)]
    started = time.perf_counter()
    assert {reply.status for reply in send(port, requests, clients=clients)} == {200}
    return len(texts) / (time.perf_counter() - started)


def speed(port: int, data: Path) -> Rows:
    """No server meets a post twice. Where two are compared, they take turns and the median round counts."""
    unseen = iter(datasets.dreaddit(data, "train")["text"].sample(fraction=1, shuffle=True, seed=0))
    times = [1000 * reply.seconds for reply in send(port, map(scoring, islice(unseen, 500)))]
    yield "One Dreaddit post, median and p99", f"{np.median(times):.1f} ms and {np.quantile(times, 0.99):.1f} ms"

    tweets = iter(datasets.covidsenti(data)["text"].sample(fraction=1, shuffle=True, seed=0))
    model = distress.load()
    with running_peer() as peer:
        send(peer, [scoring("Warming up")])
        for name, source, singles, batches in ("Dreaddit posts", unseen, 256, 2), ("tweets", tweets, 1500, 12):
            rounds = []
            for _ in range(ROUNDS):
                texts = list(islice(source, singles))
                figures = [rate(each, texts, clients=CLIENTS) for each in (port, peer)]
                texts = list(islice(source, batches * BATCH))
                rounds.append(
                    [*figures, rate(port, texts, batch=BATCH), len(texts) / seconds(partial(model.score, texts))]
                )
            ours, theirs, batched, library = np.median(rounds, axis=0)
            yield (
                f"Single {name} from {CLIENTS} clients",
                f"{ours:,.0f} a second, {ours / theirs:.1f}x the wrapped peer's {theirs:,.0f}",
            )
            yield (
                f"Batches of {BATCH} {name} from one client",
                f"{batched:,.0f} a second, {batched / library:.0%} of the library's {library:,.0f}",
            )


def difference(result: dict, expected: dict) -> float:
    """Another status or flag counts as 1."""
    pairs = ((result[name], value) for name, value in expected.items())
    return max(abs(a - b) if isinstance(a, float) and isinstance(b, float) else float(a != b) for a, b in pairs)


def soak(port: int, server: psutil.Process, data: Path, scratch: Path) -> Rows:
    """Single tweets, of which one in 20 is malformed and one in 50 dropped midway."""
    texts = datasets.covidsenti(data)["text"].head(SOAK_REQUESTS // 5)
    texts.to_frame().write_parquet(scratch / "posts.parquet")
    subprocess.run(
        command("score", scratch / "posts.parquet", "-o", scratch / "scores.jsonl"), capture_output=True, check=True
    )
    rows = map(json.loads, (scratch / "scores.jsonl").read_bytes().splitlines())
    expected = {scoring(row.pop("text")): row for row in rows}
    malformed = cycle([b"{", b'{"texts": 3}', b'{"text": "a"}', b"\xff\xfe", b""])
    requests = (
        Request(next(malformed)) if number % 20 == 7 else request._replace(dropped=number % 50 == 0)
        for number, request in enumerate(cycle(expected))
    )
    statuses, memory, largest = Counter(), [], 0.0
    for _ in range(10):
        for reply in send(port, islice(requests, SOAK_REQUESTS // 10), clients=CLIENTS):
            statuses[reply.status and f"{reply.status // 100}xx"] += 1
            if reply.status == 200:
                largest = max(largest, difference(*json.loads(reply.body)["results"], expected[reply.request]))
        memory.append(server.memory_info().rss / 1e6)
    replies = ", ".join(f"{statuses[kind]:,} {kind}" for kind in ("2xx", "4xx", "5xx"))
    yield f"{SOAK_REQUESTS:,} requests, {statuses[None]:,} of them dropped midway", replies
    yield "Largest difference from the command's scores", f"{largest:.6f}"
    yield "Memory after 20%, 60% and 100% of them", ", ".join(f"{memory[tenth]:.0f} MB" for tenth in (1, 5, 9))


def page(moderator: Moderator, data: Path, scratch: Path) -> Rows:
    """The requests behind the page's actions."""
    texts = list(islice(cycle(datasets.covidsenti(data)["text"]), PAGE_POSTS))
    content = pl.DataFrame({"text": texts}).with_row_index("id").write_csv().encode()
    started = time.perf_counter()
    batch = moderator.add(content)
    yield f"Adding {PAGE_POSTS:,} tweets to the page", f"{time.perf_counter() - started:.0f} s"
    undecided = iter(moderator.posts(batch))
    actions = {
        "Showing the queue": lambda: moderator.posts(batch, "open"),
        "Searching it": lambda: moderator.posts(batch, search="no such words"),
        "Opening a post": lambda: moderator.ask(f"/posts/{next(undecided)['id']}"),
        "Saving a decision": lambda: moderator.answer(next(undecided), skipped=True).raise_for_status(),
    }
    for name, action in actions.items():
        yield name, f"{1000 * np.median([seconds(action) for _ in range(9)]):.0f} ms"
    yield "Exporting CSV", f"{seconds(lambda: moderator.export(batch, scratch / 'review.csv')):.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["speed", "soak", "page"])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    print("| Measure | Result |\n|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        running_command(Path(folder, "review.sqlite"), stderr=subprocess.DEVNULL) as (process, address),
        Moderator(address) as moderator,
    ):
        port, scratch = moderator.base_url.port, Path(folder)
        parts = {
            "speed": speed(port, options.data),
            "soak": soak(port, psutil.Process(process.pid), options.data, scratch),
            "page": page(moderator, options.data, scratch),
        }
        for name in [options.part] if options.part else parts:
            for measure, result in parts[name]:
                print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
