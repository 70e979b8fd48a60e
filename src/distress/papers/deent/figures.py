"""The paper's Figures 5 to 7, and the labeller's scores."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from distress.evaluation.metrics import METRICS
from distress.papers.deent.design import MEASURES, PUBLISHED_SILHOUETTE, ROWS
from distress.papers.deent.results import Results
from distress.reports.style import COLOURS, new_figure, styled


@styled()
def clusters(results: Results) -> Figure:
    figure = new_figure(9, 2.8)
    scores, choice = figure.subplots(1, 2)
    counts, silhouettes = results.dataset["histogram"], results.dataset["silhouettes"]
    scores.stairs(counts, np.linspace(0, 1, len(counts) + 1), fill=True, color=COLOURS[5])
    scores.axvline(results.dataset["cut"], color="black", linestyle="--", label="K-means' cut")
    scores.set(title="The labeller's scores", xlabel="Depressive", ylabel="Tweets")
    choice.plot(list(map(int, silhouettes)), list(silhouettes.values()), "o-", label="Ours")
    choice.plot(2, PUBLISHED_SILHOUETTE, "D", color=COLOURS[1], label="The paper's")
    choice.set(title="Silhouette", xlabel="Clusters")
    scores.legend()
    choice.legend()
    return figure


@styled()
def comparison(results: Results, measures: Sequence[str]) -> Figure:
    """A panel for each measure: our figure and its interval as a bar, and the paper's as a mark."""
    figure = new_figure(9, 3.4)
    panels = figure.subplots(1, len(measures), sharey=True)
    places = range(len(ROWS))
    for axes, name in zip(panels, measures, strict=True):
        value, low, high = 100 * np.array([results.figures[row.step(balanced=True)][name] for row in ROWS]).T
        axes.barh(places, value, 0.6, color=COLOURS[5], label="Ours, with its 95% interval")
        axes.hlines(places, low, high, color="black")
        published = [row.published[MEASURES.index(name)] for row in ROWS]
        axes.plot(published, places, "D", color=COLOURS[1], label="The paper's, on its own data")
        axes.set(title=f"{METRICS[name]}, %", xlim=(0, 100))
    panels[0].set_yticks(places, list(map(results.title, ROWS)))
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@styled()
def epochs(results: Results) -> Figure:
    figure = new_figure(9, 3.6)
    panels = figure.subplots(1, 2)
    for axes, name in zip(panels, ("accuracy", "loss"), strict=True):
        for row in ROWS:
            if history := results.runs[row.step(balanced=True)]["history"]:
                values = [epoch[f"valid_{name}"] for epoch in history]
                axes.plot(range(1, len(values) + 1), values, marker="o", label=results.title(row))
        axes.set(title=f"Validation {name}", xlabel="Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure
