import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import distress
from distress.papers import deent
from distress.papers.deent import experiment
from distress.papers.deent.design import LABELLER, ROWS, Limit
from distress.papers.deent.tweets import read_tweets
from distress.posts import InputError
from tests.labelling.tiny_nli import tiny_nli
from tests.tiny import tiny_encoder, tiny_posts

TINY = deent.Plan(150, *[Limit(epochs=1)] * 4)
COMMITTED = Path(__file__).parents[2] / "results" / "deent" / "paper"


def papers_file(path, texts):
    texts = ["This data set holds tweets", *texts]
    pl.DataFrame({"index": range(len(texts)), "text": texts, "sentiment": 0}).write_csv(path)
    return path


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deent")
    texts = tiny_posts(170)[0]
    return {
        "data": papers_file(folder / "tweets.csv", [*texts, None, texts[0].upper(), "it is"]),
        "encoder": tiny_encoder(folder / "encoder"),
        "labeller": tiny_nli(folder / "nli"),
        "plan": TINY,
    }


@pytest.fixture(scope="module")
def finished(options):
    return deent.reproduce(folder=options["data"].with_name("out"), **options).parent


def test_the_report_has_the_papers_table_and_figures_and_names_the_stand_ins(finished):
    page = (finished / "report.html").read_text(encoding="utf-8")
    for expected in "Table 4", "Figure 5", "Figure 6", "Figure 7", "80.72", "DEENT-Bert (stand-in)", LABELLER:
        assert expected in page
    assert pl.read_csv(finished / "predictions.csv").shape == (30, 2 + 2 * len(ROWS))


def test_the_splits_are_apart_and_the_results_hold_no_text(finished):
    dataset = json.loads((finished / "runs" / "dataset.json").read_text())
    assert list(dataset["removed"].values()) == [1, 1, 1, 1, 0]
    rows = [row for part in ("train", "valid", "test") for row in dataset[part]["rows"]]
    assert len(set(rows)) == len(rows) == 150
    assert not any("garden" in path.read_text() for path in (finished / "runs").iterdir())


@pytest.mark.parametrize("name", [row.recipe.name for row in ROWS])
def test_each_model_is_saved_as_a_folder_that_scores(finished, name):
    assert 0 < distress.load(finished / "models" / name).score(["anxious about work"])["depressive"][0] < 1


def test_a_second_run_does_only_what_is_missing(finished, options, tmp_path, monkeypatch):
    folder = shutil.copytree(finished, tmp_path / "out")
    (folder / "runs" / "svm-unbalanced.json").unlink()
    fit, fitted = experiment._fit, []
    monkeypatch.setattr(experiment, "_fit", lambda recipe, *rest: fitted.append(recipe) or fit(recipe, *rest))
    monkeypatch.setattr(experiment, "EntailmentModel", lambda name: pytest.fail("labelled again"))
    deent.reproduce(folder=folder, **options)
    assert [(recipe.name, recipe.smote) for recipe in fitted] == [("svm", False)]
    assert (folder / "predictions.csv").read_bytes() == (finished / "predictions.csv").read_bytes()


@pytest.mark.parametrize("option", ["encoder", "labeller"])
def test_a_model_that_cannot_be_had_stops_the_run_before_it_starts(options, tmp_path, option):
    with pytest.raises(InputError, match=f"--{option}"):
        deent.reproduce(folder=tmp_path / "out", **options | {option: str(tmp_path)})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("texts", "message"),
    [(["so it is", "www.example.org"], "No post is left"), (tiny_posts(15)[0], "smaller class has")],
)
def test_tweets_that_cannot_train_are_refused(options, tmp_path, texts, message):
    with pytest.raises(InputError, match=message):
        deent.reproduce(folder=tmp_path / "out", **options | {"data": papers_file(tmp_path / "few.csv", texts)})


def test_covidsentis_folder_is_read_and_its_encoding_mended(tmp_path):
    with pytest.raises(InputError, match="holds no COVIDSenti"):
        read_tweets(tmp_path)
    for part, text in ("A", "It’s late…".encode().decode("mac_roman")), ("B", "A café"):
        pl.DataFrame({"tweet": [text], "label": "neu"}).write_csv(tmp_path / f"COVIDSenti-{part}.csv")
    assert read_tweets(tmp_path) == ("COVIDSenti", ["It’s late…", "A café"], False)


def test_the_committed_results_rebuild_their_predictions(tmp_path):
    shutil.copytree(COMMITTED / "runs", tmp_path / "runs")
    shutil.copy(COMMITTED / "settings.json", tmp_path)
    deent.write_report(tmp_path)
    assert pl.read_csv(tmp_path / "predictions.csv").equals(pl.read_csv(COMMITTED / "predictions.csv"))
