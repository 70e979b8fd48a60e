"""The report: our figures beside the paper's."""

from pathlib import Path

from distress.evaluation.metrics import METRICS, Estimate
from distress.papers.deent import design, figures
from distress.papers.deent.dataset import SCHEME, Splits
from distress.papers.deent.design import LEARNING_RATES, MEASURES, ROWS, Row
from distress.papers.deent.results import Results
from distress.posts import atomic_path
from distress.reports import Block, Note, Plot, Report, Section, Table
from distress.training.loop import Epoch


def write_report(folder: Path) -> Path:
    """Write `report.html` and `predictions.csv` from the results in `folder`. Returns the report's path."""
    results = Results(folder)
    with atomic_path(folder / "predictions.csv") as partial:
        results.predictions.write_csv(partial)
    sections = [
        Section("How to read this", _caveats(results)),
        Section("The data set", _dataset(results)),
        Section("Table 4: recall with and without balancing", [_balancing(results)]),
        Section("Figures 5 and 6: the balanced models on the test tweets", _comparison(results)),
        Section("Figure 7: training", _training(results)),
        Section("Section 4.2: the learning rate", _sweep(results)),
    ]
    Report("DEENT, reproduced", sections, f"On tweets from {results.settings['source']}").save(folder / "report.html")
    return folder / "report.html"


def _caveats(results: Results) -> list[Block]:
    settings, plan = results.settings, results.plan
    encoders = " and ".join(f"{row.recipe.encoder} ({row.title})" for row in ROWS if row.recipe.encoder)
    departures = {
        "This is a quick run, which shows only that the code works. Do not cite its figures.": settings["quick"],
        f"{settings['labeller']} stands in for the paper's labeller, {design.LABELLER}.": settings["labeller"],
        f"{settings['encoder']} stands in for both {encoders}. Those two rows then differ only in their "
        "learning rate.": settings["encoder"],
        f"The pretrained rows had at most {plan.pretrained}.": str(plan.pretrained),
        f"The other rows had at most {plan.from_scratch}.": str(plan.from_scratch),
    }
    return [
        Note(
            "The tweets are model-labelled. Every figure here, ours and the paper's, measures agreement with "
            "a labeller, not the detection of depression. Other tweets or another labeller make another "
            "task, so compare the order of the models rather than their figures."
        ),
        *(departure for departure, applies in departures.items() if applies),
        "Depressive is the positive class. Each model was trained once. Intervals are 95% bootstrap "
        "intervals over the test tweets. Epochs were chosen on a validation set, which the paper lacks.",
    ]


def _dataset(results: Results) -> list[Block]:
    dataset = results.dataset
    parts = {name: dataset[name]["labels"] for name in Splits._fields}
    published_cleaned = design.PUBLISHED_TWEETS - sum(design.PUBLISHED_REMOVED.values())
    rows = [
        ["Read", dataset["cleaned"] + sum(dataset["removed"].values()), design.PUBLISHED_TWEETS],
        *(
            [f"Removed: {step}", count, design.PUBLISHED_REMOVED.get(step)]
            for step, count in dataset["removed"].items()
        ),
        ["Left after cleaning", dataset["cleaned"], published_cleaned],
        ["Labelled", sum(map(len, parts.values())), published_cleaned],
        ["Labelled depressive", sum(map(sum, parts.values())), design.PUBLISHED_DEPRESSIVE],
    ]
    train, valid, test = map(len, parts.values())
    return [
        Table(["Tweets", "Ours", "The paper's"], rows, "Cleaning and labelling (sections 3.3 and 3.4)."),
        f"The labeller weighed “{SCHEME.hypotheses[0]}” against “{SCHEME.hypotheses[1]}” The silhouette "
        f"chose {len(dataset['centres'])} clusters, which cut the scores at {dataset['cut']:.3f}. There are "
        f"{train:,} tweets for training, {valid:,} for validation and {test:,} for testing.",
        Plot(
            figures.clusters(results),
            "The scores lie on a line, where even uniform noise cut in two has a silhouette of about 0.62.",
        ),
    ]


def _balancing(results: Results) -> Table:
    rows = [
        [
            results.title(row),
            row.balancing if balanced else "None",
            results.runs[row.step(balanced=balanced)]["training_tweets"],
            len(results.runs[row.step(balanced=balanced)]["history"]) or None,
            _percent(results.figures[row.step(balanced=balanced)]["recall"]),
            f"{row.published[MEASURES.index('recall')] if balanced else row.unbalanced_recall:.2f}",
        ]
        for row in ROWS
        for balanced in (False, True)
    ]
    header = ["Model", "Balancing", "Training tweets", "Epochs", "Recall, %", "The paper's"]
    return Table(header, rows, "Only the training part is balanced. Its tweets are counted before SMOTE.")


def _comparison(results: Results) -> list[Block]:
    rows = []
    for row in ROWS:
        ours = results.figures[row.step(balanced=True)]
        cells = zip(MEASURES, row.published, strict=True)
        rows.append([results.title(row), *(f"{100 * ours[name].value:.1f} ({theirs:.2f})" for name, theirs in cells)])
    return [
        Plot(figures.comparison(results, MEASURES[:2]), "Figure 5: accuracy and balanced accuracy."),
        Plot(figures.comparison(results, MEASURES[2:]), "Figure 6: precision, recall and F1."),
        Table(["Model", *(METRICS[name] for name in MEASURES)], rows, "In percent, with the paper's in brackets."),
    ]


def _training(results: Results) -> list[Block]:
    rows = []
    for row in ROWS:
        if row.best_epoch:
            history = results.runs[row.step(balanced=True)]["history"]
            best = _best(history)
            number, loss = row.best_epoch
            rows.append([results.title(row), history.index(best) + 1, number, best["valid_loss"], loss])
    return [
        Plot(figures.epochs(results), "Figure 7: accuracy and loss of the balanced networks, by epoch."),
        Table(["Model", "Best epoch", "The paper's epoch", "Its loss", "The paper's loss"], rows),
    ]


def _sweep(results: Results) -> list[Block]:
    def cells(row: Row) -> list[str]:
        limit = results.plan.sweep_pretrained if row.recipe.encoder else results.plan.sweep_from_scratch
        ours = (_best(results.runs[row.sweep_step(rate)]["history"])["valid_accuracy"] for rate in LEARNING_RATES)
        pairs = (f"{100 * own:.1f} ({theirs:.1f})" for own, theirs in zip(ours, row.sweep, strict=True))
        return [results.title(row), *pairs, str(limit) or "None"]

    labels = results.dataset["valid"]["labels"]
    larger = max(sum(labels), len(labels) - sum(labels)) / len(labels)
    return [
        Table(
            ["Model", *(f"{rate:g}" for rate in LEARNING_RATES), "Limit"],
            [cells(row) for row in ROWS if row.sweep],
            "The best validation accuracy at each rate, in percent, with the paper's in brackets.",
        ),
        f"Always naming the larger class scores {larger:.1%}. The models above use the paper's own rates.",
    ]


def _best(history: list[Epoch]) -> Epoch:
    return max(history, key=lambda epoch: epoch["valid_accuracy"])


def _percent(estimate: Estimate) -> str:
    return format(Estimate(*(100 * figure for figure in estimate)), ".1f")
