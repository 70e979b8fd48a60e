"""Every feature through every interface, on one post, a usual input and ten times that.

The posts are GoEmotions' development and test comments, which no model here has learned from. Features that run no
model get 20 times as many rows, or their cost would not show.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from datetime import datetime
from functools import partial
from pathlib import Path

import polars as pl

import distress
from benchmarks.files import seconds, time_and_memory
from benchmarks.load import scoring, send
from distress.papers import datasets
from distress.posts import open_posts, open_writer
from distress.posts.streams import zstd
from distress.posts.writers import OUTPUT_SUFFIXES
from tests.server.running import Moderator, running_command

SIZES = (1, 1000, 10_000)
WITHOUT_MODEL = 20
FEWEST_LABELLED = 40  # stands for one post where a feature needs several
Rows = Iterator[tuple[str, list[str]]]

# Each command, and how many rows it gets for a post of SIZES.
COMMANDS = {
    "score posts.csv -o out.csv": 1,
    "score posts.csv --explain -o out.jsonl": 1,
    "explain posts.csv -o out.html": 1,
    "explain posts.csv": 1,
    "evaluate labelled.csv --target stress -o out.html": 1,
    "train labelled.csv --recipe logistic-regression -o model": 1,
    "label posts.csv -o out.csv": 1 / WITHOUT_MODEL,
    "sample scores.parquet --every quarter -o sheet.xlsx": WITHOUT_MODEL,
    "trends scores.parquet --every month -o out.html": WITHOUT_MODEL,
}


def comments(data: Path) -> pl.DataFrame:
    """With made-up dates, and with whether a comment is neutral as its label."""
    posts = pl.concat(datasets.goemotions(data, split) for split in ("dev", "test")).with_row_index("id")
    date = pl.lit(datetime(2020, 1, 1)) + pl.duration(days=pl.col("id") % 700)
    posts = posts.select("id", "text", created_at=date, label=pl.col("emotions") != datasets.GOEMOTIONS_NEUTRAL)
    return posts.head(SIZES[-1])


def repeated(posts: pl.DataFrame, rows: float) -> pl.DataFrame:
    return posts[pl.int_range(max(1, int(rows)), eager=True) % len(posts)]


def write(path: str | Path, frame: pl.DataFrame) -> None:
    with open_writer(path) as writer:
        for part in frame.iter_slices(2048):
            writer.write(part)


def shown(taken: float) -> str:
    return f"{taken:.1f} s" if taken >= 1 else f"{1000 * taken:.0f} ms"


def commands(posts: pl.DataFrame) -> Rows:
    scores = posts.hstack(distress.score(posts["text"]))

    def cell(line: str, rows: float) -> str:
        name = line.split()[1]
        frame = {"posts.csv": posts, "labelled.csv": posts.drop("created_at"), "scores.parquet": scores}[name]
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write(name, repeated(frame, rows if name == "posts.csv" else max(rows, FEWEST_LABELLED)))
            taken, memory = time_and_memory(*line.split())
        return f"{shown(taken)}, {memory}"

    for line, factor in COMMANDS.items():
        yield f"`{line}`", [cell(line, size * factor) for size in SIZES]


def in_python(posts: pl.DataFrame) -> Rows:
    features: dict[str, Callable[[distress.model.Model, pl.Series], object]] = {
        "`model.score`": lambda model, texts: model.score(texts),
        "`model.score(explain=True)`": lambda model, texts: model.score(texts, explain=True),
        "`model.explain`, post by post": lambda model, texts: list(map(model.explain, texts)),
    }
    for name, feature in features.items():
        feature(distress.load(), posts["text"].tail(1))  # pays for the imports
        yield name, [shown(seconds(partial(feature, distress.load(), posts["text"].head(size)))) for size in SIZES]


def served(posts: pl.DataFrame) -> Rows:
    with (
        running_command("review.sqlite", stderr=subprocess.DEVNULL) as (_, address),
        Moderator(address) as moderator,
    ):

        def over_http(part: pl.DataFrame) -> None:
            requests = [scoring(*batch["text"]) for batch in part.iter_slices(256)]
            assert {reply.status for reply in send(moderator.base_url.port, requests)} == {200}

        def on_the_page(part: pl.DataFrame) -> None:
            batch = moderator.add(part.write_csv().encode())
            moderator.posts(batch, "open")
            moderator.export(batch, Path("review.xlsx"))

        for name, feature in ("`/v1/score`, 256 a request", over_http), ("The page: add, list, export", on_the_page):
            feature(posts.tail(1))
            yield name, [shown(seconds(partial(feature, posts.head(size)))) for size in SIZES]


def formats(posts: pl.DataFrame) -> Rows:
    def read(path: str) -> None:
        for _ in open_posts(path):
            pass

    def as_dump(path: str, frame: pl.DataFrame) -> None:
        records = frame.select("id", body="text", subreddit=pl.lit("a"), created_utc=pl.col("created_at").dt.epoch("s"))
        Path(path).write_bytes(zstd.compress(records.write_ndjson().encode()))

    frames = [repeated(posts, size * WITHOUT_MODEL if size > 1 else 1) for size in SIZES]
    others = {
        ".json": lambda path, frame: frame.write_json(path),
        ".txt": lambda path, frame: Path(path).write_text("\n".join(frame["text"]), encoding="utf-8"),
        ".zst": as_dump,
    }
    for suffix, save in (dict.fromkeys(OUTPUT_SUFFIXES, write) | others).items():
        path = f"posts{suffix}"
        times = [(seconds(partial(save, path, frame)), seconds(partial(read, path))) for frame in frames]
        yield f"Reading `{suffix}`", [shown(reading) for _, reading in times]
        if save is write:
            yield f"Writing `{suffix}`", [shown(writing) for writing, _ in times]


def main() -> None:
    parts = {"commands": commands, "python": in_python, "served": served, "formats": formats}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(parts))
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    posts = comments(options.data)
    print("| Feature | One post | Usual | Ten times that |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in options.parts or parts:
            for name, cells in parts[part](posts):
                print(f"| {' | '.join([name, *cells])} |", flush=True)


if __name__ == "__main__":
    main()
