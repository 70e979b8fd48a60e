"""What it costs to score files: start-up, memory, reading and writing, and Ray."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

import psutil

import distress
from distress.jobs import run_to_file, scoring_task
from distress.jobs.ray_scores import ray_scoring_task
from distress.posts import Filters, open_posts, open_writer, read_table
from distress.posts.streams import Input, split_lines, zstd

Rows = Iterator[tuple[str, str]]


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "distress", *map(str, arguments)]


def time_and_memory(*arguments: object) -> tuple[float, str]:
    """A command's seconds and its peak memory."""
    peak, start = 0, time.perf_counter()
    with psutil.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        if process.returncode:
            raise SystemExit(f"distress {arguments} failed")
    return time.perf_counter() - start, f"{peak / 1e6:.0f} MB"


def start_up() -> Rows:
    for arguments in (["--help"], ["score", "--text", "I cannot sleep before exams"]):
        line = command(*arguments)
        taken = seconds(lambda line=line: subprocess.run(line, capture_output=True, check=True), repeats=3)
        yield f"`distress {' '.join(arguments[:2])}`, whole process", f"{taken:.2f} s"


def memory(tweets: Path, dump: Path, scratch: Path) -> Rows:
    tenth, output = scratch / "tenth.csv", scratch / "scores.parquet"
    with open_writer(tenth) as writer:
        writer.write(read_table(tweets / "COVIDSenti-A.csv").head(9_000))
    yield "Peak memory, 9,000 tweets", time_and_memory("score", tenth, "-o", output)[1]
    taken, peak = time_and_memory("score", tweets, "-o", output)
    yield "Peak memory, 90,000 tweets", peak
    yield "The same run, CSV to Parquet, whole process", f"{90_000 / taken:,.0f} a second"
    _, sampled = time_and_memory("score", dump, "--sample", 0.05, "-o", output)
    yield "Peak memory, the Reddit dump read whole and 5% scored", sampled


def speed(dump: Path, scratch: Path, posts: int, with_ray: bool) -> Rows:
    def read_whole() -> None:
        for _ in source:
            pass

    source = open_posts(dump, filters=Filters(communities=("anxiety",)))
    taken = seconds(read_whole)
    yield "Reading the dump, to find one subreddit", f"{source.left_out.total() / taken:,.0f} lines a second"

    part, output = scratch / "part.zst", scratch / "scores.parquet"
    with ExitStack() as resources, zstd.open(part, "wt", encoding="utf-8") as packed:
        packed.writelines(islice(split_lines(dump.name, Input(dump, resources).text()), posts))
    texts = [text for batch in open_posts(part) for text in batch.texts]
    model = distress.load()
    model.score(texts)  # The scorer remembers the words that it has seen, which would favour later runs.
    in_memory = len(texts) / seconds(lambda: model.score(texts))
    yield f"{len(texts):,} Reddit posts in memory", f"{in_memory:,.0f} a second"
    local = len(texts) / seconds(lambda: run_to_file(open_posts(part), scoring_task(model), output))
    yield "The same from .zst to Parquet", f"{local:,.0f} a second ({local / in_memory:.0%} of in memory)"
    if with_ray:
        with ray_scoring_task(model) as task:
            task.compute(texts[:2_000])  # Starts the workers.
            on_ray = len(texts) / seconds(lambda: run_to_file(open_posts(part), task, output))
        yield ("The same on a local Ray, once started", f"{on_ray:,.0f} a second ({on_ray / local:.0%} of local)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="holds covidsenti/ and reddit/")
    parser.add_argument("--posts", type=int, default=12_000, help="Reddit posts to time")
    parser.add_argument("--only", choices=("start-up", "memory", "speed"))
    parser.add_argument("--no-ray", action="store_true")
    options = parser.parse_args()
    dump = options.data / "reddit" / "submissions.zst"
    print("| Measure | Result |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        parts = {
            "start-up": start_up(),
            "memory": memory(options.data / "covidsenti", dump, Path(scratch)),
            "speed": speed(dump, Path(scratch), options.posts, not options.no_ray),
        }
        for name in [options.only] if options.only else parts:
            for measure, result in parts[name]:
                print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
