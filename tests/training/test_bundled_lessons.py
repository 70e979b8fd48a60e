"""How the bundled model's teachers and counterfactuals become lessons."""

from random import Random

import numpy as np
import pytest

from distress.evaluation.audit import _lines
from distress.training.bundled import second_opinions
from distress.training.bundled.corpus import with_targets
from distress.training.bundled.counterfactuals import counterfactuals, denials_and_sayings, self_descriptions
from distress.training.classical import LOGISTIC_REGRESSION
from distress.training.loop import Run
from distress.training.progress import silent

LOW, CALM = "nothing matters and everything feels empty", "we baked bread and walked to the harbour"


def linear_teacher(outputs):
    posts = with_targets([LOW] * 20, *[1] * outputs).joined(with_targets([CALM] * 20, *[0] * outputs))
    return LOGISTIC_REGRESSION.fit(posts, posts, Run())


def test_the_second_teacher_is_averaged_in_only_for_long_passages_that_are_not_calm(tmp_path):
    teacher, long_low, long_calm = linear_teacher(2), f"{LOW} " * 8, f"{CALM} " * 8
    first = {LOW: [1, 2], long_low: [3, 4], long_calm: [-1, -2], f"{long_low} again": [-3, -4]}
    expected, share = dict(first), second_opinions.ROBERTAS_SHARE
    for text in long_low, long_calm:
        expected[text] = np.average([first[text], teacher.logits([text])[0]], axis=0, weights=[1 - share, share])
    # The second call has no teacher, so it must find the answers that the first one kept.
    for asked in teacher, None:
        texts, logits = second_opinions.with_roberta(list(first), np.array([*first.values()]), asked, tmp_path, silent)
        assert sorted(texts) == sorted(first)
        np.testing.assert_allclose(logits, [expected[text] for text in texts], atol=1e-4)


def test_the_forum_ranks_the_distressed_and_leaves_stress_alone():
    texts, logits = [LOW, CALM, CALM], np.array([[0, 2], [0, 5], [0, -5]], np.float32)
    stress, depression = second_opinions.with_forum(texts, logits, linear_teacher(1).logits(texts)).targets.T
    assert stress == pytest.approx(0.5)
    assert depression[0] > depression[1] > 0.5
    assert depression[2] < 0.05


def test_no_sentence_of_the_audit_is_written_for_training_but_the_barest():
    taught = with_targets([CALM, f"I planted some leeks. {CALM} {CALM}", f"{CALM} {CALM} {CALM}"], 0.01, 0.01)
    described = self_descriptions(taught, Random(0))
    assert any("I planted some leeks" in text for text in described.texts)
    trained_on = "\n".join(
        described.joined(*(make(taught, Random(0)) for make in (counterfactuals, denials_and_sayings))).texts
    )
    frames = [max(frame.split("{}"), key=len) for frame in _lines("identity_frames") + _lines("name_frames")]
    sentences = frames + _lines("idioms") + _lines("negations") + _lines("senses") + _lines("distressed")
    assert {text for text in sentences if text.rstrip(".") in trained_on} == {"I am ", "My name is "}


def test_a_calm_passage_can_be_spared_the_forums_rise():
    logits, forum = np.array([[-4, -2], [2, -2]], np.float32), linear_teacher(1).logits([LOW, LOW])
    (_, calm), (_, stressed) = second_opinions.with_forum([LOW, LOW], logits, forum, spare_calm=True).targets
    assert calm < 0.15 < 0.5 < stressed
