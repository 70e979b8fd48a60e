"""The model card, generated from the run."""

import html
from collections.abc import Sequence

from distress.evaluation.metrics import METRICS, Predictions, metrics_with_intervals
from distress.model import Model
from distress.reports.page import NOTICE, Table
from distress.training.examples import Posts

SHOWN_METRICS = ("f1", "auc", "balanced_accuracy", "precision", "recall", "ece")


def predictions_on(model: Model, posts: Posts) -> Predictions:
    probabilities = model.probabilities(model.read(posts.texts).logits)
    return Predictions.of(posts.targets, probabilities, thresholds=model.thresholds, exclusive=posts.exclusive)


def validation_table(model: Model, valid: Posts) -> Table:
    figures = metrics_with_intervals(predictions_on(model, valid), resamples=1000)
    return Table(["Metric", "Validation [95% interval]"], [[METRICS[name], figures[name]] for name in SHOWN_METRICS])


def model_card(model: Model, sections: dict[str, Sequence[str | Table]]) -> str:
    """Markdown: what every card says, then the given sections. A string is a paragraph, and stays as it is."""
    manifest = model.manifest
    outputs = Table(
        ["Output", "Classes", "Flagged from"],
        [
            [o.name, " / ".join(o.classes) or None, "the likeliest" if manifest.exclusive else o.threshold]
            for o in manifest.outputs
        ],
    )
    language = "English only" if manifest.english_only else "any language"
    parts = [
        f"# Model card: {as_text(manifest.name)} {manifest.version}",
        NOTICE,
        f"It reads {language}, {manifest.window:,} tokens at a time. Open it with `distress.load` or `--model`.",
    ]
    for title, blocks in {"Outputs": [outputs], **sections}.items():
        parts += [f"## {title}", *(block if isinstance(block, str) else markdown(block) for block in blocks)]
    return "\n\n".join(parts) + "\n"


def markdown(table: Table) -> str:
    rows = [table.header, ["---"] * len(table.header), *table.cells]
    return "\n".join(f"| {' | '.join(map(as_text, row))} |" for row in rows)


def as_text(words: str) -> str:
    """Users' words, such as a class name, so that they make no tag, link or table cell."""
    return html.escape(" ".join(words.split()), quote=False).replace("|", "\\|").replace("](", "]\\(")
