import subprocess
import sys

import numpy as np
import pytest

from distress.explaining.drivers import Driver, Drivers
from distress.explaining.methods import weigh
from distress.scoring import ModelError

POST = "I am anxious, not happy, and the terrifieds are empty 😭"
FILLER = "and that is what we did with the garden. "


def weights(explanation, name="stress"):
    return {word.word: word.weight for word in explanation.evidence[name]}


def log_odds(model, text):
    probabilities = model.probabilities(model.read([text]).logits)[0]
    return np.log(probabilities / (1 - probabilities))


@pytest.mark.parametrize("method", ["readout", "occlusion", "lime", "shap"])
def test_each_method_finds_the_true_weights_of_a_sum(summing, method):
    explanation = summing(scale=2.0).explain(POST, method=method)
    for name, truth in (
        ("stress", {"anxious": 4, "happy": -3, "terrifieds": 6.5, "😭": 1}),
        ("depression", {"anxious": 1, "happy": -2, "empty": 5, "😭": 2}),
    ):
        found = weights(explanation, name)
        assert found == pytest.approx({word: truth.get(word, 0) for word in found}, abs=0.1)


@pytest.mark.parametrize("method", ["readout", "occlusion", "lime", "shap"])
def test_a_word_in_the_last_window_is_found(summing, method):
    text = FILLER * 6 + "Now I am terrified."
    top = summing().explain(text, method=method).top("stress")[0]
    assert (top.word, top.start) == ("terrified", text.index("terrified"))


@pytest.mark.parametrize("method", ["occlusion", "lime", "shap"])
def test_a_post_of_one_word(summing, method):
    assert weights(summing().explain("anxious", method=method)) == {"anxious": pytest.approx(2, abs=0.1)}


@pytest.mark.parametrize("method", ["lime", "shap"])
def test_sampling_gives_the_same_weights_each_time(model, method):
    assert model.explain("I can't sleep at all", method=method) == model.explain("I can't sleep at all", method=method)


def test_occlusion_is_the_effect_of_deleting_the_word_from_the_text(model):
    text = "I lie awake every night and my heart is racing"
    for word, start, end, weight in model.explain(text, method="occlusion").evidence["depression"]:
        fall = log_odds(model, text) - log_odds(model, text[:start] + text[end:])
        assert weight == pytest.approx(fall[1], abs=1e-4), word


def test_occlusion_pools_windows_as_scoring_does(summing):
    model, text = summing(), "I am anxious. " + FILLER * 6 + "Now I am terrified."
    fall = log_odds(model, text) - log_odds(model, text.replace("terrified", "here"))
    assert weights(model.explain(text, method="occlusion"))["terrified"] == pytest.approx(fall[0], abs=1e-4)


def test_occlusion_reads_tokens_in_proportion_to_length(summing, monkeypatch):
    model, read = summing(), []
    run = model.engine.run
    monkeypatch.setattr(model.engine, "run", lambda windows, *rest: read.extend(windows) or run(windows, *rest))
    totals = []
    for repeats in (20, 200):
        read.clear()
        model.explain(FILLER * repeats, method="occlusion")
        totals.append(sum(map(len, read)))
    assert totals[1] < 12 * totals[0]


def test_a_word_that_is_cut_between_windows_keeps_its_weight(summing):
    model = summing(window=8)
    for lead in range(1, 6):
        text = "the " * lead + "terrifieds " * 4
        found = model.explain(text, method="occlusion").evidence["stress"][lead:]
        assert [word.word for word in found] == ["terrifieds"] * 4
        assert all(word.weight != 0 for word in found)


@pytest.mark.parametrize(("method", "tolerance"), [("occlusion", 1e-4), ("readout", 0.01)])
def test_a_class_is_weighed_against_its_rivals(summing, method, tolerance):
    model = summing(("fear", "gloom", "joy"), exclusive=True, scale=0.1)
    fall = log_odds(model, "I am anxious and happy") - log_odds(model, "I am and happy")
    explanation = model.explain("I am anxious and happy", method=method)
    assert [weights(explanation, name)["anxious"] for name in model.names] == pytest.approx(fall, abs=tolerance)


def test_attention_is_a_share_of_the_whole_post(model):
    found = [word.weight for word in model.explain(FILLER * 40, method="attention").evidence["stress"]]
    assert min(found) >= 0
    assert 0.1 < sum(found) <= 1.001


def test_a_model_without_a_readout_uses_occlusion(summing):
    plain = summing(readout=False)
    assert (summing().explain(POST).method, plain.explain(POST).method) == ("readout", "occlusion")
    assert plain.score([None, POST], explain=True).equals(summing().score([None, POST], explain=True))


@pytest.mark.parametrize(("method", "cause"), [("attention", "has no attention"), ("magic", "no method 'magic'")])
def test_an_unsuitable_method_names_the_others(summing, method, cause):
    with pytest.raises(ModelError, match=f"{cause}. Choose among: readout, occlusion, lime, shap"):
        summing().explain(POST, method=method)


def test_drivers_count_flagged_posts_across_blocks(summing):
    model = summing()
    drivers = Drivers(model.names)
    for texts in (["I am Anxious and anxious", "I am anxious but happy", None], ["anxious, terrified, happy"]):
        drivers.add(next(weigh(model, texts)))
    assert drivers.flagged == {"stress": 2, "depression": 1}
    assert drivers.strongest("stress") == [Driver("anxious", 2, 3.0), Driver("terrified", 1, 3.0)]


def test_the_default_method_needs_no_extra():
    code = (
        "import sys, distress; distress.load().explain('I am anxious')._repr_html_();"
        "assert not {'torch', 'shap', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
