import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from distress.posts import InputError
from distress.posts.labels import encode_labels, labels_in, read_labelled


def targets(cells, **options):
    return encode_labels({"label": cells}, **options).targets[:, 0].tolist()


@pytest.mark.parametrize(
    "cells",
    [
        [1, 0, 1],
        ["1.0", "0", " 1"],
        ["1,0", "0,0", "1,0"],
        [True, False, True],
        np.array([True, False, True]),
        ["Yes", "no", "TRUE"],
        ["WAHR", "FALSCH", "WAHR"],
        ["T", "f", "t"],
        [1, -1, 1],
        [4, 0, 4],
        ["stress", "Not stress", "Stress "],
        ["depressive", "non-depressive", "depressive"],
        ["Stressed", "unstressed", "stressed"],
        ["anxiety", "normal", "anxiety"],
        ["depression", "teenagers", "depression"],
        ["positive", "negative", "positive"],
    ],
)
def test_every_spelling_of_a_binary_label_gives_the_same_targets(cells):
    assert targets(cells) == [1, 0, 1]


@given(st.permutations(["b", "B ", "a", "c", "C", None]))
def test_classes_do_not_depend_on_the_order_of_the_rows(cells):
    labels = encode_labels({"topic": cells})
    assert labels.names == ("a", "b", "c")
    assert labels.exclusive
    for cell, row in zip(cells, labels.targets, strict=True):
        assert np.isnan(row).all() if cell is None else labels.names[row.argmax()] == cell.strip().lower()


def test_the_positive_class_is_printed_and_can_be_set():
    labels = encode_labels({"mood": ["calm", "tense", "tense", ""]}, positive="CALM")
    assert (labels.names, labels.classes) == (("mood",), (("tense", "calm"),))
    assert "positive class is calm (1), against tense (2); rows without a label: 1" in labels.describe()


def test_several_positive_classes_make_graded_labels_binary():
    assert targets(["minimum", "mild", "Severe", "minimum"], positive=["mild", "severe"]) == [0, 1, 1, 0]


def test_the_callers_own_values_come_back_in_the_order_of_the_outputs():
    assert encode_labels({"y": [10, 2, 1]}).values == ((1, 2, 10),)
    assert encode_labels({"y": [True, False]}).values == ((False, True),)


def test_soft_and_missing_labels():
    found = targets([0.25, "0,75", 1, float("nan"), "NA"])
    np.testing.assert_array_equal(found, [0.25, 0.75, 1, np.nan, np.nan])


@pytest.mark.parametrize(
    "cells", [["1", "2", "1,2"], ["a", "b", "a; b"], [["a"], ["b"], ["b", "a"]], ['["a"]', '["b"]', '["a","b"]']]
)
def test_a_cell_may_hold_several_classes(cells):
    labels = encode_labels({"tags": cells})
    assert labels.targets.tolist() == [[1, 0], [0, 1], [1, 1]]
    assert not labels.exclusive


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"label": [1, 1]}, {}, "one class"),
        ({"label": ["stress", "Stress"]}, {}, "one class"),
        ({"label": [None, " "]}, {}, "is empty"),
        ({"label": [0.5, 7.5]}, {}, "row 2 has '7.5'"),
        ({"label": ["a", "b"]}, {"positive": "c"}, "'label' has a, b"),
        ({"label": list(range(500))}, {}, "500 different values"),
        ({"a": [0, 1, 1], "b": ["x", "w", "z"]}, {}, "must have two"),
    ],
)
def test_unusable_labels_say_why(columns, options, message):
    with pytest.raises(InputError, match=message):
        encode_labels(columns, **options)


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ([" Label ", "other"], ("Label",)),
        (["true_label", "predicted_label"], ("true_label",)),
        (["label", "stress", "stress_flag", "stress_label"], ("stress",)),
        (["stress_label", "depression_label"], ("stress", "depression")),
        (["stress", "stress_flag", "verdict"], ("verdict",)),
        (["social", "physical"], ("social", "physical")),
    ],
)
def test_the_label_columns_are_found(columns, names):
    table = pl.DataFrame({"id": [1, 2, 3, 4], "text": list("abcd")} | {name: [0, 1, 0, 1] for name in columns})
    assert labels_in(table).names == names


def test_an_unclear_label_column_is_asked_for():
    table = pl.DataFrame({"text": list("abcd"), "forum": list("uuvv"), "verdict": [0, 1, 0, 1]})
    with pytest.raises(InputError, match="'forum', 'verdict' with --label-column"):
        labels_in(table)


def test_a_review_export_is_read_without_options(tmp_path):
    path = tmp_path / "review.csv"
    path.write_text(
        "text,author,stress,stress_flag,depression,depression_flag,stress_label,depression_label\n"
        "The deadline has me shaking,a,0.9,true,0.2,false,1,\n"
        "We baked bread on Sunday,,0.1,false,0.1,false,0,\n"
        "Nobody has read this one,,0.5,true,0.1,false,,\n"
    )
    posts = read_labelled(path, group_column="Author")
    assert posts.labels.names == ("stress",)
    assert posts.labels.labelled.tolist() == [True, True, False]
    assert posts.texts[1] == "We baked bread on Sunday"
    assert len(set(posts.groups)) == 3
