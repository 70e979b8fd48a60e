"""Assess models, or the scores that it already holds, on a file of labelled posts."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import polars as pl

from distress.evaluation.answers import Answers
from distress.evaluation.assessment import Assessment, assess
from distress.evaluation.score_columns import outputs_in
from distress.evaluation.sheet import ID_COLUMN
from distress.posts import InputError, find_column, find_text_columns, read_table
from distress.posts.labels import LabelledPosts, Labels, groups_in, labels_in, read_labelled
from distress.posts.labels_classes import class_key
from distress.scoring import Scorer


def read_posts(
    path: Path,
    *,
    text_column: str | None = None,
    label_columns: Sequence[str] = (),
    positive: Sequence[str] = (),
    group_column: str | None = None,
    score_columns: Sequence[str] = (),
    needs_text: bool = True,
) -> tuple[LabelledPosts, list[str]]:
    """The labelled posts and their score columns. Stored scores can be assessed without the posts' text."""
    if needs_text and not score_columns:
        posts = read_labelled(
            path,
            text_column=text_column,
            label_columns=label_columns,
            positive=positive,
            group_column=group_column,
            allow_one_class=True,
        )
        if not label_columns and posts.labels.columns == _machine_labels(posts.table):
            posts = replace(posts, labels=_peoples_labels(posts.table, positive))
        return posts, []
    table = read_table(path, expect=[*label_columns, *score_columns])
    scores = [find_column(name, table.columns, str(path)) for name in score_columns]
    named = [find_column(name, table.columns, str(path)) for name in label_columns]
    if named:
        labels = labels_in(table, label_columns=named, positive=positive, allow_one_class=True)
    else:
        labels = _peoples_labels(table, positive, scores)
    text_columns: tuple[str, ...] = (find_column(text_column, table.columns, str(path)),) if text_column else ()
    with suppress(*() if needs_text else (InputError,)):
        text_columns = text_columns or find_text_columns(table.drop(*scores, *labels.columns), str(path))
    joined = pl.concat_str(text_columns or [pl.lit(None, pl.String)], separator="\n\n", ignore_nulls=True)
    texts = table.with_columns(text=joined)["text"].to_list()
    groups = groups_in(table, group_column) if group_column else None
    return LabelledPosts(texts, labels, groups, table, []), scores


def stored_scores(posts: LabelledPosts) -> list[str]:
    """The score columns of a file, such as a review's export, that has them for each of its labels."""
    stored = {class_key(name): name for name in outputs_in(posts.table.columns)}
    found = [stored[key] for key in map(class_key, posts.labels.names) if key in stored]
    if len(found) == len(posts.labels.names):
        # The model may know a class that these labels lack.
        return [*stored.values()] if posts.labels.exclusive else found
    # `distress label` names its scores after the classes.
    if len(posts.labels.names) == 1 and _machine_labels(posts.table) not in ((), posts.labels.columns):
        about = stored.get(class_key(posts.labels.classes[0][1]))
        return [about] if about else [*stored.values()] if len(stored) == 1 else []
    return []


def assess_posts(
    posts: LabelledPosts,
    models: Mapping[str, Scorer],
    score_columns: Sequence[str] = (),
    *,
    target: str | None = None,
    positive_is_set: bool = False,
) -> Assessment:
    """With several labels the score columns are one model's outputs; with one label, a model each."""
    labels = posts.labels
    texts = [text if labelled else None for text, labelled in zip(posts.texts, labels.labelled, strict=True)]
    answers = [Answers.of_model(model, texts, name) for name, model in models.items()]
    if not positive_is_set and answers and (trained := answers[0].trained_positive(labels)):
        labels = labels_in(posts.table, label_columns=labels.columns, positive=trained, allow_one_class=True)
    together = len(labels.names) > 1 and score_columns
    answers += [
        Answers.of_columns(posts.table, columns, labels)
        for columns in ([score_columns] if together else [[name] for name in score_columns])
    ]
    assessment = assess(labels, answers, target=target, groups=posts.groups)
    if ID_COLUMN in posts.table.columns or (stored_scores(posts) and not labels.labelled.all()):
        chosen = "If the labelled posts were chosen by their scores, these figures do not hold for all posts."
        return replace(assessment, warnings=[*assessment.warnings, chosen])
    return assessment


def _machine_labels(table: pl.DataFrame) -> tuple[str, ...]:
    """The column that `distress label` writes after its flags."""
    flags = outputs_in(table.columns).values()
    return tuple(name for before, name in pairwise(table.columns) if before in flags and name == "label")


def _peoples_labels(table: pl.DataFrame, positive: Sequence[str], scores: Sequence[str] = ()) -> Labels:
    """A labeller held against its own labels would be perfect, so those count only if the user names them."""
    outputs = outputs_in(table.columns)
    answers = {*scores, *outputs, *outputs.values(), *_machine_labels(table)}
    return labels_in(table.drop(answers), positive=positive, allow_one_class=True)
