import json
import math

import pytest
from scipy.special import expit

from distress import extras
from distress.evaluation.faithfulness import faithfulness
from distress.posts import InputError
from distress.reports import Report
from distress.reports.faithfulness import faithfulness_data, faithfulness_section

# Ten words each, so the rationales have 1, 1, 1, 2 and 5.
FLAGGED = "I am terrified and anxious about the rent this week"
CALM = "I am happy about the garden and the game today"


def figures(comparison, output="stress"):
    return {each.method: each for each in comparison.figures if each.output == output}


def test_the_figures_of_a_flagged_post(summing):
    (comparison,) = faithfulness(summing(), [FLAGGED, None, "[removed]"], methods=["readout"]).comparisons
    found, whole = figures(comparison)["readout"], expit(4)
    assert (comparison.posts, found.flagged, found.share_of_lime) == (1, 1, None)
    assert found.comprehensiveness.value == pytest.approx(whole - (3 * expit(1) + 2 * expit(-1)) / 5)
    assert found.sufficiency.value == pytest.approx(whole - (3 * expit(2) + 2 * whole) / 5)
    assert found.top_word.value == pytest.approx(whole - expit(1))
    assert found.top_five.value == pytest.approx(whole - expit(-1))


def test_an_unflagged_post_loses_the_words_against_the_flag(summing):
    found = figures(faithfulness(summing(), [CALM], methods=["occlusion"]).comparisons[0])["occlusion"]
    assert found.top_word.value == pytest.approx(expit(-1) - expit(-2.5))
    assert found.flagged == 0
    assert math.isnan(found.top_five.value)


def test_slow_methods_meet_the_others_on_the_same_posts(summing):
    shares = []
    result = faithfulness(
        summing(), [FLAGGED, CALM] * 30, posts=40, slow_posts=4, progress=lambda count, share: shares.append(share)
    )
    many, few = result.comparisons
    assert (many.posts, list(figures(many))) == (40, ["readout", "occlusion", "random"])
    assert (few.posts, list(figures(few))) == (4, ["readout", "occlusion", "lime", "shap", "random"])
    assert figures(few)["readout"].share_of_lime == pytest.approx((1, 1, 1))
    assert figures(many)["random"].comprehensiveness.high < figures(many)["readout"].comprehensiveness.low
    assert list(result.milliseconds) == ["score", "readout", "occlusion", "lime", "shap"]
    assert shares[-1] == pytest.approx(1)
    page = Report("Evaluation", [faithfulness_section({"summing": result})]).html()
    data = json.dumps(faithfulness_data(result))
    assert "100% [100%, 100%]" in page
    assert '"comprehensiveness": {"value"' in data
    assert "terrified" not in page + data


def test_a_seed_repeats_the_figures(summing):
    texts = [FLAGGED + " and more" * count for count in range(20)]
    runs = [faithfulness(summing(("stress",)), texts, methods=["readout"], posts=8, seed=seed) for seed in (1, 1, 2)]
    assert runs[0].comparisons == runs[1].comparisons != runs[2].comparisons


def test_exclusive_classes_are_tested_on_the_likeliest(summing):
    model = summing(("fear", "gloom", "joy"), exclusive=True)
    (comparison,) = faithfulness(model, [CALM], methods=["occlusion"]).comparisons
    joy = math.e / (math.exp(-1.5) + math.exp(-1) + math.e)
    assert figures(comparison, "likeliest class")["occlusion"].top_word.value == pytest.approx(joy - 1 / 3)


def test_without_the_extra_the_rest_still_run(summing, monkeypatch):
    monkeypatch.setitem(extras.MODULES, "explain", ("no_such_module",))
    result = faithfulness(summing(), [FLAGGED])
    assert list(figures(result.comparisons[0])) == ["readout", "occlusion", "random"]
    assert "pip install" in result.notes[0]
    with pytest.raises(extras.MissingExtraError):
        summing().explain(FLAGGED, method="lime")


def test_posts_that_cannot_be_scored_are_refused(summing):
    with pytest.raises(InputError, match="No post can be scored"):
        faithfulness(summing(), [None, "[deleted]"])
