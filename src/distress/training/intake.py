"""A user's labelled rows, checked and split before any training starts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from distress.posts import InputError
from distress.posts.labels import Labels
from distress.scoring.pieces import pieces_of
from distress.scoring.status import Status, screen
from distress.training.examples import Posts
from distress.training.splitting import same_text, split

FEWEST_ROWS, FEWEST_IN_CLASS = 12, 3
# With more foreign posts than this, the model is meant for them, and it will refuse no language.
MOST_FOREIGN = 0.2


@dataclass(frozen=True)
class TrainingData:
    train: Posts
    valid: Posts
    labels: Labels
    english_only: bool
    remarks: list[str]  # what was left out or moved, for the user


def take_in(texts: Sequence[str | None], labels: Labels, groups: Sequence[object] | None, seed: int) -> TrainingData:
    if len(labels.targets) != len(texts) or (groups is not None and len(groups) != len(texts)):
        raise InputError(f"There are {len(texts):,} texts, but another number of labels or groups.")
    statuses = [_status(text) for text in texts]
    english_only = statuses.count(Status.NOT_ENGLISH) <= MOST_FOREIGN * (
        statuses.count(Status.OK) + statuses.count(Status.NOT_ENGLISH)
    )
    usable = {Status.OK} if english_only else {Status.OK, Status.NOT_ENGLISH}
    faults = [
        "without a label" if not labelled else None if status in usable else status.value
        for status, labelled in zip(statuses, labels.labelled, strict=True)
    ]
    rows = [row for row, fault in enumerate(faults) if fault is None]
    posts = Posts([texts[row] or "" for row in rows], labels.targets[rows], labels.exclusive)
    remarks = []
    if left_out := Counter(filter(None, faults)):
        remarks.append(f"Rows left out: {', '.join(f'{count:,} {fault}' for fault, count in left_out.items())}.")
    _check_enough(posts, labels.names, remarks)
    if repeats := len(posts) - int(same_text(posts.texts).max()) - 1:
        remarks.append(f"Duplicates: {repeats:,} rows repeat an earlier text. Copies stay on one side of the split.")
    train, valid = split(posts, None if groups is None else [groups[row] for row in rows], seed)
    return TrainingData(posts.take(train), posts.take(valid), labels, english_only, remarks)


def _status(text: str | None) -> Status:
    status, chunks = screen(text)
    wordless = status is Status.OK and not any(piece.is_word for chunk in chunks for piece in pieces_of(chunk))
    return Status.EMPTY if wordless else status


def _check_enough(posts: Posts, names: Sequence[str], remarks: list[str]) -> None:
    if len(posts) < FEWEST_ROWS:
        raise InputError(
            " ".join([f"Too few rows: {len(posts)} can be used, and training needs {FEWEST_ROWS}.", *remarks])
        )
    for name, column in zip(names, posts.targets.T, strict=True):
        yes, no = int(np.sum(column >= 0.5)), int(np.sum(column < 0.5))
        if min(yes, no) < FEWEST_IN_CLASS:
            raise InputError(
                f"Too few rows for '{name}': {yes} have it and {no} do not, and each side needs "
                f"{FEWEST_IN_CLASS}. Label more posts, or merge rare classes."
            )
