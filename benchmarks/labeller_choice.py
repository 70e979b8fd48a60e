"""Which labeller, wording and cut agree best with people. No test row is read.

The scores are kept in results/deent/choice, so a second run only prints. Delete that folder to measure again.
"""

import argparse
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from distress.labelling.entailment import EntailmentModel
from distress.labelling.scheme import DEFAULT_LABELLER, choose_scheme
from distress.papers import datasets
from distress.papers.runner import open_runner

RESULTS = Path(__file__).parents[1] / "results" / "deent" / "choice"
MODELS = (
    "MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "cross-encoder/nli-deberta-v3-xsmall",
)
HYPOTHESES = ("The writer feels depressed.", "This example is depressive.", "This example is non-depressive.")
CUTS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
GOEMOTIONS_SADNESS = "25"


def sample(data: Path) -> pl.DataFrame:
    """Long posts that people rated for depression, and short comments that they called sad or neutral."""
    posts = datasets.with_depseverity(data, datasets.dreaddit(data, "train")).drop_nulls("severity")
    comments = datasets.goemotions(data, "dev")
    groups = {
        "depressed": (posts.filter(pl.col("severity") != "minimum"), 120),
        "minimum": (posts.filter(pl.col("severity") == "minimum"), 120),
        "sad": (comments.filter(emotions=GOEMOTIONS_SADNESS), 60),
        "neutral": (comments.filter(emotions=datasets.GOEMOTIONS_NEUTRAL), 200),
    }
    return pl.concat(
        rows.sample(size, seed=0).select("text", group=pl.lit(group)) for group, (rows, size) in groups.items()
    )


def measure(name: str, rows, run) -> dict:
    model = EntailmentModel(name)
    started = time.process_time()
    logits = model.logits(rows()["text"].to_list(), HYPOTHESES)
    return {
        "group": rows()["group"].to_list(),
        "logits": logits.round(3).tolist(),
        "cpu_seconds": round(time.process_time() - started, 1),
    }


def measure_cut(data: Path, run) -> dict:
    """The default labeller's scores on DepSeverity's training texts, and on 2,000 neutral comments."""
    posts = datasets.with_depseverity(data, datasets.dreaddit(data, "train")).drop_nulls("severity")
    posts = posts.filter(~pl.col("text").is_in(datasets.dreaddit(data, "test")["text"].to_list()))
    neutral = datasets.goemotions(data, "train").filter(emotions=datasets.GOEMOTIONS_NEUTRAL).sample(2000, seed=0)
    model, scheme = EntailmentModel(DEFAULT_LABELLER), choose_scheme()
    post_scores, neutral_scores = (
        scheme.scores(model.logits(rows["text"].to_list(), scheme.hypotheses))[:, 0].round(4).tolist()
        for rows in (posts, neutral)
    )
    return {
        "id": posts["id"].to_list(),
        "depressed": (posts["severity"] != "minimum").cast(int).to_list(),
        "scores": post_scores,
        "neutral_scores": neutral_scores,
    }


def print_cuts(result: dict) -> None:
    scores, neutral = np.array(result["scores"]), np.array(result["neutral_scores"])
    print(f"\n| Cut | Balanced accuracy, {len(scores):,} texts | Neutral comments called depressive |")
    print("|--:|--:|--:|")
    for cut in CUTS:
        balanced = balanced_accuracy_score(result["depressed"], scores >= cut)
        print(f"| {cut} | {balanced:.3f} | {np.mean(neutral >= cut):.1%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    data = parser.parse_args().data
    rows = cache(partial(sample, data))
    print("| Model | Wording | AUC, DepSeverity | AUC, sad against neutral comments | CPU seconds |")
    print("|---|---|--:|--:|--:|")
    with open_runner(RESULTS, {"hypotheses": HYPOTHESES}) as runner:
        for name in MODELS:
            result = runner.result(name.partition("/")[2], partial(measure, name, rows))
            group, logits = np.array(result["group"]), np.array(result["logits"])
            alone = logits[..., 1] - logits[..., 0]
            wordings = {
                HYPOTHESES[0]: (alone[:, 0], 1),
                HYPOTHESES[1]: (alone[:, 1], 1),
                "depressive against non-depressive": (logits[:, 1, 1] - logits[:, 2, 1], 2),
            }
            for wording, (scores, passes) in wordings.items():
                aucs = [
                    roc_auc_score(group[np.isin(group, pair)] == pair[0], scores[np.isin(group, pair)])
                    for pair in (("depressed", "minimum"), ("sad", "neutral"))
                ]
                seconds = result["cpu_seconds"] * passes / len(HYPOTHESES)
                print(f"| `{name}` | {wording} | {aucs[0]:.3f} | {aucs[1]:.3f} | {seconds:.0f} |", flush=True)
        print_cuts(runner.result("cut", partial(measure_cut, data)))


if __name__ == "__main__":
    main()
