"""Trends as tables for a person, and as a report."""

from pathlib import Path

import polars as pl

from distress.evaluation.metrics import Estimate
from distress.evaluation.scores import NO_DATE, Scores
from distress.evaluation.trends import FIGURES, MIN_AUTHORS, MIN_LABELS, MIN_POSTS, Trends
from distress.posts import OUTPUT_SUFFIXES, InputError, atomic_path, open_writer
from distress.posts.columns import list_names
from distress.reports.page import Block, Note, Plot, Report, Section, Table

MAX_TABLE_ROWS = 2_000

_PAGES = (".html",)
_PICTURES = (".pdf", ".svg", ".png")
_ALL_TOO_SMALL = "Every group is too small for a figure; use a longer period or another --by."
_NOT_PREVALENCE = (
    "share_flagged is the share of scored posts that the model flags. It is not the prevalence, since the "
    "model makes mistakes both ways. For that, label a sheet from `distress sample` and pass it with "
    "--validated."
)
_METHOD = (
    "Periods are in UTC, and weeks start on Monday. Shares are of the scored posts, and describe posts, "
    "not people. Brackets, bands and bars are 95% intervals: Wilson's, at the effective sample size that a "
    "cluster-robust variance by author gives. They are not adjusted for the number of rows. "
    f"A group of fewer than {MIN_POSTS} scored posts or {MIN_AUTHORS} known authors has no figures."
)
_METHOD_PREVALENCE = (
    "Prevalence is the share of scored posts that the sheet's labeller would mark. It is estimated in each "
    "group by power-tuned prediction-powered inference (PPI++) with the sampling weights, from "
    f"{MIN_LABELS} labels or more. It assumes that rows were left blank for reasons unrelated to their "
    "content."
)
_METHOD_CHANGE = (
    "The interval of a change allows for authors who wrote both before and after. A change does not show "
    "that anything on that date caused it."
)


def summary(scores: Scores, trends: Trends) -> list[str]:
    """What the figures rest on."""
    posts = len(scores.scored)
    lines = [f"{posts:,} posts, of which {posts - int(scores.scored.sum()):,} are unscored."]
    if scores.model:
        lines.append(f"The model is {scores.model}.")
    if scores.day is not None:
        undated = int((scores.day == NO_DATE).sum())
        left_out = ", which the comparison leaves out" if trends.turning_point else ""
        lines.append(
            f"Dates are from '{scores.date_column}'" + (f"; {undated:,} posts have none{left_out}." if undated else ".")
        )
    if scores.knows_authors:
        lines.append(f"Intervals allow for one author ('{scores.author_column}') writing many posts.")
    else:
        lines.append("No authors are known (see --author-column), so the intervals treat posts as independent.")
    if scores.reposts:
        lines.append(f"{scores.reposts:,} reposts count as posts; --by kind shows them apart.")
    return lines


def caution(trends: Trends) -> str | None:
    """What a reader of these figures must not miss."""
    table = trends.as_one_table()
    if table["share_flagged"].is_null().all():
        return _ALL_TOO_SMALL
    if "prevalence" not in table.columns:
        return _NOT_PREVALENCE
    if table["prevalence"].is_null().all():
        return f"No group has {MIN_LABELS} labels for a prevalence; label more, or use a longer period."
    return None


def _readable(frame: pl.DataFrame, caption: str = "") -> Table:
    """Each figure with its interval in one cell, in per cent."""
    shown = frame.head(MAX_TABLE_ROWS)
    columns: dict[str, list[object]] = {}
    for column in shown:
        if column.name in FIGURES:
            parts = (100 * shown.select(column.name, f"{column.name}_low", f"{column.name}_high")).fill_null(
                float("nan")
            )
            columns[f"{column.name} (%)"] = [_Percent(*row) for row in parts.rows()]
        elif column.name == "note":
            marks = dict(zip(column.drop_nulls().unique().sort(), "abc", strict=False))
            caption += "".join(f" Note {mark}: {text}." for text, mark in marks.items())
            if marks:
                columns["note"] = [marks.get(text, "") for text in column]
        elif column.name.rpartition("_")[0] not in FIGURES:
            columns[column.name] = column.to_list()
    if shown.height < frame.height:
        caption += f" The first {shown.height:,} of {frame.height:,} rows; write a .csv file for all of them."
    return Table(list(columns), list(zip(*columns.values(), strict=True)), caption.strip())


def tables(trends: Trends) -> list[Table]:
    """For a terminal: a table for each output."""
    return [
        _readable(rows.drop("output"), f"{rows['output'][0]}. {caption}".strip())
        for frame, caption in _captioned(trends)
        for rows in frame.partition_by("output")
    ]


def _captioned(trends: Trends) -> list[tuple[pl.DataFrame, str]]:
    around = f"Before {trends.turning_point} and from that day on. The change is in percentage points."
    frames = ((trends.table, ""), (trends.comparison, around))
    return [(frame, caption) for frame, caption in frames if frame is not None]


def report(scores: Scores, trends: Trends) -> Report:
    warning = caution(trends)
    sections = [Section("Data", [" ".join(summary(scores, trends)), *([Note(warning)] if warning else [])])]
    for output in scores.outputs:
        blocks: list[Block] = []
        for frame, caption in _captioned(trends):
            rows = frame.filter(pl.col("output") == output)
            blocks += [*_plots(trends, rows), _readable(rows.drop("output"), caption)]
        sections.append(Section(output, blocks))
    method = [_METHOD]
    method += [_METHOD_PREVALENCE] if "prevalence" in trends.as_one_table().columns else []
    method += [_METHOD_CHANGE] if trends.turning_point else []
    split = " and ".join(filter(None, (trends.every, *trends.by)))
    title = f"Trends by {split}" if split else "Trends"
    return Report(title, [*sections, Section("Method", method)], ", ".join(path.name for path in scores.paths))


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (suffixes := (*_PAGES, *OUTPUT_SUFFIXES, *_PICTURES)):
        raise InputError(f"Cannot tell which format {path} should have. End it in {', '.join(suffixes)}.")


def save(scores: Scores, trends: Trends, path: Path) -> None:
    """A report, a plot or a table, by the suffix."""
    if path.suffix.lower() in _PAGES:
        report(scores, trends).save(path)
    elif path.suffix.lower() in _PICTURES:
        _save_plot(scores, trends, path)
    else:
        with open_writer(path) as writer:
            writer.write(trends.as_one_table())


def _save_plot(scores: Scores, trends: Trends, path: Path) -> None:
    from distress.reports.style import save_figure

    if len(scores.outputs) > 1:
        raise InputError(f"A plot shows one output. Choose it with --target: {list_names(scores.outputs)}.")
    plots = _plots(trends, trends.as_one_table() if trends.table is None else trends.table)
    if not plots:
        raise InputError(_ALL_TOO_SMALL)
    with atomic_path(path) as draft:
        save_figure(plots[0].figure, draft, path.suffix[1:].lower())


class _Percent(Estimate):
    def __str__(self) -> str:
        return format(self, "z.1f")


def _plots(trends: Trends, rows: pl.DataFrame) -> list[Plot]:
    from distress.reports.trend_figures import MAX_DOTS, MAX_PANELS, dots_figure, lines_figure

    over_time = rows.schema.get("period") == pl.Date
    drawn = rows.drop_nulls(["share_flagged", "period"] if over_time else "share_flagged")
    if drawn.is_empty():
        return []
    limit, groups = MAX_PANELS if over_time else MAX_DOTS, drawn.n_unique(trends.by) if trends.by else 1
    subject = f"by {trends.every}" if over_time else "before and after" if "period" in rows.columns else "by group"
    caption = f"'{rows['output'][0]}' {subject}, with 95% intervals."
    if groups > limit:
        caption += f" The {limit} largest of {groups:,} groups are drawn."
    return [Plot((lines_figure if over_time else dots_figure)(trends, rows), caption)]
