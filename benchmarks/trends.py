"""Coverage of the intervals of `distress trends`, and its time and memory on 10 million rows.

python -m benchmarks.trends [coverage|speed]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, ndtr, ndtri

from distress.evaluation.sampling import draw_sample
from distress.evaluation.scores import Scores
from distress.evaluation.sheet import Sheet
from distress.evaluation.trends import trends

DAYS = np.array([18262, 18293], dtype=np.int32)  # 1 January and 1 February 2020
COMMUNITIES = 25  # runs that are simulated at once
TURNING_POINT = date(2020, 2, 1)


@dataclass(frozen=True)
class World:
    """Two months of posts. Authors differ in how much they write, in their distress and in their style."""

    name: str
    rates: tuple[float, float] = (0.15, 0.25)
    labels_a_month: int = 100
    filled: float = 1.0
    separation: float = 2.0  # of the classes' logits, in deviations; 2 is an AUC of 0.92
    unseen: float = 0.0  # the share of distressed posts that look like any other
    posts: int = 4_000
    authors: int = 1_000
    activity_spread: float = 1.2


WORLDS = (
    World("100 labels a month"),
    World("30 labels a month", labels_a_month=30),
    World("Half of 200 filled in", labels_a_month=200, filled=0.5),
    World("Rare: 3%, then 6%", rates=(0.03, 0.06)),
    World("Weak model, AUC 0.70", separation=0.75),
    World("Sure model that misses a tenth", separation=7.0, unseen=0.1),
    World("A few authors write most", authors=300, activity_spread=2.0),
)


def simulate(world: World, communities: int, random: np.random.Generator) -> tuple[Scores, np.ndarray]:
    """Independent communities, scored by a model that flags too much, and more so in the second month."""
    shape = (communities, world.posts)
    activity = random.lognormal(0, world.activity_spread, (communities, world.authors))
    written = random.multinomial(world.posts, activity / activity.sum(axis=1, keepdims=True))
    author = np.arange(activity.size).repeat(written.ravel())
    month = random.integers(2, size=author.size)

    def normal(authors_part: float) -> np.ndarray:
        own = random.normal(size=activity.size)[author]
        return np.sqrt(authors_part) * own + np.sqrt(1 - authors_part) * random.normal(size=author.size)

    truth = normal(0.4) < ndtri(world.rates)[month]
    seen = truth & (random.random(author.size) >= world.unseen)
    logits = world.separation * (seen - 0.5) + normal(0.2) + _drift(month)
    scores = Scores(
        paths=(),
        probabilities={"stress": expit(1.5 * logits).astype(np.float32)},
        flags={"stress": logits >= 0},
        scored=np.ones(author.size, dtype=bool),
        author=author.astype(np.uint32),
        day=DAYS[month],
        group=np.indices(shape, dtype=np.uint32)[0].ravel(),
        groups=pl.DataFrame({"community": list(map(str, range(communities)))}),
    )
    return scores, truth


def _drift(month: np.ndarray) -> np.ndarray:
    return 0.2 + 0.3 * month


def coverage(world: World, runs: int, seed: int = 0) -> dict[str, float]:
    """How often each interval holds the true value, and how wide the prevalence's is."""

    random, tables, rivals = np.random.default_rng(seed), [], []
    for _ in range(runs // COMMUNITIES):
        scores, truth = simulate(world, COMMUNITIES, random)
        tables.append(_validated(world, scores, truth, random))
        # With one score for every post, the sample is a simple random one and only the labels count.
        blind = replace(scores, probabilities={"stress": np.zeros(len(truth), dtype=np.float32)})
        rivals.append(_validated(world, blind, truth, random))
    table = pl.concat(tables)
    rates, drift, half = np.array(world.rates), _drift(np.arange(2)), world.separation / 2
    seen = rates * (1 - world.unseen)
    flagged = seen * ndtr(drift + half) + (1 - seen) * ndtr(drift - half)
    is_change = (table["period"] == "change").to_numpy()

    def holds(figure: str, truths: np.ndarray) -> np.ndarray:
        wanted = np.resize([*truths, truths[1] - truths[0]], table.height)
        return (table[f"{figure}_low"].to_numpy() <= wanted) & (wanted <= table[f"{figure}_high"].to_numpy())

    def width(of: pl.DataFrame) -> float:
        return (of["prevalence_high"] - of["prevalence_low"]).to_numpy()[~is_change].mean()

    return {
        "Prevalence": holds("prevalence", rates)[~is_change].mean(),
        "Its change": holds("prevalence", rates)[is_change].mean(),
        "Share flagged": holds("share_flagged", flagged)[~is_change].mean(),
        "Its change ": holds("share_flagged", flagged)[is_change].mean(),
        "Width": width(table),
        "Width, labels alone": width(pl.concat(rivals)),
    }


def _validated(world: World, scores: Scores, truth: np.ndarray, random: np.random.Generator) -> pl.DataFrame:
    size = 2 * COMMUNITIES * world.labels_a_month
    sample = draw_sample(scores, every="month", size=size, seed=int(random.integers(1 << 30)))
    labels = truth[sample.rows].astype(float)
    labels[int(world.filled * size) :] = np.nan
    sheet = Sheet(sample.rows, sample.weights, {"stress": labels})
    return trends(scores, compare=TURNING_POINT, sheet=sheet).as_one_table()


def write_scores(folder: Path, rows: int) -> None:
    """Two years, 100 communities and 3 million authors, as `distress score` writes them."""
    from distress.posts import open_writer

    random, step = np.random.default_rng(0), 250_000
    with open_writer(folder / "scores.parquet") as parquet, (folder / "scores.csv").open("wb") as csv:
        for start in range(0, rows, step):
            scores = {name: random.beta(0.5, 2, step).round(6) for name in ("stress", "depression")}
            frame = pl.DataFrame(scores).select(
                id=pl.int_range(start, start + step).cast(pl.String),
                created_at=pl.from_epoch(pl.Series(random.integers(1577836800, 1640995200, step))).dt.replace_time_zone(
                    "UTC"
                ),
                community="forum" + pl.lit(pl.Series(random.integers(100, size=step))).cast(pl.String),
                kind=pl.lit("comment"),
                text=pl.lit("A made-up post that is about as long as a short comment, number ")
                + pl.int_range(step).cast(pl.String),
                author_key=pl.lit(pl.Series(random.integers(3_000_000, size=step))).hash().cast(pl.String),
                **{name: pl.col(name) for name in scores},
                **{f"{name}_flag": pl.col(name) >= 0.5 for name in scores},
                status=pl.lit("ok"),
            )
            parquet.write(frame)
            frame.write_csv(csv, include_header=not start, datetime_format="%Y-%m-%dT%H:%M:%S%:z")


def measure(folder: Path, arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes of one command."""
    import psutil

    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "distress", *arguments.split()]
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        raise SystemExit(process.stderr.read().decode())
    return time.perf_counter() - started, peak / 1e6


def print_coverage(runs: int) -> None:
    for index, world in enumerate(WORLDS):
        found = coverage(world, runs)
        if not index:
            print(f"| Case | {' | '.join(map(str.strip, found))} |\n|---{'|---:' * len(found)}|")
        print(f"| {world.name} | {' | '.join(f'{value:.1%}' for value in found.values())} |", flush=True)


def print_speed(rows: int) -> None:
    print(f"| On {rows:,} rows | Seconds | Peak MB |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_scores(folder, rows)
        for arguments in (
            "trends scores.parquet -o t.csv",
            "trends scores.csv -o t.csv",
            "trends scores.parquet --by community --every week -o t.html",
            "sample scores.parquet --every quarter -o sheet.csv",
            "trends scores.parquet --every quarter --validated sheet.csv --compare 2021-01-01 -o t.html",
        ):
            seconds, megabytes = measure(folder, arguments)
            print(f"| `{arguments}` | {seconds:.1f} | {megabytes:.0f} |", flush=True)
            if arguments.startswith("sample"):
                sheet = pl.read_csv(folder / "sheet.csv")
                sheet.with_columns(pl.selectors.ends_with("_label").fill_null(pl.col("id") % 2)).write_csv(
                    folder / "sheet.csv"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["coverage", "speed"])
    parser.add_argument("--runs", type=int, default=2_000)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--data", help="not used: the posts are simulated")
    options = parser.parse_args()
    if options.part != "speed":
        print_coverage(options.runs)
        print()
    if options.part != "coverage":
        print_speed(options.rows)


if __name__ == "__main__":
    main()
