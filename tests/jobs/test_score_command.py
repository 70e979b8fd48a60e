import csv
import gzip
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from distress.cli import app
from distress.cli.console import print_table
from distress.posts import InputError, read_record, read_table
from distress.scoring import ModelError

EXAMPLE = Path(__file__).parents[2] / "examples" / "posts.csv"
RESULTS = ["stress", "depression", "stress_flag", "depression_flag", "status"]


def score(*arguments, **options):
    return CliRunner().invoke(app, ["score", *map(str, arguments)], catch_exceptions=False, **options)


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_pipe_gets_csv_and_the_summary_goes_elsewhere(model):
    result = score(EXAMPLE)
    table = pl.read_csv(result.stdout_bytes)
    assert table.columns == ["id", "text", *RESULTS]
    assert table["status"].to_list() == ["ok"] * 5 + ["deleted", "empty", "not_english"]
    assert table["stress"].to_list() == pytest.approx(model.score(table["text"])["stress"].to_list(), abs=1e-4)
    assert "column 'text'" in result.stderr
    assert "8 posts in" in result.stderr
    assert f"Flagged, of 5 scored: stress {table['stress_flag'].sum()}" in result.stderr
    assert "Rent" not in result.stderr


def test_typed_posts_each_get_a_row():
    result = score("--text", "What a day this was", "--text", "")
    assert [(row["text"], row["status"]) for row in rows(result)] == [("What a day this was", "ok"), ("", "empty")]


def test_every_row_keeps_its_place_whatever_its_status():
    lines = [{"id": 1, "text": None}, "broken", {"id": 3, "text": "word " * 40_000}, {"id": 4, "text": "I am fine"}]
    result = score("-", input="\n".join(map(json.dumps, lines)))
    expected = [("1", "empty"), ("", "unreadable"), ("3", "too_long"), ("4", "ok")]
    csv.field_size_limit(10**6)
    assert [(row["id"], row["status"]) for row in rows(result)] == expected
    assert "First unreadable row: standard input, line 2" in result.stderr


def test_a_filtered_dump_without_text(dump, model, tmp_path):
    output = tmp_path / "résultats de mars.parquet"
    result = score(dump(100), "-o", output, "--community", "dogs", "--before", "2020-03-02", "--no-text")
    scores = read_table(output)
    assert scores.columns == ["id", "created_at", "community", "kind", "author_key", *RESULTS]
    assert scores["id"].to_list() == [f"c{n}" for n in range(1, 24, 2)]
    assert "Left out: 50 other communities, 38 too late" in result.stderr
    record = read_record(output)
    assert record["model"]["version"] == model.manifest.version
    assert record["filters"]["communities"] == ["dogs"]
    assert str(tmp_path) not in json.dumps(record)


def test_without_text_a_file_of_only_text_still_gives_its_rows():
    assert len(rows(score("-", "--no-text", input="First post here\n" * 2_500))) == 2_500


def test_scores_can_be_scored_again(tmp_path):
    score("--text", "=I am so worried", "-o", tmp_path / "first.csv")
    (row,) = rows(score(tmp_path / "first.csv"))
    assert row["text"] == "'=I am so worried"
    assert row["input_stress"] == row["stress"]


def test_evidence_is_a_list_in_json_lines(tmp_path):
    score(EXAMPLE, "--explain", "-o", tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert first["stress_evidence"]
    assert all(first["text"][item["start"] : item["end"]] == item["word"] for item in first["stress_evidence"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "either files"),
        (["posts.csv", "--text", "hi"], "either files"),
        (["posts.csv", "-o", "posts.csv"], "also an input"),
        ([".", "-o", "posts.csv"], "also an input"),
        (["posts.csv", "-o", "out.json"], "End it in"),
        (["posts.csv", "-o", "out.csv", "--explain", "--no-text"], "Leave out one"),
        (["posts.csv", "-o", "out.csv", "--since", "03/04/2020"], "YYYY-MM-DD"),
        (["posts.csv", "-o", "out.csv", "--sample", "1e-9"], "No post is left"),
        (["posts.csv", "-o", "out.csv", "--model", "."], "not a model folder"),
        (["--text", "hi", "--kind", "post"], "Leave them out"),
    ],
)
def test_a_mistake_leaves_no_file(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLE, tmp_path)
    with pytest.raises((InputError, ModelError), match=cause):
        score(*arguments)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [EXAMPLE.read_bytes()]


def test_an_error_is_one_line_and_exit_status_2(cli, tmp_path):
    path = tmp_path / "posts.csv.gz"
    path.write_bytes(gzip.compress(EXAMPLE.read_bytes())[:-20])
    result = cli("score", path, "-o", tmp_path / "out.csv")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"error: {path} is cut short: the archive has no end. Download it again.\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_full_disk(name, cli, tmp_path):
    resource = pytest.importorskip("resource")
    path = tmp_path / "posts.parquet"
    hashes = pl.int_range(1_000, eager=True).hash().cast(pl.String)
    pl.DataFrame({"text": "fine", **{f"more_{n}": hashes for n in range(9)}}).write_parquet(path)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    result = cli("score", path, "-o", tmp_path / name, preexec_fn=limit_file_size)
    assert result.returncode == 2
    _, error = result.stderr.splitlines()
    assert error.startswith(f"error: Cannot write {tmp_path / name}")
    assert {file.name for file in tmp_path.iterdir()} <= {path.name, f".{name}.checkpoint"}


def test_a_closed_pipe_ends_the_run_quietly(tmp_path):
    path = tmp_path / "posts.txt"
    path.write_text("The same post again\n" * 20_000)
    command = [sys.executable, "-m", "distress", "score", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline().startswith("text,stress")
        process.stdout.close()
        assert process.stderr.read() == f"Reading {path}: column 'text'; a post a line\n"


def test_a_terminal_gets_a_table(monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    app(["score", str(EXAMPLE)], standalone_mode=False)
    shown = capsys.readouterr().out
    assert "(not_english)" in shown
    assert "Rent is due" in shown
    assert "how I'm going to cope" not in shown


def test_post_text_cannot_act_on_the_terminal(capsys):
    print_table(pl.DataFrame({"text": ["\x1b]0;title\x07 [bold]a[/] :smile: \x9b2J\u202e\r"]}))
    shown = capsys.readouterr().out
    assert "[bold]a[/] :smile:" in shown
    assert not set("\x1b\x07\x9b\u202e\r") & set(shown)
