"""DEENT's experiments at a size that a laptop finishes, with stand-ins for the paper's pretrained models.

The results are kept in results/deent/paper, so a second run only rebuilds report.html there. Delete that
folder to train again.
"""

import argparse
from pathlib import Path

from distress.evaluation.metrics import METRICS
from distress.labelling.scheme import DEFAULT_LABELLER
from distress.papers.deent import reproduce
from distress.papers.deent.design import MEASURES, QUICK_ENCODER, ROWS, Limit, Plan
from distress.papers.deent.results import Results

RESULTS = Path(__file__).parents[1] / "results" / "deent" / "paper"
PLAN = Plan(20_000, pretrained=Limit(5000, 2), sweep_from_scratch=Limit(5000, 4), sweep_pretrained=Limit(1500, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    reproduce(parser.parse_args().data, RESULTS, encoder=QUICK_ENCODER, labeller=DEFAULT_LABELLER, plan=PLAN)
    results = Results(RESULTS)
    print(f"| Model | {' | '.join(METRICS[name] for name in MEASURES)} | Recall without balancing |")
    print("|---|" + "--:|" * (len(MEASURES) + 1))
    for row in ROWS:
        ours = [results.figures[row.step(balanced=True)][name] for name in MEASURES]
        ours.append(results.figures[row.step(balanced=False)]["recall"])
        pairs = zip(ours, [*row.published, row.unbalanced_recall], strict=True)
        cells = (f"{100 * own.value:.1f} ({theirs:.1f})" for own, theirs in pairs)
        print(f"| {results.title(row)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
