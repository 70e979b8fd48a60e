"""Students of several shapes after a short course: `python -m benchmarks.shapes --work DIR`.

DIR holds the teachers' answers from a rebuild of the bundled model. Training needs a GPU to end in minutes. The
speeds are measured anew in each run, with untrained weights.
"""

import argparse
import statistics
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.special import logit
from sklearn.metrics import roc_auc_score

from benchmarks import peers
from distress.networks.student import Student
from distress.networks.transformer import Shape
from distress.papers.runner import Runner
from distress.scoring.engine import usable_cores
from distress.training.bundled.build import COURSE, lessons_of, train_donor
from distress.training.bundled.corpus import NAMES, Corpus
from distress.training.bundled.syllabus import syllabus_of
from distress.training.bundled.teachers import Teachers
from distress.training.cutting import Cut
from distress.training.distillation import learn_scores
from distress.training.examples import Posts
from distress.training.packaging import package
from distress.training.progress import silent
from distress.training.recipes import DR_TRANSFORMER

CUTS = [Cut(2, 4, 512), Cut(2, 8, 768), Cut(3, 4, 384), Cut(3, 6, 512), Cut(4, 4, 384), Cut(5, 3, 256)]
EPOCHS = 1


def agreement(cut: Cut, corpus: Corpus, lessons: Posts, taught: Posts, work: Path, run) -> dict[str, float]:
    """`taught` are the validation rows with the teachers' probabilities."""
    valid, course = corpus.dreaddit(validation=True), replace(COURSE, cut=cut)
    course = replace(course, scoring=replace(course.scoring, epochs=EPOCHS))
    student = learn_scores(train_donor(corpus, lessons, work, silent), lessons, valid, run, silent, course)
    logits = student.logits(valid.texts)
    return {
        "distance": float(np.sqrt(np.mean((logits - logit(taught.targets)) ** 2))),
        "auc": roc_auc_score(valid.targets[:, 0], logits[:, 0]),
    }


def times_the_peer(cut: Cut, corpus: Corpus) -> float:
    posts, valid = corpus.dreaddit(validation=False), corpus.dreaddit(validation=True)
    start = replace(DR_TRANSFORMER, window=192).start(posts, 0)
    shape = Shape(cut.layers, 384, cut.heads, 32, cut.feed_forward, embedding_norm=True)
    network = Student(shape, vocabulary=start.preparer.tokenizer.get_vocab_size(), window=192, outputs=2)
    model = package(replace(start, network=network), posts.texts, valid, name="shape", outputs=NAMES).open()
    peer, ratios = peers.tuned_peer(usable_cores()), []
    for texts in np.array_split(np.array(posts.texts[:900], object), 3):
        moments = [time.perf_counter()]
        for score in (model.score, peer):
            score(list(texts))
            moments.append(time.perf_counter())
        ratios.append((moments[2] - moments[1]) / (moments[1] - moments[0]))
    return statistics.median(ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--work", type=Path, default=Path("build/bundled"))
    arguments = parser.parse_args()
    corpus, runner = Corpus(arguments.data), Runner(Path("results/shapes"), silent)

    @cache
    def material() -> tuple[Posts, Posts]:
        teachers = Teachers.train(syllabus_of(corpus), arguments.work, silent)
        return lessons_of(corpus, teachers), teachers.taught("valid")

    def compute(cut: Cut, run) -> dict[str, float]:
        return agreement(cut, corpus, *material(), arguments.work, run)

    print("| Layers | Heads | Feed-forward | Distance from the teachers | Validation AUC | Speed over the peer |")
    print("|--:" * 6 + "|")
    for cut in CUTS:
        found = runner.result("-".join(map(str, cut)), partial(compute, cut))
        cells = [*cut, f"{found['distance']:.3f}", f"{found['auc']:.3f}", f"{times_the_peer(cut, corpus):.1f}x"]
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
