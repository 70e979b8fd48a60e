"""Chooses the bundled model's teachers by cross-validation: `python -m benchmarks.teacher_choice`.

The folds part Dreaddit's training rows by post. Each row's logits from the fold that never saw it are stored by row
id in `results/teachers`, so that the table rebuilds without training.
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold

from benchmarks.peers import MINILM
from benchmarks.validation import aucs, by_row_id, in_order
from distress.papers.runner import Runner
from distress.training.bundled.corpus import Corpus
from distress.training.bundled.second_opinions import ROBERTA_BASE
from distress.training.bundled.teacher import TEACHER
from distress.training.distillation import logits_in_blocks
from distress.training.examples import Posts
from distress.training.loop import Run
from distress.training.progress import silent
from distress.training.recipe import NetworkRecipe

FOLDS = 2
WATCHED_ROWS = 16  # the loop wants rows to report on, though no epoch is chosen by them
SMALL = replace(TEACHER, schedule=replace(TEACHER.schedule, batch_size=16, learning_rate=1e-4))
CANDIDATES = {"MiniLM-L6": replace(SMALL, encoder=MINILM), "e5-small": SMALL, "RoBERTa-base": ROBERTA_BASE}


def answers(recipe: NetworkRecipe, train: Posts, unseen: Posts, ids: list[str], run: Run) -> dict:
    trained = recipe.fit(train, train.sample(WATCHED_ROWS, 0), run)
    return by_row_id(ids, logits_in_blocks(trained, unseen.texts, run, silent))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    corpus, runner = Corpus(parser.parse_args().data), Runner(Path("results/teachers"), silent)
    posts, rows = corpus.dreaddit(validation=False), corpus.dreaddit_rows.filter(validation=False)
    ensembles = [members for size in range(len(CANDIDATES)) for members in combinations(CANDIDATES, size + 1)]
    found = {members: [] for members in ensembles}
    for fold, (seen, unseen) in enumerate(GroupKFold(FOLDS).split(posts.targets, groups=rows["post_id"])):
        train, judged, ids = posts.take(seen), posts.take(unseen), rows["id"].gather(unseen).to_list()
        logits = {
            name: in_order(
                runner.result(f"{name}-{fold}", partial(answers, recipe, train, judged, ids), seed=fold), ids
            )
            for name, recipe in CANDIDATES.items()
        }
        for members in ensembles:
            found[members].append(aucs(judged, sum(logits[name] for name in members)))
    print("| Teachers | Stress AUC | Depression AUC |\n|---|--:|--:|")
    for members, by_fold in found.items():
        print("| {} | {:.3f} | {:.3f} |".format(" + ".join(members), *np.mean(by_fold, 0)))
    print("\nBest:", " + ".join(max(ensembles, key=lambda members: np.mean(found[members]))))


if __name__ == "__main__":
    main()
