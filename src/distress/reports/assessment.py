"""An assessment as tables, as report sections, and as plain data."""

from collections.abc import Sequence
from dataclasses import asdict

from distress.evaluation.assessment import Assessment, Result, confusion
from distress.evaluation.metrics import METRICS, Estimate
from distress.reports.page import Block, Note, Plot, Section, Table

_BY_LABEL = ("precision", "recall", "f1", "auc", "ece")
_COMPARED = ("accuracy", "balanced_accuracy", "f1", "auc", "brier")
_MAX_PLOTTED_LABELS = 7
_QUOTED_CHARACTERS = 600


def summary(assessment: Assessment) -> list[str]:
    """Which rows and which outputs the figures rest on."""
    labelled, evaluated = int(assessment.labels.labelled.sum()), int(assessment.evaluated.sum())
    lines = [
        assessment.labels.describe(),
        f"Evaluated {evaluated:,} of {len(assessment.evaluated):,} rows"
        + (f"; {labelled - evaluated:,} labelled rows are left out." if labelled > evaluated else "."),
    ]
    return lines + [
        f"{result.name}: the output '{result.outputs[0]}' is held against '{assessment.names[0]}'."
        for result in assessment.results
        if len(result.outputs) == 1 and assessment.names[0] != result.outputs[0] != result.name
    ]


def tables(assessment: Assessment) -> list[Table]:
    """The figures, for a terminal."""
    return [*_metric_tables(assessment), *_unscored_tables(assessment), *_comparison_tables(assessment)]


def sections(assessment: Assessment, texts: Sequence[str | None] | None) -> list[Section]:
    """The figures with their plots. The worst errors quote `texts`."""
    data: list[Block] = [*summary(assessment), *map(Note, assessment.warnings), *_unscored_tables(assessment)]
    method = (
        f"Brackets hold 95% intervals from {assessment.resamples:,} bootstrap resamples. They show the "
        "noise of this sample, not how the model does on posts of another kind. Lower is better for the "
        "Brier score and the calibration error."
    )
    parts: dict[str, Sequence[Block]] = {
        "Data": data,
        "Metrics": [method, *_metric_tables(assessment)],
        "Paired tests": _comparison_tables(assessment),
        "Confusion": _confusion_plots(assessment),
        "Curves": _curve_plots(assessment),
        "Worst errors": [_error_table(result, texts) for result in assessment.results if result.errors],
    }
    return [Section(title, blocks) for title, blocks in parts.items() if blocks]


def as_data(assessment: Assessment) -> dict[str, object]:
    """Everything but the posts' text, for JSON."""
    labels = assessment.labels
    return {
        "rows": len(assessment.evaluated),
        "unlabelled": int((~labels.labelled).sum()),
        "evaluated": int(assessment.evaluated.sum()),
        "labels": assessment.names,
        "classes": dict(zip(labels.columns, labels.classes, strict=True)),
        "resamples": assessment.resamples,
        "warnings": assessment.warnings,
        "models": [
            {
                "name": result.name,
                "outputs": result.outputs,
                "metrics": _estimates(result.metrics),
                "by_label": {name: _estimates(figures) for name, figures in result.by_label.items()},
                "confusion": _confusions(assessment, result),
                "unscored": list(map(asdict, result.unscored)),
                "worst_errors": list(map(asdict, result.errors)),
            }
            for result in assessment.results
        ],
        "comparisons": [
            {
                "first": pair.first,
                "second": pair.second,
                "mcnemar": pair.mcnemar._asdict() | {"adjusted_p_value": pair.adjusted_p},
                "differences": {
                    name: difference.estimate._asdict() | {"p_value": difference.p_value}
                    for name, difference in pair.differences.items()
                },
            }
            for pair in assessment.comparisons
        ],
    }


def _estimates(figures: dict[str, Estimate]) -> dict[str, dict[str, float]]:
    return {name: estimate._asdict() for name, estimate in figures.items()}


def _confusions(assessment: Assessment, result: Result) -> dict[str, object]:
    if result.predictions.exclusive:
        return {assessment.labels.columns[0]: confusion(result.predictions).tolist()}
    return {name: confusion(result.predictions.output(i)).tolist() for i, name in enumerate(assessment.names)}


def _metric_tables(assessment: Assessment) -> list[Table]:
    results = assessment.results
    overall = Table(
        ["Metric", *(result.name for result in results)],
        [[title, *(result.metrics[name] for result in results)] for name, title in METRICS.items()],
        f"Over all {len(assessment.names)} labels, with macro averages." if len(assessment.names) > 1 else "",
    )
    return [overall] + [
        Table(
            ["Label", "Positive rows", *(METRICS[name] for name in _BY_LABEL)],
            [
                [label, int(positives), *(figures[name] for name in _BY_LABEL)]
                for (label, figures), positives in zip(
                    result.by_label.items(), result.predictions.truth.sum(axis=0), strict=True
                )
            ],
            f"{result.name}, by label.",
        )
        for result in results
        if result.by_label
    ]


def _unscored_tables(assessment: Assessment) -> list[Table]:
    rows = [[r.name, each.status, each.rows, each.positive] for r in assessment.results for each in r.unscored]
    caption = "Labelled rows without a score. They are in no metric; in use, the positive ones would be missed."
    return [Table(["Model", "Status", "Rows", "Positive"], rows, caption)] if rows else []


def _comparison_tables(assessment: Assessment) -> list[Table]:
    return [
        Table(
            ["Metric", "Difference", "p (bootstrap)"],
            [
                [METRICS[name], f"{pair.differences[name].estimate:+.3f}", _p(pair.differences[name].p_value)]
                for name in _COMPARED
            ],
            f"{pair.first} minus {pair.second}. Only the first is right on {pair.mcnemar.only_first:,} "
            f"rows, only the second on {pair.mcnemar.only_second:,}; McNemar's p is "
            f"{_p(pair.mcnemar.p_value)}"
            + (f", or {_p(pair.adjusted_p)} after Bonferroni." if len(assessment.comparisons) > 1 else "."),
        )
        for pair in assessment.comparisons
    ]


def _p(value: float) -> str:
    return "below 0.001" if value < 0.001 else f"{value:.3f}" if value <= 1 else "–"


def _confusion_plots(assessment: Assessment) -> list[Plot]:
    from distress.reports.classification import confusion_figure

    results, caption = (assessment.results, "Rows by label and prediction. The shade is the share of the label's rows.")
    if results[0].predictions.exclusive:
        return [Plot(confusion_figure({r.name: confusion(r.predictions) for r in results}, assessment.names), caption)]
    matrices = {
        name if len(results) == 1 else result.name if len(assessment.names) == 1 else f"{name}: {result.name}": (
            confusion(result.predictions.output(index))
        )
        for index, name in enumerate(assessment.names[:_MAX_PLOTTED_LABELS])
        for result in results
    }
    return [Plot(confusion_figure(matrices, ["negative", "positive"]), caption + _only_first(assessment))]


def _curve_plots(assessment: Assessment) -> list[Plot]:
    from distress.reports.classification import curves_figure

    names, results = assessment.names[:_MAX_PLOTTED_LABELS], assessment.results
    if len(names) == 1:
        panels = {f"'{names[0]}'": {result.name: result.predictions for result in results}}
    else:
        panels = {
            f"{result.name}, each label against the rest": {
                name: result.predictions.output(index) for index, name in enumerate(names)
            }
            for result in results
        }
    key = "Dots mark the threshold. Bars are 95% intervals. Dotted grey is chance, or perfect calibration."
    return [
        Plot(curves_figure(lines), f"Curves for {of}. {key}{_only_first(assessment)}") for of, lines in panels.items()
    ]


def _only_first(assessment: Assessment) -> str:
    return f" Only the first {_MAX_PLOTTED_LABELS} labels are drawn." * (len(assessment.names) > _MAX_PLOTTED_LABELS)


def _error_table(result: Result, texts: Sequence[str | None] | None) -> Table:
    header = ["Row", "Label", "Predicted", "Confidence"]
    rows: list[list[object]] = [[e.row, e.label, e.predicted, e.confidence] for e in result.errors]
    caption = f"The most confident errors of {result.name}."
    if texts is None:
        return Table(header, rows, caption)
    for row, error in zip(rows, result.errors, strict=True):
        text = texts[error.row - 1] or ""
        row.append(text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}…")
    return Table([*header, "Post"], rows, f"{caption} These are people's posts: think before sharing this page.")
