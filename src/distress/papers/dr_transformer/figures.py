"""The paper's Figures 2 to 6."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from distress.papers.dr_transformer.results import Results
from distress.papers.runner import Result
from distress.reports.style import COLOURS, GREY, new_figure, styled

OUTCOMES = {
    (1, True): "True positive",
    (0, False): "True negative",
    (0, True): "False positive",
    (1, False): "False negative",
}


@styled()
def comparison(results: Sequence[Results], titles: Mapping[str, str]) -> Figure:
    """A panel for each measure: our mean and deviation as a bar, and the paper's value as a mark."""
    figure = new_figure(9, 1.3 + 0.3 * len(results))
    panels = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0]
    for axes, (name, title) in zip(panels, titles.items(), strict=True):
        for place, result in enumerate(results):
            if ours := result.spread(name):
                axes.barh(place, ours.mean, 0.6, xerr=ours.deviation, color=COLOURS[5], label="Ours")
            if (published := result.row.published.get(name)) is not None:
                axes.plot(published, place, "D", color=COLOURS[1], label="The paper's")
            if uniform := result.spread(f"uniform_{name}"):
                axes.plot(uniform.mean, place, "|", color="black", markersize=14, label="Uniform attention")
        axes.set_title(title)
    panels[0].set_yticks(range(len(results)), [result.row.title for result in results])
    panels[0].invert_yaxis()
    handles, labels = panels[0].get_legend_handles_labels()
    legend = dict(zip(labels, handles, strict=True))
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=3)
    return figure


@styled()
def training_curves(history: Sequence[Mapping[str, float]]) -> Figure:
    figure = new_figure(9, 3)
    panels = {
        "Weighted loss terms": {
            "task_loss": "Cross-entropy",
            "sparse_loss": "Sparse",
            "contrastive_loss": "Contrastive",
            "valid_loss": "Validation cross-entropy",
        },
        "Validation": {"valid_f1": "F1", "valid_auc": "AUC"},
    }
    for axes, (title, lines) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, label in lines.items():
            axes.plot(range(1, len(history) + 1), [epoch[name] for epoch in history], label=label)
        axes.set(title=title, xlabel="Epoch")
        axes.locator_params(axis="x", integer=True)
        axes.legend()
    return figure


@styled()
def attention_maps(shown: Sequence[Result]) -> Figure:
    """The first post of each outcome, with the attention that each token gets."""
    found = {outcome: post for post in reversed(shown) if (outcome := (post["label"], post["probability"] >= 0.5))}
    outcomes = [outcome for outcome in OUTCOMES if outcome in found]
    figure = new_figure(9, 1.7 * len(outcomes))
    for axes, outcome in zip(
        figure.subplots(len(outcomes), 1, sharey=True, squeeze=False)[:, 0], outcomes, strict=True
    ):
        post = found[outcome]
        places = np.arange(len(post["tokens"]))
        axes.bar(places, post["attention"], color=COLOURS[0])
        axes.axhline(1 / len(places), color=GREY, linestyle="--", linewidth=1)
        axes.set_xticks(places, post["tokens"], rotation=45, ha="right", rotation_mode="anchor")
        axes.set(title=f"{OUTCOMES[outcome]}: probability of stress {post['probability']:.2f}", ylabel="Attention")
        axes.grid(axis="x", visible=False)
    return figure
