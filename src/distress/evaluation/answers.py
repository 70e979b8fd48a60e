"""What a model answered for each row, and which of its outputs each label is about."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import polars as pl

from distress.evaluation.metrics import Floats, Mask, Predictions
from distress.evaluation.score_columns import flags_in, outputs_in, scores_in
from distress.posts import InputError
from distress.posts.columns import list_names
from distress.posts.labels import Labels
from distress.posts.labels_classes import class_key, read_column
from distress.scoring import Scorer

_SHARED_STEM = 6


@dataclass(frozen=True)
class Answers:
    """Probabilities and flags, [rows, outputs]. A row that was not scored is NaN, and its status says why."""

    name: str
    outputs: tuple[str, ...]
    probabilities: Floats
    flags: Mask
    statuses: pl.Series
    exclusive: bool = False
    # For a yes-or-no output, the classes that it was trained on: negative, positive.
    classes: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of_model(cls, model: Scorer, texts: Sequence[str | None], name: str | None = None) -> Self:
        scores = model.score(texts)
        flags = scores.select(pl.nth(range(len(model.names), 2 * len(model.names))).fill_null(False))
        return cls(
            name or model.manifest.name,
            model.names,
            scores[list(model.names)].to_numpy().astype(np.float64),
            flags.to_numpy(),
            scores["status"],
            model.manifest.exclusive,
            {output.name: output.classes for output in model.manifest.outputs if output.classes},
        )

    @classmethod
    def of_columns(cls, table: pl.DataFrame, columns: Sequence[str], labels: Labels) -> Self:
        """Scores that are already in a table, cut by their `_flag` columns or else at 0.5."""
        probabilities = np.column_stack([_probabilities(table[name], labels) for name in columns])
        flags = probabilities >= 0.5
        exclusive = labels.exclusive and len(columns) > 1
        if exclusive:
            flags = probabilities.argmax(axis=1)[:, None] == np.arange(len(columns))
        for index, name in enumerate(columns):
            if flag_column := outputs_in(table.columns).get(name):
                flags[:, index] = flags_in(table[flag_column]).fill_null(False)
        reasons = table.get_column("status", default=pl.Series([None])).cast(pl.String)
        statuses = pl.select(
            pl.when(pl.lit(pl.Series(probabilities.sum(axis=1)).is_not_nan()))
            .then(pl.lit("ok"))
            .otherwise(pl.lit(reasons.replace("ok", None).fill_null("no score")))
        ).to_series()
        title = columns[0] if len(columns) == 1 else "stored scores"
        return cls(title, tuple(columns), probabilities, flags, statuses, exclusive)

    def output_named(self, name: str) -> int | None:
        keys = [class_key(output) for output in self.outputs]
        return keys.index(class_key(name)) if class_key(name) in keys else None

    def trained_positive(self, labels: Labels) -> list[str]:
        """The positive classes that a one-output model learned, if the labels use the same classes."""
        if len(self.outputs) > 1 or len(labels.columns) > 1 or not self.classes:
            return []
        no, yes = (set(map(class_key, side.split(" or "))) for side in self.classes[self.outputs[0]])
        found = labels.classes[0]
        return [name for name in found if class_key(name) in yes] if set(map(class_key, found)) <= no | yes else []


@dataclass(frozen=True)
class Matched:
    """One model's predictions for the labels that it has outputs for."""

    labels: tuple[str, ...]
    outputs: tuple[str, ...]
    predictions: Predictions


def match(answers: Answers, labels: Labels, target: str | None = None) -> Matched:
    """Pair labels with outputs by name. `target` names the output where the names do not tell."""
    classes = labels.classes[0]
    if answers.exclusive and target is None and len(labels.columns) == 1:
        if (places := _places(answers, classes)) is not None:
            return _match_classes(answers, labels, places)
        if labels.exclusive:
            unknown = [name for name in classes if answers.output_named(name) is None]
            raise InputError(
                f"{answers.name} has no class {list_names(unknown)}; its classes are {list_names(answers.outputs)}"
            )
    if len(labels.names) == 1:
        pairs = {0: _only_output(answers, labels, target)}
    else:
        pairs = {
            label: output
            for label, name in enumerate(labels.names)
            if (output := answers.output_named(name)) is not None
            and (target is None or class_key(name) == class_key(target))
        }
    if not pairs:
        fix = "name the positive classes with --positive, once each" if labels.exclusive else "use --label-column"
        raise InputError(
            f"the labels are {list_names(labels.names)}, but {answers.name} scores {list_names(answers.outputs)}; {fix}"
        )
    chosen, outputs = list(pairs), list(pairs.values())
    targets, probabilities = labels.targets[:, chosen], answers.probabilities[:, outputs]
    flags = answers.flags[:, outputs]
    trained = answers.classes.get(answers.outputs[outputs[0]], ())
    if len(labels.names) == 1 and [*map(class_key, trained)] == [*map(class_key, classes[::-1])]:
        probabilities, flags = 1 - probabilities, ~flags
    known = ~np.isnan(targets) & ~np.isnan(probabilities)
    return Matched(
        tuple(labels.names[index] for index in chosen),
        tuple(answers.outputs[index] for index in outputs),
        Predictions(targets >= 0.5, known, np.nan_to_num(probabilities), flags),
    )


def _places(answers: Answers, names: Sequence[str]) -> list[int] | None:
    places = [place for name in names if (place := answers.output_named(name)) is not None]
    return places if len(places) == len(names) else None


def _match_classes(answers: Answers, labels: Labels, places: list[int]) -> Matched:
    """Over all of the model's classes, since it may predict one that these labels lack."""
    given = labels.targets if len(labels.names) > 1 else np.hstack([1 - labels.targets, labels.targets])
    targets = np.zeros_like(answers.probabilities)
    targets[:, places] = given
    targets[~labels.labelled] = np.nan
    order = sorted(range(len(answers.outputs)), key=lambda index: class_key(answers.outputs[index]) or "")
    names = tuple(answers.outputs[index] for index in order)
    return Matched(names, names, Predictions.of(targets[:, order], answers.probabilities[:, order], exclusive=True))


def _only_output(answers: Answers, labels: Labels, target: str | None) -> int:
    if len(answers.outputs) == 1:
        return 0
    for name in [target] if target else [labels.names[0], labels.classes[0][1]]:
        if (output := answers.output_named(name)) is not None:
            return output
    # `is_stressor` is about `stress`, and the class `depressive` about `depression`.
    words = f"{labels.names[0]} {labels.classes[0][1]}".casefold()
    alike = [index for index, name in enumerate(answers.outputs) if name.casefold()[:_SHARED_STEM] in words]
    if len(alike) == 1 and not target and len(answers.outputs[alike[0]]) >= _SHARED_STEM:
        return alike[0]
    raise InputError(
        f"say which output of {answers.name} the column '{labels.columns[0]}' is about: "
        + " or ".join(f"--target {name}" for name in answers.outputs[:10])
    )


def _probabilities(column: pl.Series, labels: Labels) -> Floats:
    """A column of probabilities or, where it holds words, of predicted classes."""
    if column.dtype.is_numeric() or column.cast(pl.String).str.contains(r"^\s*[\d.,]").any():
        return scores_in(column).cast(pl.Float64).to_numpy()
    read = read_column(column.name, column.to_list(), labels.classes[0][-1].split(" or "))
    if len(read.classes) > 2:
        raise InputError(f"'{column.name}' holds more than two classes; name the columns of their probabilities")
    return read.targets[:, 0].astype(np.float64)
