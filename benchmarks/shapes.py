"""Which student gives most for its time: `python -m benchmarks.shapes`.

Each design has one short course on the same passages, and is judged on Dreaddit's validation rows. Its logits are
stored by row id in `results/shapes`, so that a second run only times the designs.
"""

import argparse
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from random import Random

import numpy as np
from scipy.special import logit
from sklearn.linear_model import Ridge

from benchmarks import peers
from benchmarks.frontier import speeds
from benchmarks.rivals import on_words_and_pairs
from benchmarks.student_designs import TokenDropping, early_exit, narrowed
from benchmarks.validation import aucs, by_row_id, in_order
from distress.networks.base import Network
from distress.papers.runner import Runner
from distress.scoring.engine import usable_cores
from distress.training.bundled.corpus import NAMES, Corpus
from distress.training.bundled.teacher import BLEND, TEACHER, labelled_by, train_teacher
from distress.training.cutting import Cut
from distress.training.devices import padded_on
from distress.training.distillation import CUT, MEASURED_PASSAGES, SCORING, cut_from
from distress.training.examples import Posts, first_windows, to_examples
from distress.training.loop import Run, fit
from distress.training.packaging import package
from distress.training.progress import silent
from distress.training.recipe import TrainedNetwork
from distress.training.settings import Regularisers

PASSAGES = 12_000
COURSE = replace(SCORING, epochs=1, batch_size=32)
FULL_WIDTH = 384
EXIT, LINEAR = "Exit after layer 1", "TF-IDF ridge"
PASSED_ON = (0.75, 0.5)  # the shares of the posts that a first stage leaves to the student


@dataclass(frozen=True)
class Design:
    cut: Cut
    width: int = FULL_WIDTH
    drops_tokens: bool = False
    seed: int = 0

    @property
    def key(self) -> str:
        return "-".join(map(str, [*self.cut, self.width, *["dropping"] * self.drops_tokens, f"seed{self.seed}"]))

    def __str__(self) -> str:
        traits = {f"width {self.width}": self.width < FULL_WIDTH, "drops tokens": self.drops_tokens}
        traits["second seed"] = self.seed > 0
        return ", ".join([" × ".join(map(str, self.cut)), *filter(traits.get, traits)])

    def network(self, teacher: TrainedNetwork, measured: Posts) -> Network:
        student = cut_from(teacher, measured, self.cut, self.seed).network
        if self.width < FULL_WIDTH:
            windows = sorted(first_windows(measured.texts, teacher.preparer), key=len)
            student = narrowed(student, *padded_on(student.encoder.positions.device, windows[::8]), self.width)
        return TokenDropping(student) if self.drops_tokens else student


DESIGNS = [
    Design(CUT),
    Design(CUT, seed=1),
    Design(Cut(2, 6, 512)),
    Design(Cut(5, 6, 512)),
    Design(Cut(3, 4, 256)),
    Design(Cut(3, 6, 1024)),
    Design(Cut(6, 3, 192)),
    Design(CUT, width=256),
    Design(CUT, drops_tokens=True),
    Design(Cut(6, 3, 192), drops_tokens=True),
    Design(Cut(6, 6, 384), drops_tokens=True),
    Design(Cut(12, 2, 128), drops_tokens=True),
]


class Search:
    def __init__(self, corpus: Corpus, work: Path) -> None:
        self.corpus, self.work, self.valid = corpus, work, corpus.dreaddit(validation=True)
        self.ids = corpus.dreaddit_rows.filter("validation")["id"].to_list()

    @cached_property
    def teacher(self) -> TrainedNetwork:
        return train_teacher(self.corpus, self.work, silent)

    @cached_property
    def lessons(self) -> Posts:
        return labelled_by(self.teacher, self.corpus.unlabelled(Random(1)), self.work, silent).sample(PASSAGES, 0)

    def teachers_answers(self, run: Run) -> dict:
        return by_row_id(self.ids, self.teacher.logits(self.valid.texts) @ BLEND)

    def students_answers(self, design: Design, run: Run) -> dict:
        """The first design also answers after its first layer."""
        network = design.network(self.teacher, self.lessons.take(np.arange(MEASURED_PASSAGES)))
        found = self._after_course(network, run)
        if design == DESIGNS[0]:
            found["exit"] = self._after_course(early_exit(network, 1), run.stage("exit"))
        return found

    def linear_answers(self, run: Run) -> dict:
        return by_row_id(self.ids, linear_model(self.lessons).predict(self.valid.texts))

    def _after_course(self, network: Network, run: Run) -> dict:
        student = replace(self.teacher, network=network)
        lessons, valid = (to_examples(posts, student.preparer, truncate=True) for posts in (self.lessons, self.valid))
        fit(network, lessons, valid, COURSE, Regularisers(), run)
        return by_row_id(self.ids, student.logits(self.valid.texts))


def linear_model(lessons: Posts):
    return on_words_and_pairs(Ridge()).fit(lessons.texts, logit(lessons.targets.clip(0.01, 0.99)))


def rates(corpus: Corpus) -> dict[str, float]:
    """Posts a second in int8. Weights do not change a network's speed, so these are untrained."""
    train, valid = corpus.dreaddit(validation=False), corpus.dreaddit(validation=True)
    donor, few = TEACHER.start(train, 0), valid.sample(12, 0)

    def in_int8(network: Network) -> peers.Scoring:
        return package(replace(donor, network=network), few.texts, few, name="shape", outputs=NAMES).open().score

    scorers = {str(design): in_int8(design.network(donor, few)) for design in DESIGNS}
    scorers[EXIT] = in_int8(early_exit(DESIGNS[0].network(donor, few), 1))
    scorers |= {LINEAR: linear_model(Posts(train.texts, np.nan_to_num(train.targets))).predict}
    scorers |= {"peer": peers.tuned_peer(usable_cores())}
    return {name: np.median(found) for name, found in speeds(scorers, train.texts[:900], few.texts).items()}


def cascade(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    """The first stage keeps the posts whose stress it is surest of."""
    sureness = np.abs(first[:, :1])
    return np.where(sureness > np.quantile(sureness, share), first, second)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--work", type=Path, default=Path("build/bundled"), help="a rebuild's folder, for the teacher")
    arguments = parser.parse_args()
    search, runner = Search(Corpus(arguments.data), arguments.work), Runner(Path("results/shapes"), silent)
    teacher = in_order(runner.result("teacher", search.teachers_answers), search.ids)
    results = {
        str(design): runner.result(design.key, partial(search.students_answers, design), seed=design.seed)
        for design in DESIGNS
    }
    baseline = str(DESIGNS[0])
    results |= {EXIT: results[baseline]["exit"], LINEAR: runner.result("linear", search.linear_answers)}
    logits, rate = {name: in_order(result, search.ids) for name, result in results.items()}, rates(search.corpus)
    for stage in (EXIT, LINEAR):
        # An exit's layer is not run again for the posts that go on.
        rest = 1 / rate[baseline] - (stage == EXIT) / rate[stage]
        for share in PASSED_ON:
            name = f"{stage}, {share:.0%} passed on"
            logits[name] = cascade(logits[stage], logits[baseline], share)
            rate[name] = 1 / (1 / rate[stage] + share * rest)
    print("| Design | Agreement | Stress AUC | Depression AUC | Times the peer's speed |\n|---|--:|--:|--:|--:|")
    for name, found in logits.items():
        agreement = np.mean([np.corrcoef(ours, its)[0, 1] for ours, its in zip(found.T, teacher.T, strict=True)])
        cells = [f"{figure:.3f}" for figure in (agreement, *aucs(search.valid, found))]
        print(f"| {name} | {' | '.join(cells)} | {rate[name] / rate['peer']:.1f} |")


if __name__ == "__main__":
    main()
