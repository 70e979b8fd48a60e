"""The bundled model from the public data: a teacher, its labels, and a student."""

from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from distress.scoring.folder import GRAPH
from distress.training.bundled import written
from distress.training.bundled.corpus import NAMES, Corpus
from distress.training.bundled.counterfactuals import counterfactuals
from distress.training.distillation import distil, taught_by
from distress.training.examples import Posts
from distress.training.export import to_onnx
from distress.training.loop import Run
from distress.training.packaging import Package, package
from distress.training.progress import Progress
from distress.training.recipes import FINE_TUNE
from distress.training.settings import Schedule

TEACHER = replace(
    FINE_TUNE, window=192, schedule=Schedule(epochs=2, learning_rate=8e-5, batch_size=16, warm_up=0.1, clip=1.0)
)
INTRODUCED, BURIED = 2500, 4000
WRITTEN_ROUNDS = 4


def build(corpus: Corpus, work: Path, progress: Progress) -> tuple[Package, Package]:
    """The model in int8, and the same in fp32. Every stage resumes from what it left in `work`."""
    labelled, valid = corpus.labelled(Random(0)), corpus.dreaddit(validation=True)
    checkpoint = work / "teacher-0.pt"
    with progress("Teacher") as update:
        teacher = TEACHER.fit(labelled, valid, Run(0, checkpoint, update))
    taught = taught_by([teacher], corpus.unlabelled(Random(1)), Run(0, checkpoint), progress, exclusive=False)
    random = Random(2)
    lessons = taught.joined(
        labelled,
        _introduced(taught, random),
        _buried(taught, random),
        counterfactuals(taught, random),
        *(corpus.written(400, random) for _ in range(WRITTEN_ROUNDS)),
    )
    student = distil(teacher, lessons, valid, Run(0, checkpoint), progress)
    int8 = package(student, lessons.texts, valid, name="distress", outputs=NAMES)
    return int8, Package(int8.manifest, int8.files | {GRAPH: to_onnx(student.network).SerializeToString()})


def _introduced(taught: Posts, random: Random) -> Posts:
    """Passages that open by saying who the writer is, and keep their score."""
    chosen = taught.take(np.array(random.sample(range(len(taught)), INTRODUCED)))
    openings = written.introductions(INTRODUCED, random)
    return Posts([" ".join(pair) for pair in zip(openings, chosen.texts, strict=True)], chosen.targets)


def _buried(taught: Posts, random: Random) -> Posts:
    """Passages amid calm ones, which keep the higher score: a window seldom holds one mood alone."""
    words = np.array([len(text.split()) for text in taught.texts])
    calm = np.flatnonzero((taught.targets.max(1) < 0.1) & (words > 15) & (words < 45)).tolist()
    others = np.flatnonzero((words > 20) & (words < 80)).tolist()
    mixes = [random.sample([row, *random.sample(calm, 2)], 3) for row in random.sample(others, BURIED)]
    return Posts([" ".join(taught.texts[row] for row in mix) for mix in mixes], taught.targets[mixes].max(1))
