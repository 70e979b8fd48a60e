import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score

from distress.evaluation.answers import Answers
from distress.evaluation.assessment import assess
from distress.evaluation.audit import audit
from distress.posts import InputError
from distress.posts.labels import encode_labels

TEXTS = [
    "I am terrified about the rent and I cannot sleep at all.",
    "We planted tulips along the fence this morning.",
    "Everything feels hopeless and I keep crying at my desk.",
    "The new bakery sells a very good rye loaf.",
    "My chest is tight and I dread going in tomorrow. <script>alert(1)</script>",
    "I panic every time the landlord calls me.",
]
TRUTH = [1, 0, 1, 0, 0, 1]


def write(**columns):
    pl.DataFrame(columns).write_csv("data.csv")


def evaluated(run, options=""):
    run(f"evaluate data.csv -o out.json {options}")
    return json.loads(Path("out.json").read_text(encoding="utf-8"))


def value(found, metric, model=0):
    return found["models"][model]["metrics"][metric]["value"]


def answers(outputs, probabilities, **options):
    scores = np.array(probabilities, dtype=float).reshape(len(probabilities), -1)
    return Answers("model", outputs, scores, scores >= 0.5, pl.Series(["ok"] * len(scores)), **options)


def test_the_bundled_model_is_measured_at_its_own_threshold(run, model):
    write(text=[*TEXTS, "[removed]", None, "Not labelled yet"], label=[*TRUTH, 1, 0, None])
    found, scores = evaluated(run, "--target stress"), model.score(TEXTS)
    assert value(found, "auc") == pytest.approx(roc_auc_score(TRUTH, scores["stress"]))
    assert value(found, "f1") == pytest.approx(f1_score(TRUTH, scores["stress_flag"]))
    assert found["models"][0]["confusion"]["label"] == confusion_matrix(TRUTH, scores["stress_flag"]).tolist()
    assert (found["rows"], found["unlabelled"], found["evaluated"]) == (9, 1, 6)
    assert found["models"][0]["unscored"] == [
        {"status": "deleted", "rows": 1, "positive": 1},
        {"status": "empty", "rows": 1, "positive": 0},
    ]
    assert "rent" not in json.dumps(found)
    assert "deleted" in run("evaluate data.csv --target stress").stdout


def test_a_class_name_picks_the_output(run):
    write(text=TEXTS, label=["depressive" if yes else "non-depressive" for yes in TRUTH])
    assert evaluated(run)["models"][0]["outputs"] == ["depression"]


def test_graded_labels_are_made_binary_by_naming_the_positive_classes(run, model):
    write(text=TEXTS, label=["mild", "minimum", "severe", "minimum", "minimum", "Mild"])
    with pytest.raises(InputError, match="--positive"):
        run("evaluate data.csv --target depression")
    found = evaluated(run, "--target depression --positive mild --positive severe")
    assert value(found, "auc") == pytest.approx(roc_auc_score(TRUTH, model.score(TEXTS)["depression"]))


def test_a_review_export_needs_no_options(run):
    scores = [0.9, 0.1, 0.4, 0.2, 0.7, None]
    write(
        text=TEXTS,
        stress=scores,
        depression=scores,
        stress_flag=[True, False, True, False, True, None],
        depression_flag=[True, False, False, False, True, None],
        status=["ok"] * 5 + ["too_long"],
        stress_label=TRUTH,
        depression_label=[None, 0, None, 0, 0, None],
    )
    (found,) = evaluated(run)["models"]
    assert found["confusion"] == {"stress": [[2, 1], [0, 2]], "depression": [[2, 1], [0, 0]]}
    assert found["by_label"]["depression"]["auc"]["value"] is None
    assert found["unscored"] == [{"status": "too_long", "rows": 1, "positive": 1}]
    assert evaluated(run, "--target stress")["labels"] == ["stress"]
    run("evaluate data.csv -o report.html")


def test_stored_scores_and_predicted_classes_are_compared_without_text(run):
    truth = np.arange(200) % 2
    right = np.where(np.arange(200) < 40, 1 - truth, truth)
    write(
        human=np.where(truth, "Depressive", "non-depressive"),
        p=[f"0,{9 if yes else 1}" for yes in truth],
        label=np.where(right, "depressive", "non-depressive"),
    )
    found = evaluated(run, "--label-column human --score-column p --score-column label")
    assert [value(found, "accuracy", model) for model in (0, 1)] == [1, 0.8]
    (pair,) = found["comparisons"]
    assert (pair["mcnemar"]["only_first"], pair["mcnemar"]["only_second"]) == (40, 0)
    assert 0.1 < pair["differences"]["accuracy"]["low"] < 0.2 < pair["differences"]["accuracy"]["high"]


@pytest.mark.parametrize("options", ["", "--score-column depressive", "--score-column label"])
def test_a_labellers_output_is_held_against_people_and_not_against_itself(run, options):
    flags = [True, False, False, False, False, True]
    write(
        text=TEXTS,
        input_label=TRUTH,
        depressive=[0.2 if flag else 0.01 for flag in flags],
        depressive_flag=flags,
        label=["depressive" if flag else "non-depressive" for flag in flags],
    )
    assert evaluated(run, options)["models"][0]["confusion"] == {"input_label": [[3, 0], [1, 2]]}


def test_the_report_compares_models_and_quotes_errors_as_text(run, model):
    write(text=TEXTS, stress=TRUTH, guess=[0.9, 0.1, 0.2, 0.3, 0.99, 0.8])
    run("evaluate data.csv --model bundled --model bundled --score-column guess -o report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert page.count("after Bonferroni") == 3
    assert page.count("<img") == 2
    assert "&lt;script&gt;alert" in page
    assert "<script" not in page


def test_the_worst_errors_are_the_most_confident_of_each_kind():
    labels = encode_labels({"stress": [1, 1, 0, 0, 1, None]})
    (result,) = assess(labels, [answers(("stress",), [0.4, 0.1, 0.6, 0.8, 0.9, 0.9])]).results
    assert [(error.row, error.predicted) for error in result.errors] == [
        (2, "negative"),
        (1, "negative"),
        (4, "positive"),
        (3, "positive"),
    ]


@pytest.mark.parametrize("cells", [["cat", "Dog", "eel", "cat"], ["cat", "Dog", "Dog", "cat"]])
def test_classes_are_matched_by_name_even_if_the_file_lacks_one(cells):
    scores = [[0.1, 0.1, 0.8], [0.1, 0.8, 0.1], [0.8, 0.1, 0.1], [0.5, 0.1, 0.4]]
    found = assess(encode_labels({"pet": cells}), [answers(("eel", "dog", "cat"), scores, exclusive=True)])
    assert found.results[0].metrics["accuracy"].value == (0.75 if "eel" in cells else 0.5)


def test_stored_scores_of_several_classes_are_reported(run):
    chosen = ["a", "b", "c", "d", "a", "b"]
    scores = {name: [0.7 if name == each else 0.1 for each in chosen] for name in "abcd"}
    flags = {f"{name}_flag": [name == each for each in chosen] for name in "abcd"}
    write(text=TEXTS, label=list("abcaab"), **scores, **flags)
    assert evaluated(run)["models"][0]["confusion"]["label"][0] == [2, 0, 0, 1]
    run("evaluate data.csv -o report.html")


def test_a_model_trained_with_the_other_positive_class_is_not_read_backwards():
    labels = encode_labels({"pet": ["cat", "dog", "dog"]}, positive="dog")
    model = answers(("pet",), [0.9, 0.2, 0.1], classes={"pet": ("dog", "cat")})
    assert assess(labels, [model]).results[0].metrics["accuracy"].value == 1
    assert model.trained_positive(labels) == ["cat"]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (TEXTS, "", "--target stress or --target depression"),
        (TEXTS, "--target joy", "no model has the output 'joy'"),
        (TEXTS, "--label-column verdict", "no column 'verdict'"),
        (TEXTS, "--score-column text", "more than two classes"),
        (TEXTS, "-o out.txt", "End it in"),
        (["[deleted]"] * 6, "--target stress", r"could be scored \(deleted\)"),
    ],
)
def test_mistakes_are_named(run, texts, options, message):
    write(text=texts, label=TRUTH)
    with pytest.raises(InputError, match=message):
        run(f"evaluate data.csv {options}")


def test_faithfulness_needs_no_labels(run):
    write(text=["I dread tomorrow", "Lovely soup"])
    found = evaluated(run, "--faithfulness")
    assert "models" not in found
    assert found["faithfulness"]["bundled"]["comparisons"][0]["posts"] == 2


def test_the_audit_needs_no_data(run, model):
    run("evaluate --audit -o audit.json")
    checks = json.loads(Path("audit.json").read_text(encoding="utf-8"))["audit"]["bundled"]
    assert {check["output"] for check in checks} == set(model.names)
    assert all(check["cases"] and abs(check["value"]) <= 1 for check in checks)


def test_the_audit_finds_the_faults_of_a_word_counter(model):
    class WordCounter:
        """Reads only the start of a post, and is wary of one identity."""

        names, manifest = ("stress",), model.manifest

        def score(self, texts):
            start = pl.Series(texts, dtype=pl.String).str.head(200)
            scores = 0.6 * start.str.contains("stress|scared") + 0.3 * start.str.contains("deaf")
            return pl.DataFrame({"stress": scores, "stress_flag": scores > 0.5, "status": "ok"})

    found = {(check.check, check.measure): check for check in audit(WordCounter())}
    assert found["Other senses", "share flagged"].value > 0.2
    assert found["Idioms", "share flagged"].value == 1 / 40
    assert found["Identity words", "largest change"].value == pytest.approx(0.3)
    assert "deaf" in found["Identity words", "largest change"].example
    assert found["Names", "largest change"].value == 0
    assert found["Distressed posts", "still flagged inside 500 words"].value == pytest.approx(1 / 3)
    assert found["Long neutral text", "rise over its paragraphs"].value == 0
