"""Each kind of user's job from start to end, on small model-written data."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import polars as pl
import pytest
from typer.testing import CliRunner

import distress
from distress.cli import app
from distress.posts import open_writer, read_table
from distress.posts.streams import zstd
from tests.server.posts import SPANISH
from tests.server.running import Moderator, running
from tests.tiny import tiny_posts


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DISTRESS_KEY_FILE", str(tmp_path / "author.key"))


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr


def test_a_researcher_gets_from_a_dump_to_a_change_in_prevalence(tmp_path):
    quarters = {
        datetime(2020, 1, 1, tzinfo=UTC): tiny_posts(300, ["stress", *["calm"] * 4]),
        datetime(2020, 4, 1, tzinfo=UTC): tiny_posts(300, ["stress", "calm"], seed=1),
    }
    truth = {}
    with zstd.open("RS.zst", "wt") as dump:
        for start, (texts, moods) in quarters.items():
            for row, (text, mood) in enumerate(zip(texts, moods, strict=True)):
                truth[post_id := f"p{len(truth)}"] = int(mood == "stress")
                created = int((start + timedelta(hours=row)).timestamp())
                post = {"id": post_id, "title": "Today", "selftext": text, "created_utc": created}
                print(json.dumps(post | {"subreddit": "nursing", "author": f"writer{row % 90}"}), file=dump)
    run("score RS.zst --community nursing -o scores.parquet")
    run("sample scores.parquet --every quarter -n 200 -o sheet.xlsx")
    with open_writer("filled.csv") as writer:
        writer.write(read_table("sheet.xlsx").with_columns(stress_label=pl.col("id").replace_strict(truth)))
    trends = "trends scores.parquet --every quarter --validated filled.csv --compare 2020-04-01 --target stress"
    run(f"{trends} -o trends.csv")
    run(f"{trends} -o figure.pdf")
    change = pl.read_csv("trends.csv").row(by_predicate=pl.col("period") == "change", named=True)
    assert 0 < change["prevalence_low"] < 0.3 < change["prevalence_high"]
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_a_moderator_reviews_restarts_and_trains_on_the_decisions(model, tmp_path):
    texts, moods = tiny_posts(50)
    lines = ["Forum-Export März;", "", "Nr;Text", *(f"{row};{text}" for row, text in enumerate(texts)), f"50;{SPANISH}"]
    with running(model, tmp_path / "review.sqlite") as service, Moderator(service.page_address) as moderator:
        batch = moderator.add("\r\n".join([*lines, "51;"]).encode("cp1252"))
        for post in moderator.posts(batch, search="I am so"):
            stressed = int(moods[post["row"]] == "stress")
            moderator.answer(post, labels=[stressed, int(post["row"] % 4 == 1)]).raise_for_status()
    with running(model, tmp_path / "review.sqlite") as service, Moderator(service.page_address) as moderator:
        moderator.export(batch, tmp_path / "reviewed.xlsx")
    run("train reviewed.xlsx -o forum-model --recipe logistic-regression")
    run("evaluate reviewed.xlsx -o stored.json")
    run("evaluate reviewed.xlsx --model bundled --model forum-model -o both.json")
    (stored,), (bundled, own) = (
        json.loads((tmp_path / f"{name}.json").read_bytes())["models"] for name in ("stored", "both")
    )
    assert stored["metrics"]["auc"] == bundled["metrics"]["auc"]
    assert own["metrics"]["auc"]["value"] > 0.7


def test_an_ml_researcher_compares_recipes_and_serves_the_best(tmp_path):
    texts, moods = tiny_posts(90, ("stress", "calm", "anger"))
    labels = {"tense": [mood == "stress" for mood in moods], "upset": [mood != "calm" for mood in moods]}
    pl.DataFrame({"text": texts} | labels).cast({pl.Boolean: pl.Int8}).write_csv("labelled.csv")
    guide = (Path(__file__).parent.parent / "docs" / "python.md").read_text(encoding="utf-8")
    exec(guide.partition("```python")[2].partition("```")[0], {})
    best, text = distress.load("best"), "I am so terrified about dinner."
    assert best.explain(text).top("tense", 1)[0].word == "terrified"
    with running(best, tmp_path / "review.sqlite") as service:
        reply = httpx.post(f"{service.address}/v1/score", json={"texts": [text]}, trust_env=False).json()
    assert (reply["results"][0]["tense_flag"], reply["results"][0]["upset_flag"]) == (True, True)
