"""Draw a stratified sample of scored posts for a person to label."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from distress.evaluation.cells import Period, cells_by_period
from distress.evaluation.metrics import Floats
from distress.evaluation.score_files import first_rows, iter_columns
from distress.evaluation.scores import Scores
from distress.evaluation.shares import count_by
from distress.evaluation.sheet import ID_COLUMN, sample_id
from distress.evaluation.trends import MIN_LABELS
from distress.posts import InputError, find_column, find_text_columns

POSTS_A_GROUP = 60
DEFAULT_SIZES = (400, 3_000)

# Bands of a post's highest score. Uncertain posts are drawn more often (Neyman), but only mildly, so that the
# sample stays good when the model is confidently wrong.
_BAND_EDGES = (0.2, 0.5, 0.8)
_BAND_RATES = np.array([0.3, 0.5, 0.5, 0.35])
_TEXT_ROWS_AT_ONCE = 20_000
# A spreadsheet's cell holds 32,767.
_MAX_CHARACTERS = 30_000


@dataclass(frozen=True)
class Sample:
    """Rows of the scores in a random order, each with the inverse of its chance of being drawn."""

    rows: NDArray[np.intp]
    weights: Floats
    groups: int
    groups_with_enough: int


def draw_sample(scores: Scores, *, every: Period | None = None, size: int | None = None, seed: int = 0) -> Sample:
    """Each group in each period gets an equal part of the sample, spread over bands of the score."""
    cells, bands = cells_by_period(scores, every), len(_BAND_RATES)
    stratum = cells.of_post * np.int32(bands)
    for edge in _BAND_EDGES:
        stratum += np.logical_or.reduce([values >= edge for values in scores.probabilities.values()])
    available = count_by(stratum, cells.count * bands, scores.scored).reshape(-1, bands)
    posts = available.sum(axis=1)

    # A group too small ever to get a prevalence takes only its proportional part, for coarser tables.
    large = posts >= MIN_LABELS
    size = min(size or int(np.clip(POSTS_A_GROUP * large.sum(), *DEFAULT_SIZES)), int(posts.sum()))
    claims = posts.astype(np.float64)
    claims[large] = claims[large].sum() / max(int(large.sum()), 1)
    per_cell = _share_out(np.array([size]), claims[None], posts[None])[0]
    expected = _share_out(per_cell, available * _BAND_RATES, available).ravel()

    # Rounding along one random offset keeps the total, and each stratum's expected count, exact.
    random = np.random.default_rng(seed)
    drawn = np.diff(np.floor(np.r_[0, expected.cumsum().round(6)] + random.random())).astype(np.intp)
    stratum[~scores.scored] = available.size
    in_order, sizes = np.argsort(stratum, kind="stable"), available.ravel()
    starts = sizes.cumsum() - sizes
    places = [starts[s] + random.choice(sizes[s], drawn[s], replace=False) for s in np.flatnonzero(drawn)]
    rows = random.permutation(in_order[np.concatenate(places)])
    enough = int((drawn.reshape(-1, bands).sum(axis=1) >= MIN_LABELS).sum())
    return Sample(rows, sizes[stratum[rows]] / expected[stratum[rows]], cells.count, enough)


def sheet_of(scores: Scores, sample: Sample, *, text_column: str | None = None) -> pl.DataFrame:
    """The sample's posts with empty label columns, and nothing that hints at a score, a group or a date."""
    wanted, found, first_row = np.sort(sample.rows), [], 0
    for path in scores.paths:
        head = first_rows(path)
        texts = _text_columns(head, text_column, str(path))
        ids = ["id"] if "id" in head.columns else []
        for frame in iter_columns(path, [*ids, *texts], rows=_TEXT_ROWS_AT_ONCE):
            start, end = wanted.searchsorted([first_row, first_row + frame.height])
            if start < end:
                text = pl.concat_str(texts, separator="\n\n", ignore_nulls=True)
                drawn = frame[wanted[start:end] - first_row].select(pl.col(ids).cast(pl.String), text=text)
                found += drawn.to_dicts()  # A frame would keep all of its source's text alive.
            first_row += frame.height
    posts = pl.DataFrame(found, infer_schema_length=None)[wanted.searchsorted(sample.rows)]
    if posts["text"].fill_null("").eq("").all():
        raise InputError("the text column is empty; name the column with the posts, with --text-column")
    identities = [sample_id(scores.fingerprint, *draw) for draw in zip(sample.rows, sample.weights, strict=True)]
    labels = [pl.lit(None, pl.Int8).alias(f"{name}_label") for name in scores.outputs]
    text = pl.col("text")
    cut = pl.when(text.str.len_chars() > _MAX_CHARACTERS).then(text.str.head(_MAX_CHARACTERS) + " […]")
    return posts.with_columns(cut.otherwise(text)).select(pl.Series(ID_COLUMN, identities), pl.all(), *labels)


def _text_columns(head: pl.DataFrame, named: str | None, source: str) -> tuple[str, ...]:
    if named:
        return (find_column(named, head.columns, source),)
    try:
        return find_text_columns(head.drop("kind", "status", strict=False), source)
    except InputError as error:
        raise InputError(f"{error} A person needs the posts to label them, so score without --no-text.") from None


def _share_out(totals: NDArray[np.number], claims: Floats, limits: NDArray[np.int64]) -> Floats:
    """Split each row's total in proportion to its claims. What a column cannot take goes to the others."""
    full = np.zeros(claims.shape, dtype=bool)
    while True:
        open_claims = np.where(full, 0, claims)
        left = totals - (limits * full).sum(axis=1)
        rate = left / np.maximum(open_claims.sum(axis=1), 1e-12)
        shares = np.where(full, limits, open_claims * rate[:, None])
        if not (shares > limits).any():
            return shares
        full |= shares > limits
