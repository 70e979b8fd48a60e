"""Models against people's labels: metrics, errors, and paired tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from distress.evaluation.answers import Answers, Matched, match
from distress.evaluation.metrics import Estimate, Mask, Predictions, default_resamples, metrics_with_intervals
from distress.evaluation.significance import Difference, McNemar, bonferroni, mcnemar, paired_bootstrap
from distress.posts import InputError
from distress.posts.columns import list_names
from distress.posts.labels import Labels

FEW_ROWS = 30
WORST_ERRORS = 20


@dataclass(frozen=True)
class Error:
    """A wrong answer. `row` counts the file's rows from 1, and `confidence` is in the wrong answer."""

    row: int
    label: str
    predicted: str
    confidence: float


@dataclass(frozen=True)
class Unscored:
    """Labelled rows that a model gave no score, and how many of them have a positive label."""

    status: str
    rows: int
    positive: int | None


@dataclass(frozen=True)
class Result:
    """One model. `outputs` are its own names for the labels, and `by_label` is empty if there is only one."""

    name: str
    outputs: tuple[str, ...]
    predictions: Predictions
    metrics: dict[str, Estimate]
    by_label: dict[str, dict[str, Estimate]]
    unscored: list[Unscored]
    errors: list[Error]


@dataclass(frozen=True)
class Comparison:
    """Two models on the same rows. `adjusted_p` is McNemar's p-value after Bonferroni over all pairs."""

    first: str
    second: str
    mcnemar: McNemar
    adjusted_p: float
    differences: dict[str, Difference]


@dataclass(frozen=True)
class Assessment:
    """Every model on the rows that have a label and that all of them scored."""

    labels: Labels
    names: tuple[str, ...]
    evaluated: Mask
    resamples: int
    results: list[Result]
    comparisons: list[Comparison]
    warnings: list[str]


def assess(
    labels: Labels, models: Sequence[Answers], *, target: str | None = None, groups: Sequence[str] | None = None
) -> Assessment:
    """Rows that share a group, such as an author, are resampled together."""
    if target is not None and all(answers.output_named(target) is None for answers in models):
        outputs = list(dict.fromkeys(name for answers in models for name in answers.outputs))
        raise InputError(f"no model has the output '{target}'; choose --target from {list_names(outputs)}")
    matches = [match(answers, labels, target) for answers in models]
    names = matches[0].labels
    if any([*map(str.casefold, other.labels)] != [*map(str.casefold, names)] for other in matches):
        raise InputError("the models score different labels; compare them on one, with --target")
    evaluated = np.logical_and.reduce([each.predictions.known.any(axis=1) for each in matches])
    if not evaluated.any():
        statuses = sorted({status for answers in models for status in answers.statuses.unique()} - {"ok"})
        raise InputError(f"no labelled row could be scored ({', '.join(statuses)}); check --text-column")

    resamples = default_resamples(int(evaluated.sum()) * len(names))
    clusters = None if groups is None else np.unique(np.array(groups, dtype=object), return_inverse=True)[1]
    clusters = None if clusters is None else clusters[evaluated]
    results = [
        _result(answers, matched, labels, evaluated, resamples, clusters)
        for answers, matched in zip(models, matches, strict=True)
    ]
    pairs = list(combinations(results, 2))
    tests = [mcnemar(first.predictions.correct, second.predictions.correct) for first, second in pairs]
    comparisons = [
        Comparison(
            first.name,
            second.name,
            test,
            adjusted,
            paired_bootstrap(first.predictions, second.predictions, resamples=resamples, groups=clusters),
        )
        for (first, second), test, adjusted in zip(
            pairs, tests, bonferroni([test.p_value for test in tests]), strict=True
        )
    ]
    warnings = _warnings(labels, names, results[0].predictions)
    return Assessment(labels, names, evaluated, resamples, results, comparisons, warnings)


def confusion(predictions: Predictions) -> NDArray[np.int64]:
    """Counts [true class, predicted class], of exclusive classes or of one output (negative first)."""
    known = predictions.known.all(axis=1)
    truth, flags = predictions.truth[known], predictions.flags[known]
    if not predictions.exclusive:
        truth, flags = np.hstack([~truth, truth]), np.hstack([~flags, flags])
    return np.asarray(truth.T.astype(np.int64) @ flags)


def _result(
    answers: Answers, matched: Matched, labels: Labels, evaluated: Mask, resamples: int, groups: NDArray[np.intp] | None
) -> Result:
    whole = matched.predictions
    predictions = whole.rows(evaluated)
    by_label = {
        name: metrics_with_intervals(predictions.output(index), resamples=resamples, groups=groups)
        for index, name in enumerate(matched.labels)
        if len(matched.labels) > 1
    }
    unscored = []
    for status in sorted(set(answers.statuses.unique()) - {"ok"}):
        rows = (answers.statuses == status).to_numpy() & labels.labelled
        positive = None if whole.exclusive else int(whole.truth[rows].any(axis=1).sum())
        if rows.any():
            unscored.append(Unscored(status, int(rows.sum()), positive))
    overall = metrics_with_intervals(predictions, resamples=resamples, groups=groups)
    errors = _worst_errors(predictions, matched.labels, np.flatnonzero(evaluated) + 1)
    return Result(answers.name, matched.outputs, predictions, overall, by_label, unscored, errors)


def _worst_errors(p: Predictions, names: Sequence[str], rows: NDArray[np.intp]) -> list[Error]:
    """The most confident false alarms and the most confident misses, half of the list each."""
    false_alarms, misses = p.known & p.flags & ~p.truth, p.known & ~p.flags & p.truth
    kinds = [false_alarms] if p.exclusive else [misses, false_alarms]
    confidence = np.where(p.flags, p.probabilities, 1 - p.probabilities)
    errors = []
    for wrong in kinds:
        worst = np.argsort(-confidence[wrong], kind="stable")[: WORST_ERRORS // len(kinds)]
        for row, output in np.argwhere(wrong)[worst]:
            name, other = (names[output], f"not {names[output]}") if len(names) > 1 else ("positive", "negative")
            if p.exclusive:
                other = names[p.truth[row].argmax()]
            label, predicted = (other, name) if p.flags[row, output] else (name, other)
            errors.append(Error(int(rows[row]), label, predicted, float(confidence[row, output])))
    return errors


def _warnings(labels: Labels, names: Sequence[str], predictions: Predictions) -> list[str]:
    warnings = []
    if not predictions.exclusive and (skipped := [name for name in labels.names if name not in names]):
        warnings.append(f"Not evaluated: {list_names(skipped)}.")
    positives = (predictions.truth & predictions.known).sum(axis=0)
    smaller = np.minimum(positives, predictions.known.sum(axis=0) - positives)
    if few := [name for name, count in zip(names, smaller, strict=True) if count < FEW_ROWS]:
        warnings.append(
            f"{list_names(few)}: one class has fewer than {FEW_ROWS} rows, so the intervals may be too narrow."
        )
    return warnings
