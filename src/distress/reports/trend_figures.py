"""Plots of trends: lines over time, or dots by group, with 95% intervals."""

# matplotlib.dates has no annotations.
# mypy: allow-untyped-calls

from collections.abc import Sequence

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from distress.evaluation.cells import LENGTHS
from distress.evaluation.trends import FIGURES, Trends
from distress.reports.style import COLOURS, GREY, new_figure, shortened, styled

MAX_PANELS = 12
MAX_DOTS = 30
TITLES = {"share_flagged": "Share flagged", "prevalence": "Prevalence"}

_LOOKS = {"share_flagged": (COLOURS[0], "o"), "prevalence": (COLOURS[1], "s")}
_MAX_MARKED_PERIODS = 40


@styled()
def lines_figure(trends: Trends, table: pl.DataFrame) -> Figure:
    """One output over time: a panel for each of the largest groups, on shared axes."""
    assert trends.every
    dated = table.drop_nulls("period")
    starts = dated.drop_nulls("share_flagged")["period"]
    periods = pl.select(period=pl.date_range(pl.lit(starts.min()), pl.lit(starts.max()), LENGTHS[trends.every]))
    # A period is drawn at its middle, so that the date of a comparison falls where it should.
    edges = date2num([*periods["period"], periods["period"].dt.offset_by(LENGTHS[trends.every])[-1]])
    middles = (edges[:-1] + edges[1:]) / 2
    groups = _largest(dated, trends.by, MAX_PANELS)
    across = 1 if len(groups) == 1 else 2 if len(groups) <= 4 else 3
    down = -(-len(groups) // across)
    figure = new_figure(7 if across == 1 else 9, 3.4 if len(groups) == 1 else 2.1 * down + 0.6)
    panels = figure.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (name, rows) in zip(panels, groups.items(), strict=False):
        _draw_lines(axes, middles, periods.join(rows, on="period", how="left", maintain_order="left"))
        axes.set_title(shortened(name))
        if trends.turning_point:
            axes.axvline(date2num(trends.turning_point), color=GREY, linewidth=1, linestyle="--")
    for index in range(len(groups), len(panels)):
        panels[index].remove()
        panels[index - across].tick_params(labelbottom=True)
    locator = AutoDateLocator(minticks=2, maxticks=9 if across == 1 else 6)
    panels[0].xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set(xlim=(edges[0], max(edges[-1], edges[0] + 3)), ylim=(0, min(panels[0].get_ylim()[1], 1.01)))
    figure.supylabel(f"Share of posts: {shortened(table['output'][0])}", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled()
def dots_figure(trends: Trends, table: pl.DataFrame) -> Figure:
    """One output: a row for each of the largest groups. Of a comparison, it draws the change."""
    groups = _largest(table, trends.by, MAX_DOTS)
    is_change = "period" in table.columns
    rows = pl.concat([each.tail(1).with_columns(pl.lit(name).alias("\0")) for name, each in groups.items()])
    rows = rows.sort("share_flagged", descending=True, nulls_last=True, maintain_order=True)
    figures = [name for name in FIGURES if name in table.columns]
    figure = new_figure(7, 1.2 + (0.1 + 0.14 * len(figures)) * rows.height)
    axes = figure.subplots()
    for index, name in enumerate(figures):
        value, low, high = _interval(rows, name)
        height = np.arange(rows.height) + 0.3 * (index - (len(figures) - 1) / 2)
        colour, marker = _LOOKS[name]
        bars = [value - low, high - value]
        axes.errorbar(value, height, xerr=bars, color=colour, marker=marker, linestyle="", label=TITLES[name])
    axes.set_yticks(range(rows.height), [shortened(name or "All posts") for name in rows["\0"]])
    axes.set_ylim(rows.height - 0.4, -0.6)
    output = shortened(table["output"][0])
    if is_change:
        axes.axvline(0, color=GREY, linewidth=1, linestyle="-")
        axes.set_xlabel(f"Change from {trends.turning_point} on, in percentage points: {output}")
    else:
        axes.set(xlim=(0, None), xlabel=f"Share of posts: {output}")
    axes.xaxis.set_major_formatter(PercentFormatter(1, symbol="" if is_change else "%"))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _draw_lines(axes: Axes, middles: np.ndarray, rows: pl.DataFrame) -> None:
    for name in (name for name in FIGURES if name in rows.columns):
        value, low, high = _interval(rows, name)
        colour, marker = _LOOKS[name]
        present = np.pad(~np.isnan(value), 1)
        marked = present[1:-1]
        if name == "share_flagged":
            axes.fill_between(middles, low, high, color=colour, alpha=0.2, linewidth=0)
            # A band needs two neighbours, so a period that stands alone gets a bar.
            barred = marked & ~present[:-2] & ~present[2:]
            marked = marked if len(middles) <= _MAX_MARKED_PERIODS else barred
        else:
            barred = marked
        axes.vlines(middles[barred], low[barred], high[barred], color=colour, linewidth=1)
        line = "-" if name == "share_flagged" else ""
        axes.plot(middles, value, color=colour, linestyle=line, marker=marker, markevery=marked, label=TITLES[name])


def _interval(rows: pl.DataFrame, name: str) -> np.ndarray:
    return rows.select(name, f"{name}_low", f"{name}_high").to_numpy().T


def _largest(table: pl.DataFrame, by: Sequence[str], limit: int) -> dict[str, pl.DataFrame]:
    """The rows of the groups with the most posts that have a figure, by the groups' names."""
    if not by:
        return {"": table}
    sizes = table.group_by(by, maintain_order=True).agg(
        pl.col("posts").filter(pl.col("share_flagged").is_not_null()).sum()
    )
    largest = sizes.filter(pl.col("posts") > 0).sort("posts", descending=True, maintain_order=True).head(limit)
    rows = table.join(largest, on=by, how="semi", nulls_equal=True, maintain_order="left")
    return {
        ", ".join(str(part or "(blank)") for part in key): each
        for key, each in rows.partition_by(by, as_dict=True).items()
    }
