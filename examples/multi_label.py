"""Multi-label depression, anxiety and suicide-related talk, which DEENT's paper leaves for future work.

A model labels Reddit posts, a small model learns from those labels, and both are checked against the forum
that each post came from. MultiWD then checks the same training against people's labels.

    python examples/multi_label.py DATA OUT
"""

import json
import sys
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

import distress
from distress.cli import app
from distress.papers import datasets
from distress.posts import read_table
from distress.reports.style import new_figure, save_figure, styled

FORUMS = {"depression": "depression", "anxiety": "Anxiety", "suicide": "SuicideWatch"}
EVERYDAY = ["AskCulinary", "cycling", "HomeImprovement", "jobs", "LetsTalkMusic", "solotravel", "tifu"]
DIMENSIONS = ["Spiritual", "Physical", "Intellectual", "Social", "Vocational", "Emotional"]
SMALL_MODEL = ["--encoder", "sentence-transformers/all-MiniLM-L6-v2", "--learning-rate", "1e-4"]


def run(*arguments: object) -> None:
    """The `distress` command."""
    app(list(map(str, arguments)), standalone_mode=False)


def label_columns(names: list[str]) -> list[str]:
    return [word for name in names for word in ("--label-column", name)]


def reddit_posts(data: Path) -> pl.DataFrame:
    """200 posts of up to 120 words from each of the three forums, and 200 from everyday ones."""
    posts = datasets.reddit(data).filter(
        pl.col("subreddit").is_in([*FORUMS.values(), *EVERYDAY]), pl.col("selftext").str.count_matches(r"\S+") <= 120
    )
    posts = posts.select(
        "id",
        forum=pl.col("subreddit").replace(EVERYDAY, "everyday"),
        text=pl.concat_str("title", "selftext", separator="\n\n"),
    )
    return posts.sample(fraction=1, shuffle=True, seed=0).filter(pl.int_range(pl.len()).over("forum") < 200)


@styled()
def flagged_by_forum(tables: dict[str, pl.DataFrame]) -> Figure:
    figure, forums = new_figure(9, 3), [*FORUMS.values(), "everyday"]
    for axes, (title, table) in zip(figure.subplots(1, 2, sharey=True), tables.items(), strict=True):
        for place, label in enumerate(FORUMS):
            shares = [100 * table.filter(forum=forum)[f"{label}_flag"].mean() for forum in forums]
            axes.bar([column + 0.27 * (place - 1) for column in range(len(forums))], shares, 0.25, label=label)
        axes.set_xticks(range(len(forums)), [*(f"r/{forum}" for forum in FORUMS.values()), "Everyday"])
        axes.set(title=f"{title}: % of posts flagged", ylim=(0, 100))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def forum_auc(table: pl.DataFrame, label: str, others: list[str]) -> float:
    """How well a label's score tells its own forum's posts from those of `others`."""
    rows = table.filter(pl.col("forum").is_in([FORUMS[label], *others])).drop_nulls(label)
    return roc_auc_score(rows["forum"] == FORUMS[label], rows[label])


def label_posts(data: Path, out: Path) -> pl.DataFrame:
    reddit_posts(data).write_parquet(out / "posts.parquet")
    wording = ["--labels", *FORUMS, "--multi", "--hypothesis", "This post is about {}."]
    run("label", out / "posts.parquet", "-o", out / "labelled.parquet", *wording)
    return pl.read_parquet(out / "labelled.parquet")


def check_against_forums(labelled: pl.DataFrame, out: Path) -> None:
    is_held_out, flags = pl.int_range(pl.len()).over("forum") < 75, {f"{label}_flag": label for label in FORUMS}
    labelled.filter(~is_held_out).select("text", *flags).rename(flags).write_parquet(out / "train.parquet")
    run("train", out / "train.parquet", "-o", out / "model", *label_columns(list(FORUMS)), *SMALL_MODEL)
    held_out = labelled.filter(is_held_out)
    scores = distress.load(out / "model").score(held_out["text"])
    tables = {"The labeller": held_out, "The trained model": held_out[["forum"]].hstack(scores)}
    save_figure(flagged_by_forum(tables), out / "multi-label.png", "png")
    for title, table in tables.items():
        for label in FORUMS:
            easy, hard = (forum_auc(table, label, others) for others in (["everyday"], [*FORUMS.values()]))
            print(f"{title}, {label}: AUC {easy:.3f} against everyday forums, {hard:.3f} against the others")


def check_against_people(data: Path, out: Path) -> None:
    train, test = out / "multiwd.parquet", data / "multiwd" / "test_data.csv"
    # A part of the rows, so that the example runs in minutes on a CPU.
    read_table(data / "multiwd" / "train_data.csv").sample(1000, seed=0).write_parquet(train)
    recipes = {"fine-tune": SMALL_MODEL, "logistic-regression": []}
    for recipe, options in recipes.items():
        run("train", train, "-o", out / recipe, "--recipe", recipe, *label_columns(DIMENSIONS), *options)
    models = [word for recipe in recipes for word in ("--model", out / recipe)]
    run("evaluate", test, *models, *label_columns(DIMENSIONS), "-o", out / "multiwd.json")
    for model in json.loads((out / "multiwd.json").read_text(encoding="utf-8"))["models"]:
        figures = {name: figure["value"] for name, figure in model["metrics"].items()}
        print(f"MultiWD, {model['name']}: macro F1 {figures['f1']:.3f}, macro AUC {figures['auc']:.3f}")


if __name__ == "__main__":
    data, out = map(Path, sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    check_against_forums(label_posts(data, out), out)
    check_against_people(data, out)
