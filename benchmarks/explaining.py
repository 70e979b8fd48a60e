"""How faithful each method of explanation is, and what `score --explain` costs.

python -m benchmarks.explaining [faithfulness|speed] [--data DIR] [--model DIR]
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import polars as pl

import distress
from benchmarks.files import command, seconds
from distress.evaluation.faithfulness import faithfulness
from distress.explaining import METHODS
from distress.papers import datasets
from distress.posts import read_table
from distress.reports.faithfulness import faithfulness_tables

ROUNDS = 3


def posts_to_explain(data: Path, split: str) -> dict[str, list[str]]:
    if split == "validation":
        from distress.training.bundled.corpus import Corpus

        return {"Dreaddit validation": list(Corpus(data).dreaddit(validation=True).texts)}
    return {
        "Dreaddit test": datasets.dreaddit(data, "test")["text"].to_list(),
        "MultiWD test": read_table(data / "multiwd" / "test_data.csv")["text"].to_list(),
    }


def print_faithfulness(options: argparse.Namespace) -> None:
    model = distress.load(options.model)
    rows, captions = [], []
    for name, texts in posts_to_explain(options.data, options.split).items():
        result = faithfulness(model, texts, methods=options.methods, posts=options.posts, slow_posts=options.slow_posts)
        captions += result.notes
        for comparison, table in zip(result.comparisons, faithfulness_tables(name, result), strict=True):
            rows += [
                {"Posts": f"{name}, {comparison.posts:,}", **dict(zip(table.header, cells, strict=True))}
                for cells in table.cells
            ]
            captions.append(table.caption)
    print_markdown(rows)
    print("", *captions, sep="\n")


def print_speed(options: argparse.Namespace) -> None:
    """The best of some alternating rounds. Each starts with empty caches, and no post repeats."""
    dreaddit = pl.concat([datasets.dreaddit(options.data, split) for split in ("train", "test")])
    reddit = datasets.reddit(options.data)["selftext"]
    sets = {
        "Tweets": datasets.covidsenti(options.data)["text"].unique(maintain_order=True).head(12_000),
        "Dreaddit posts": dreaddit["text"].unique(maintain_order=True).head(2_500),
        "Posts of over 3,000 characters": reddit.filter(reddit.str.len_chars() > 3_000).head(250),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, texts in sets.items():
            source = Path(folder, "posts.parquet")
            texts.to_frame("text").write_parquet(source)
            row = {"Posts": f"{name}, {len(texts):,}"}
            for interface, timed in (("Python", time_in_python), ("Command", time_of_command)):
                rounds = [[timed(source, options.model, explain) for explain in (False, True)] for _ in range(ROUNDS)]
                plain, explained = map(min, zip(*rounds, strict=True))
                row[f"{interface}: seconds"] = f"{plain:.2f}"
                row[f"{interface}: with evidence"] = f"{explained:.2f} ({explained / plain:.2f}x)"
            model = distress.load(options.model)
            scores = model.score(texts)
            row["Same scores"] = "yes" if scores.equals(model.score(texts, explain=True)[scores.columns]) else "no"
            rows.append(row)
    print_markdown(rows)


def time_in_python(source: Path, folder: Path | None, explain: bool) -> float:
    model, texts = distress.load(folder), pl.read_parquet(source)["text"].to_list()
    return seconds(lambda: model.score(texts, explain=explain))


def time_of_command(source: Path, folder: Path | None, explain: bool) -> float:
    """From Parquet to CSV, with the program's start."""
    options = ["--explain"] * explain + (["--model", folder] if folder else [])
    arguments = command("score", source, "-o", source.with_suffix(".csv"), *options)
    return seconds(lambda: subprocess.run(arguments, check=True, capture_output=True))


def print_markdown(rows: list[dict[str, str]]) -> None:
    header = list(max(rows, key=len))
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(row.get(name, '–') for name in header)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["faithfulness", "speed"])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", type=Path, help="a model folder, instead of the bundled model")
    parser.add_argument("--split", choices=["test", "validation"], default="test")
    parser.add_argument("--methods", nargs="+", choices=METHODS, help="default: all that suit the model")
    parser.add_argument("--posts", type=int, default=1_000, help="the most from each data set")
    parser.add_argument("--slow-posts", type=int, default=100, help="how many of those LIME and SHAP get")
    options = parser.parse_args()
    if options.part != "speed":
        print_faithfulness(options)
        print()
    if options.part != "faithfulness":
        print_speed(options)


if __name__ == "__main__":
    main()
