import numpy as np
import polars as pl
import pytest
from transformers import pipeline

from distress.labelling import entailment
from distress.labelling.labeller import Labeller
from distress.labelling.scheme import DEFAULT_THRESHOLD, TEMPLATE, choose_scheme
from distress.posts import InputError
from tests.labelling.tiny_nli import tiny_nli
from tests.tiny import tiny_encoder, tiny_posts

TEXTS = [*tiny_posts(3)[0], "Tired.", "The rent is late and I cannot sleep at all. " * 6]


@pytest.fixture
def fp32(monkeypatch):
    monkeypatch.setattr(entailment, "has_bf16", lambda device: False)


@pytest.mark.parametrize("multi", [False, True])
@pytest.mark.parametrize(
    ("layout", "classes"),
    [("bert", ("contradiction", "neutral", "entailment")), ("deberta-v2", ("entailment", "not_entailment"))],
)
def test_scores_are_those_of_the_transformers_pipeline(tmp_path, fp32, layout, classes, multi):
    name, labels = tiny_nli(tmp_path, layout, classes), ["calm", "very sad", "angry"]
    ours = Labeller(name, choose_scheme(labels, multi=multi)).label(TEXTS)
    theirs = pipeline("zero-shot-classification", name, device="cpu")(
        TEXTS, labels, hypothesis_template=TEMPLATE, multi_label=multi
    )
    for row, answer in zip(ours.iter_rows(named=True), theirs, strict=True):
        assert [row[label] for label in answer["labels"]] == pytest.approx(answer["scores"], abs=2e-4)
        expected = [label for label in labels if row[label] >= 0.5] if multi else answer["labels"][:1]
        assert row["label"] == ("; ".join(expected) or "none")
    assert ours["calm"].std() > 0.001


def test_a_score_does_not_depend_on_the_other_posts(nli, fp32):
    labeller = Labeller(nli)
    alone = pl.concat(labeller.label([text]) for text in TEXTS)
    assert labeller.label(TEXTS)["depressive"].to_list() == pytest.approx(alone["depressive"].to_list(), abs=2e-4)


def test_a_long_post_is_read_to_its_end_and_length_alone_changes_nothing(nli, fp32):
    model = entailment.EntailmentModel(nli)
    part = "the garden is green " * 30
    once, often, other = model.logits([part, part * 4, part * 3 + "i feel so low " * 30], ["It is sad."])
    assert often == pytest.approx(once, abs=1e-4)
    assert np.abs(other - once).max() > 0.01


def test_posts_that_cannot_be_read_get_a_status_and_no_label(nli):
    texts = [None, "https://example.org !!", "[removed]", "Мне сегодня очень грустно", "a " * 50_001, "Fine."]
    table = Labeller(nli).label(texts)
    assert table["status"].to_list() == ["empty", "empty", "deleted", "not_english", "too_long", "ok"]
    assert table.select("depressive", "depressive_flag", "label").null_count().row(0) == (5, 5, 5)
    assert Labeller(nli).label([None]).schema == Labeller(nli).label([]).schema == table.schema


def test_the_validated_cut_is_for_the_default_labeller_and_wording_only():
    assert choose_scheme(["non-depressive", "depressive"]) == choose_scheme()
    assert choose_scheme().threshold == DEFAULT_THRESHOLD
    assert choose_scheme(labeller="another").threshold == choose_scheme(template=TEMPLATE).threshold == 0.5


@pytest.mark.parametrize("name", [tiny_encoder, str])
def test_a_folder_without_an_nli_model_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=r"cannot be loaded.*--labeller"):
        Labeller(name(tmp_path))
