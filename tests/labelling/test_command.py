import polars as pl
import pytest
from typer.testing import CliRunner

from distress.cli import app, label
from distress.labelling.labeller import Labeller
from distress.posts import InputError, read_record, read_table
from distress.posts.labels import read_labelled
from tests.labelling.tiny_nli import tiny_nli
from tests.tiny import tiny_posts

TEXTS = [*tiny_posts(38)[0], 'I\'m NOT ok,\n"at all" https://example.org 😢', "[deleted]"]


@pytest.fixture
def run(nli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame({"id": range(len(TEXTS)), "text": TEXTS}).write_csv("posts.csv")

    def run(*arguments, labeller=nli):
        return CliRunner().invoke(app, ["label", *arguments, "--labeller", labeller], catch_exceptions=False).stderr

    return run


def test_the_output_keeps_the_text_and_says_that_a_model_labelled_it(run, nli):
    run("posts.csv", "-o", "out.csv")
    table = read_table("out.csv")
    assert table.columns == ["id", "text", "depressive", "depressive_flag", "label", "status", "origin"]
    assert table["text"].to_list() == TEXTS
    assert set(table["origin"]) == {read_record("out.csv")["origin"]} == {"model-labelled"}
    expected = ["depressive" if float(score) >= 0.5 else "non-depressive" for score in table["depressive"][:-1]]
    assert table["label"].to_list() == [*expected, None]
    assert nli not in str(read_record("out.csv"))


@pytest.mark.parametrize(
    "arguments",
    [
        "posts.csv --labels calm work angry -o out.parquet",
        "--labels calm work angry -o out.parquet posts.csv",
        "posts.csv --labels calm --labels work --labels angry -o out.parquet",
    ],
)
def test_labels_follow_one_option_wherever_it_stands(run, tmp_path, arguments):
    (tmp_path / "work").mkdir()
    run(*arguments.split())
    table = pl.read_parquet("out.parquet").drop_nulls()
    scores = table["calm", "work", "angry"]
    assert scores.sum_horizontal().to_list() == pytest.approx([1] * len(table), abs=1e-3)
    assert table["label"].to_list() == [scores.columns[k] for k in scores.to_numpy().argmax(1)]


def test_kmeans_cuts_within_the_files_scores_and_the_result_can_be_trained_on(run, tmp_path):
    run("posts.csv", "-o", "out.jsonl", "--kmeans")
    table, cut = read_table("out.jsonl"), read_record("out.jsonl")["threshold"]
    assert table["depressive"].min() < cut < table["depressive"].max()
    assert (table["label"] == "depressive").equals(table["depressive"] >= cut)
    assert not list(tmp_path.glob(".*"))
    labels = read_labelled(tmp_path / "out.jsonl").labels
    assert labels.columns == ("label",)
    assert labels.classes == (("non-depressive", "depressive"),)


def test_kmeans_on_scores_that_are_all_alike_leaves_nothing_behind(run, tmp_path):
    (tmp_path / "posts.csv").write_text("text\n" + "The same post again.\n" * 9)
    with pytest.raises(InputError, match="not all alike"):
        run("posts.csv", "-o", "out.csv", "--kmeans")
    assert [path.name for path in tmp_path.iterdir()] == ["posts.csv"]


@pytest.mark.parametrize("retrained", [False, True])
@pytest.mark.parametrize("options", [(), ("--kmeans",)])
def test_an_interrupted_run_resumes_unless_the_model_has_changed(run, tmp_path, monkeypatch, options, retrained):
    monkeypatch.setattr(label, "BATCH_ROWS", 10)
    labeller, whole, seen, stop_at = tiny_nli(tmp_path / "nli"), Labeller.label, [], [TEXTS[20]]

    def watched(self, texts):
        if texts[0] in stop_at:
            raise MemoryError
        seen.extend(texts)
        return whole(self, texts)

    monkeypatch.setattr(Labeller, "label", watched)
    with pytest.raises(MemoryError):
        run("posts.csv", "-o", "out.csv", *options, labeller=labeller)
    assert not (tmp_path / "out.csv").exists()
    stop_at.clear()
    if retrained:
        labeller = tiny_nli(tmp_path / "newer" / "nli", seed=1)
    run("posts.csv", "-o", "out.csv", *options, labeller=labeller)
    assert seen.count(TEXTS[0]) == 1 + retrained
    run("posts.csv", "-o", "unbroken.csv", *options, labeller=labeller)
    assert read_table("out.csv").equals(read_table("unbroken.csv"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("posts.csv --labels calm,sad", "two or more"),
        ("posts.csv --labels sad Sad", "must differ"),
        ("posts.csv --labels sad status", "must differ"),
        ("posts.csv --multi", "needs labels"),
        ("posts.csv --hypothesis sad", "where the label goes"),
        ("posts.csv --threshold 15", "between 0 and 1"),
        ("posts.csv --labels a b c --threshold 0.4", "likeliest wins"),
        ("posts.csv --labels a b c --kmeans", "between two labels"),
        ("posts.csv empty.csv --labels a b", "one input"),
        ("posts.csv missing.csv --labels a b", "one input"),
        ("missing.csv --labels a b", "missing.csv"),
        ("--labels a b missing.csv", "missing.csv"),
        ("empty.csv", "empty"),
    ],
)
def test_what_cannot_work_is_refused(run, tmp_path, arguments, message):
    (tmp_path / "empty.csv").touch()
    with pytest.raises(InputError, match=message):
        run(*arguments.split(), "-o", "out.csv")
    assert not (tmp_path / "out.csv").exists()
