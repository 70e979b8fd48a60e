"""Scoring speed and peak memory, side by side and from raw text: `python -m benchmarks.scoring`.

Each engine runs in a process of its own on all cores. It meets every timed post for the first time, so no cache
has seen them. The engines take turns, and the median round counts.
"""

import argparse
import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import peers
from distress.papers import datasets
from distress.scoring.engine import usable_cores

ROUNDS = 3
WARM_UP_POSTS = 4
# Posts in a round for the product; slower engines get the first of the same posts.
POSTS = {"Tweets": 6000, "Dreaddit passages": 900, "Whole Reddit posts": 450}
ENGINES = {
    "distress": 1,
    "Tuned peer, one post a thread": 0.34,
    "Tuned peer, sorted batches of 8": 0.34,
    "RoBERTa-base pipeline": 0.02,
    "TF-IDF and logistic regression": 1,
}
_score: peers.Scoring


def start(engine: str, training: tuple[list[str], list[int]]) -> None:
    global _score
    if engine == "distress":
        import distress

        _score = distress.load().score
    elif engine.startswith("Tuned"):
        _score = peers.tuned_peer(usable_cores(), batch=8 if "batches" in engine else 1)
    else:
        _score = peers.roberta_pipeline() if engine.startswith("RoBERTa") else peers.tf_idf(*training)
    _score(training[0][:WARM_UP_POSTS])


def posts_per_second(texts: list[str]) -> float:
    started = time.perf_counter()
    _score(texts)
    return len(texts) / (time.perf_counter() - started)


def peak_megabytes() -> float:
    import psutil

    memory, status = psutil.Process().memory_info(), Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1000
    return getattr(memory, "peak_wset", memory.rss) / 1e6


def spread_by_length(texts: list[str], share: float) -> list[str]:
    """A part of the posts with the lengths of the whole."""
    step = round(1 / share)
    return sorted(texts, key=len)[step // 2 :: step] if step > 1 else texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    dreaddit, reddit = datasets.dreaddit(data, "train"), datasets.reddit(data)
    sources = (datasets.covidsenti(data)["text"], dreaddit["text"], reddit["title"] + "\n\n" + reddit["selftext"])
    rounds = {
        name: [part.to_list() for part in texts.sample(count * ROUNDS, seed=0, shuffle=True).reshape((ROUNDS, count))]
        for (name, count), texts in zip(POSTS.items(), sources, strict=True)
    }
    training = dreaddit["text"].to_list(), dreaddit["label"].to_list()
    peers.minilm_graph()
    spawn = multiprocessing.get_context("spawn")
    workers = {engine: ProcessPoolExecutor(1, spawn) for engine in ENGINES}
    for engine, worker in workers.items():
        worker.submit(start, engine, training).result()
    speeds = {(engine, name): [] for engine in ENGINES for name in POSTS}
    for name, parts in rounds.items():
        for texts in parts:
            for engine, share in ENGINES.items():
                speeds[engine, name].append(
                    workers[engine].submit(posts_per_second, spread_by_length(texts, share)).result()
                )
    print(f"| Posts a second, {usable_cores()} cores | {' | '.join(POSTS)} | Peak memory (MB) |")
    print("|---" + "|--:" * (len(POSTS) + 1) + "|")
    for engine, worker in workers.items():
        cells = []
        for name in POSTS:
            speed, ours = (statistics.median(speeds[which, name]) for which in (engine, "distress"))
            ratio = f" ({ours / speed:.{1 if ours > speed else 2}f}x)"
            cells.append(f"{speed:,.0f}" + ("" if engine == "distress" else ratio))
        print(f"| {engine} | {' | '.join(cells)} | {worker.submit(peak_megabytes).result():,.0f} |")
        worker.shutdown()


if __name__ == "__main__":
    main()
