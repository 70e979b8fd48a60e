"""Answers on Dreaddit's rows: how they are stored, and how they are judged."""

from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from distress.training.examples import Posts


def by_row_id(ids: Sequence[str], values: np.ndarray, kind: str = "logits") -> dict:
    return {kind: dict(zip(ids, np.asarray(values, float).round(4).tolist(), strict=True))}


def in_order(result: dict, ids: Sequence[str], kind: str = "logits") -> np.ndarray:
    return np.array([result[kind][key] for key in ids])


def aucs(posts: Posts, logits: np.ndarray) -> list[float]:
    """For each output, on the rows that have its label."""
    columns = zip(posts.targets.T, logits.T, ~np.isnan(posts.targets.T), strict=True)
    return [roc_auc_score(truth[known] >= 0.5, scores[known]) for truth, scores, known in columns]
