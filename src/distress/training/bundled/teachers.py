"""The teachers: each encoder fine-tuned once a fold, and the ensemble that cross-validation picks of them."""

import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, compress
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from distress.posts import atomic_path
from distress.scoring.engine import Floats
from distress.training.bundled.syllabus import FOLDS, OUTPUTS, Syllabus
from distress.training.distillation import logits_in_blocks
from distress.training.examples import Posts
from distress.training.loop import Run
from distress.training.progress import Progress
from distress.training.recipe import NetworkRecipe
from distress.training.recipes import FINE_TUNE
from distress.training.settings import Schedule

RATES = {
    "intfloat/e5-small-v2": 8e-5,
    "intfloat/e5-base-v2": 3.5e-5,
    "FacebookAI/roberta-base": 2.5e-5,
    "sentence-transformers/all-mpnet-base-v2": 3.5e-5,
}
# How a teacher's outputs add up to the student's two logits.
BLEND = np.array([[1, 0], [0, 1], [0, 0.35], [0, 0.2]], np.float32)


def teacher_recipe(encoder: str) -> NetworkRecipe:
    schedule = Schedule(epochs=2, learning_rate=RATES[encoder], batch_size=32, warm_up=0.1, clip=1.0)
    return replace(FINE_TUNE, encoder=encoder, schedule=schedule, window=192, truncate=True)


def answers_of(syllabus: Syllabus, encoder: str, fold: int, work: Path, progress: Progress) -> Floats:
    """One teacher's logits for the texts that its fold is asked. They are all that is kept of it."""
    folder = work / f"{Path(encoder).name}-{fold}"
    kept = folder.with_name(f"{folder.name}.npy")
    if not kept.exists():
        with progress(f"Teacher {folder.name}") as update:
            run = Run(fold, folder / "teacher.pt", update)
            teacher = teacher_recipe(encoder).fit(syllabus.training(fold), syllabus.valid, run)
        asked = [
            text for name, texts in syllabus.asked.items() for text in compress(texts, syllabus.folds[name] == fold)
        ]
        with atomic_path(kept) as partial:
            np.save(partial, logits_in_blocks(teacher, asked, run, progress).astype(np.float16))
        shutil.rmtree(folder)
    return np.asarray(np.load(kept), np.float32)


@dataclass(frozen=True)
class Teachers:
    syllabus: Syllabus
    answers: dict[str, dict[str, Floats]]  # by encoder, then by the set asked

    @classmethod
    def train(cls, syllabus: Syllabus, work: Path, progress: Progress) -> Teachers:
        folds = np.concatenate(list(syllabus.folds.values()))
        ends = np.cumsum([len(texts) for texts in syllabus.asked.values()])
        answers = {}
        for encoder in RATES:
            logits = np.empty((len(folds), len(OUTPUTS)), np.float32)
            for fold in range(FOLDS):
                logits[folds == fold] = answers_of(syllabus, encoder, fold, work, progress)
            answers[encoder] = dict(zip(syllabus.asked, np.split(logits, ends[:-1]), strict=True))
        return cls(syllabus, answers)

    @cached_property
    def cross_validated(self) -> dict[tuple[str, ...], list[float]]:
        """Every ensemble's AUC for stress and for depression, on the training rows that its teachers left out."""
        targets = self.syllabus.dreaddit.targets
        ensembles = [ensemble for size in range(len(RATES)) for ensemble in combinations(RATES, size + 1)]
        return {
            ensemble: [
                float(roc_auc_score(truth[~np.isnan(truth)] >= 0.5, logits[~np.isnan(truth)]))
                for truth, logits in zip(targets.T, self.logits("dreaddit", ensemble).T, strict=False)
            ]
            for ensemble in ensembles
        }

    @property
    def chosen(self) -> tuple[str, ...]:
        return max(self.cross_validated, key=lambda ensemble: sum(self.cross_validated[ensemble]))

    def logits(self, asked: str, ensemble: tuple[str, ...]) -> Floats:
        return np.asarray(np.mean([self.answers[encoder][asked] for encoder in ensemble], axis=0) @ BLEND)

    def taught(self, asked: str) -> Posts:
        return Posts(self.syllabus.asked[asked], expit(self.logits(asked, self.chosen)))
