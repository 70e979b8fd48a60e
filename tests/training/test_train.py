import pickle
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from typer.testing import CliRunner

import distress
from distress.cli import app
from distress.extras import MissingExtraError
from distress.posts import InputError
from distress.posts.labels import encode_labels
from distress.training.calibration import calibrate
from distress.training.examples import Posts
from distress.training.intake import take_in
from distress.training.splitting import split
from tests.tiny import tiny_posts

TEXTS, LABELS = tiny_posts(120)
UNSEEN = ["I am so terrified about dinner.", "I am so cheerful about the rent."]
LINEAR = ["--recipe", "logistic-regression"]


def train(*arguments):
    return CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def data(tmp_path):
    pl.DataFrame({"text": TEXTS, "stress": LABELS}).write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


@pytest.fixture
def quickly(encoder):
    return ["--encoder", encoder, "--learning-rate", 3e-3, "--epochs", 8]


def test_the_default_recipe_gives_a_folder_that_scores(data, quickly, tmp_path):
    result = train(data, "-o", tmp_path / "model", *quickly)
    assert "positive class is stress" in result.stderr
    assert distress.load(tmp_path / "model").score(UNSEEN)["stress_flag"].to_list() == [True, False]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "posts.csv"]
    card = (tmp_path / "model" / "README.md").read_text(encoding="utf-8")
    assert "not a diagnosis" in card
    assert str(tmp_path.parent) not in card


def test_a_stock_network_also_loads_in_transformers(data, quickly, tmp_path):
    from transformers import pipeline

    train(data, "-o", tmp_path / "model", "--recipe", "pretrained", "--transformers", *quickly)
    ours = distress.load(tmp_path / "model")
    theirs = pipeline("text-classification", str(tmp_path / "model" / "transformers"))(UNSEEN)
    output = ours.manifest.outputs[0]
    uncalibrated = expit((ours.read(UNSEEN).logits[:, 0] - output.shift) / output.scale)
    assert [answer["label"] for answer in theirs] == ["stress"] * 2
    assert [answer["score"] for answer in theirs] == pytest.approx(uncalibrated, abs=0.05)


def test_unlabelled_posts_give_a_student_that_explains_itself(data, quickly, tmp_path):
    (tmp_path / "more.txt").write_text("\n".join(tiny_posts(200, seed=1)[0]))
    train(data, "-o", tmp_path / "model", "--unlabelled", tmp_path / "more.txt", *quickly)
    student = distress.load(tmp_path / "model")
    table = student.score(UNSEEN, explain=True)
    assert "evidence" in student.engine.token_outputs
    assert table["stress_flag"].to_list() == [True, False]
    weights = {entry["word"]: entry["weight"] for entries in table["stress_evidence"] for entry in entries}
    # So small a model learns one mood's words, and takes their absence for the other mood.
    assert max(weights, key=lambda word: abs(weights[word])) in ("terrified", "cheerful")
    assert weights["terrified"] - weights["cheerful"] > 1


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["stress"] * 120, LINEAR, "one class"),
        ([None] * 120, [*LINEAR, "--label-column", "stress"], "is empty"),
        ([*LABELS[:8], *[None] * 112], LINEAR, "Too few rows: 8"),
        (["stress", *["calm"] * 119], LINEAR, "Too few rows for"),
        (LABELS, ["--recipe", "magic"], "Choose from: fine-tune"),
        (LABELS, [*LINEAR, "--encoder", "bert"], "uses no pretrained encoder"),
        (LABELS, ["--encoder", "./no/such/folder"], "cannot be loaded"),
        (LABELS, [*LINEAR, "--transformers"], "not one that transformers knows"),
        (LABELS, [*LINEAR, "--group-column", "stress"], "wholly in one group"),
        (LABELS, [*LINEAR, "--unlabelled", "more.txt"], "needs the recipe"),
    ],
)
def test_faults_are_named_before_training(labels, options, message, tmp_path):
    pl.DataFrame({"text": TEXTS, "stress": labels}).write_csv(tmp_path / "posts.csv")
    with pytest.raises(InputError, match=message):
        train(tmp_path / "posts.csv", "-o", tmp_path / "model", *options)
    assert [path.name for path in tmp_path.iterdir()] == ["posts.csv"]


def test_a_folder_in_use_is_left_alone(data, tmp_path):
    with pytest.raises(InputError, match="in use"):
        train(data, "-o", tmp_path, *LINEAR)
    assert [path.name for path in tmp_path.iterdir()] == ["posts.csv"]


def test_a_missing_extra_gives_the_install_command(data, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[train\]"'):
        train(data, "-o", tmp_path / "model")


def test_left_out_rows_and_duplicates_are_counted():
    texts = [*TEXTS, *(text.upper() for text in TEXTS[:30]), "[removed]", None, "no label"]
    labels = encode_labels({"mood": [*LABELS, *LABELS[:30], "calm", "calm", None]})
    data = take_in(texts, labels, None, 0)
    assert data.remarks[0] == "Rows left out: 1 deleted, 1 empty, 1 without a label."
    assert data.remarks[1].startswith("Duplicates: 30 rows")
    assert not {text.lower() for text in data.train.texts} & {text.lower() for text in data.valid.texts}


def test_posts_in_another_language_give_a_model_that_accepts_it():
    texts = [f"Hoy estoy muy {mood} por el trabajo del día {day}" for day in range(20) for mood in ("triste", "feliz")]
    classifier = distress.TextClassifier("logistic-regression").fit(texts, [1, 0] * 20)
    assert classifier.model_.score(["Estoy muy triste por mi familia"])["label_flag"].to_list() == [True]


@given(st.integers(0, 99), st.integers(8, 60))
def test_a_group_stays_on_one_side_and_each_class_is_on_both(seed, group_count):
    random = np.random.default_rng(seed)
    groups, targets = (
        random.integers(group_count, size=120),
        np.eye(3, dtype=np.float32)[random.integers(3, size=120)],
    )
    first, second = split(Posts(TEXTS, targets, exclusive=True), groups.tolist(), seed)
    assert sorted([*first, *second]) == list(range(120))
    assert not set(groups[first]) & set(groups[second])
    assert targets[first].any(0).all() and targets[second].any(0).all()
    assert len(first) > len(second)


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, (5000, 1))
    targets = (random.random((5000, 1)) < expit(logits)).astype(np.float32)
    (output,) = calibrate(["stress"], 4 * logits + 2, targets, exclusive=False)
    assert (output.scale, output.shift) == pytest.approx((0.25, -0.5), abs=0.05)
    assert 0.35 < output.threshold < 0.5


@pytest.mark.parametrize("classes", [("stress", "calm"), ("stress", "anger", "calm")])
@pytest.mark.parametrize("spelling", [str, {"stress": "a stress", "calm": "zero", "anger": "m"}.get])
def test_predict_agrees_with_predict_proba_whatever_the_order(classes, spelling):
    texts, labels = tiny_posts(90, classes)
    labels = list(map(spelling, labels))
    classifier = distress.TextClassifier("logistic-regression").fit(texts, labels)
    assert classifier.classes_.tolist() == sorted(set(labels))
    assert classifier.predict(UNSEEN).tolist() == [spelling("stress"), spelling("calm")]
    assert classifier.classes_[classifier.predict_proba(texts).argmax(1)].tolist() == classifier.predict(texts).tolist()
    assert classifier.predict_proba(texts).sum(1) == pytest.approx(1)


def test_a_network_learns_several_classes_or_labels_or_soft_ones(encoder, tmp_path):
    texts, moods = tiny_posts(150, ("stress", "calm", "anger"))
    classifier = distress.TextClassifier(encoder=encoder, learning_rate=3e-3, epochs=8)
    assert classifier.fit(texts, moods).predict(UNSEEN).tolist() == ["stress", "calm"]
    assert classifier.fit(texts, [0.9 if mood == "stress" else 0.2 for mood in moods]).predict(UNSEEN).tolist() == [
        1,
        0,
    ]
    table = pd.DataFrame({"tense": [mood == "stress" for mood in moods], "upset": [mood != "calm" for mood in moods]})
    assert classifier.fit(pd.Series(texts), table).predict(UNSEEN).tolist() == [[1, 1], [0, 0]]
    classifier.save(tmp_path / "model")
    saved = distress.load(tmp_path / "model").score(UNSEEN).select("tense", "upset").to_numpy()
    np.testing.assert_allclose(saved, classifier.predict_proba(UNSEEN), atol=1e-5)


def test_the_estimator_works_with_scikit_learns_tools():
    steps = make_pipeline(FunctionTransformer(np.char.lower), distress.TextClassifier("logistic-regression"))
    assert cross_val_score(steps, TEXTS, LABELS, cv=2, scoring="roc_auc").min() > 0.9
    search = GridSearchCV(steps, {"textclassifier__recipe": ["logistic-regression", "svm"]}, cv=2, error_score="raise")
    copy = pickle.loads(pickle.dumps(search.fit(TEXTS, LABELS)))
    assert search.predict(UNSEEN).tolist() == copy.predict(UNSEEN).tolist() == ["stress", "calm"]


def test_the_estimator_makes_up_no_answer_for_an_empty_post():
    classifier = distress.TextClassifier("logistic-regression").fit(TEXTS, LABELS)
    assert np.isnan(classifier.predict_proba([UNSEEN[0], None])).tolist() == [[False, False], [True, True]]
    with pytest.raises(InputError, match="position 1"):
        classifier.predict([UNSEEN[0], None])
