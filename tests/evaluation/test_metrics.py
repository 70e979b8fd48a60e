import numpy as np
import pytest
from sklearn import metrics as reference
from statsmodels.stats.contingency_tables import mcnemar as reference_mcnemar

from distress.evaluation.metrics import (
    Estimate,
    Predictions,
    mean_with_interval,
    metrics,
    metrics_with_intervals,
    resampled_metrics,
    resampling_counts,
)
from distress.evaluation.significance import bonferroni, mcnemar, paired_bootstrap


def noisy(seed, shape=300, signal=0.3):
    """Labels, and scores with many ties."""
    random = np.random.default_rng(seed)
    truth = random.random(shape) < 0.4
    return truth, (signal * truth + (1 - signal) * random.random(shape)).round(2)


@pytest.mark.parametrize("seed", range(3))
def test_binary_metrics_agree_with_scikit_learn(seed):
    truth, scores = noisy(seed)
    flags = scores >= 0.45
    found = metrics(Predictions.of(truth, scores, thresholds=0.45))
    del found["ece"]
    assert found == pytest.approx(
        {
            "accuracy": reference.accuracy_score(truth, flags),
            "balanced_accuracy": reference.balanced_accuracy_score(truth, flags),
            "precision": reference.precision_score(truth, flags),
            "recall": reference.recall_score(truth, flags),
            "specificity": reference.recall_score(~truth, ~flags),
            "f1": reference.f1_score(truth, flags),
            "auc": reference.roc_auc_score(truth, scores),
            "brier": reference.brier_score_loss(truth, scores),
        }
    )


def test_multi_class_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    classes = random.integers(4, size=400)
    scores = (random.random((400, 4)) + 0.4 * np.eye(4)[classes]) * [1, 1, 1, 0.01]
    scores /= scores.sum(axis=1, keepdims=True)
    chosen = scores.argmax(axis=1)
    found = metrics(Predictions.of(np.eye(4)[classes], scores, exclusive=True))
    precision, recall, f1, _ = reference.precision_recall_fscore_support(
        classes, chosen, average="macro", zero_division=0
    )
    assert [found[name] for name in ("precision", "recall", "f1")] == pytest.approx([precision, recall, f1])
    assert found["accuracy"] == pytest.approx(reference.accuracy_score(classes, chosen))
    assert found["balanced_accuracy"] == pytest.approx(reference.balanced_accuracy_score(classes, chosen))
    assert found["auc"] == pytest.approx(reference.roc_auc_score(classes, scores, multi_class="ovr"))
    assert found["brier"] == pytest.approx(reference.brier_score_loss(classes, scores))


def test_multi_label_metrics_skip_only_the_missing_cells():
    truth, scores = noisy(1, (200, 2))
    targets = truth.astype(float)
    targets[:50, 1] = np.nan
    aucs = (reference.roc_auc_score(truth[:, 0], scores[:, 0]), reference.roc_auc_score(truth[50:, 1], scores[50:, 1]))
    assert metrics(Predictions.of(targets, scores))["auc"] == pytest.approx(np.mean(aucs))


def test_calibration_error_weights_each_bin_by_its_rows():
    found = metrics(Predictions.of([1, 0, 0, 0, 1], [0.15, 0.15, 0.15, 0.15, 1.0]))
    assert found["ece"] == pytest.approx(4 / 5 * 0.10)


def test_each_resample_equals_the_metrics_of_the_rows_drawn():
    truth, scores = noisy(2, 80)
    resampled = resampled_metrics(Predictions.of(truth, scores), resamples=5, seed=3)
    for index, counts in enumerate(next(resampling_counts(80, resamples=5, seed=3))):
        rows = np.repeat(np.arange(80), counts.astype(int))
        expected = metrics(Predictions.of(truth[rows], scores[rows]))
        assert {name: values[index] for name, values in resampled.items()} == pytest.approx(expected)


def test_copies_of_a_row_in_one_group_do_not_narrow_the_interval():
    truth, scores = noisy(0, 100)
    alone = metrics_with_intervals(Predictions.of(truth, scores), resamples=300)
    copies = Predictions.of(truth.repeat(5), scores.repeat(5))
    grouped = metrics_with_intervals(copies, resamples=300, groups=np.arange(100).repeat(5))
    assert grouped["auc"] == pytest.approx(alone["auc"])
    assert all(estimate.low <= estimate.value <= estimate.high for estimate in alone.values())


def test_one_class_has_no_auc():
    found = metrics_with_intervals(Predictions.of([0, 0, 0, 0], [0.1, 0.2, 0.3, 0.9]), resamples=50)
    assert str(found["auc"]) == "–"
    assert found["specificity"].value == 0.75


def test_the_interval_of_a_mean_is_two_standard_errors():
    values = np.random.default_rng(0).normal(size=400)
    estimate = mean_with_interval(values, resamples=4000)
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.06)
    assert f"{Estimate(0.5, 0.25, 0.75):.0%}" == "50% [25%, 75%]"


@pytest.mark.parametrize(("only_first", "only_second"), [(12, 3), (40, 61), (0, 7)])
def test_mcnemar_agrees_with_statsmodels(only_first, only_second):
    first = [True] * only_first + [False] * only_second + [True, False]
    second = [False] * only_first + [True] * only_second + [True, False]
    table = [[1, only_first], [only_second, 1]]
    found = mcnemar(first, second)
    assert found.p_value == pytest.approx(reference_mcnemar(table).pvalue)
    assert found.statistic == pytest.approx(reference_mcnemar(table, exact=False).statistic)


def test_bonferroni_stops_at_one():
    assert bonferroni([0.01, 0.6]) == [0.02, 1.0]


def test_the_paired_bootstrap_tells_a_better_model_from_the_same_one():
    strong, weak = (Predictions.of(*noisy(0, signal=signal)) for signal in (0.4, 0.1))
    better = paired_bootstrap(strong, weak, resamples=500)["auc"]
    assert better.estimate.low > 0
    assert better.p_value < 0.01
    assert paired_bootstrap(weak, weak, resamples=500)["auc"] == ((0, 0, 0), 1)
