"""The bundled model from the public data: teachers, their labels, and a student."""

from dataclasses import replace
from pathlib import Path
from random import Random

from distress.scoring.folder import GRAPH
from distress.training.bundled.corpus import NAMES, Corpus
from distress.training.bundled.counterfactuals import counterfactuals
from distress.training.bundled.teachers import Teachers, teacher_recipe
from distress.training.cutting import Cut
from distress.training.distillation import SHORT_COURSE, Course, distil
from distress.training.examples import Posts
from distress.training.export import to_onnx
from distress.training.loop import Run
from distress.training.packaging import Package, package
from distress.training.progress import Progress
from distress.training.recipe import TrainedNetwork
from distress.training.settings import Schedule

DONOR = "intfloat/e5-small-v2"
COURSE = Course(
    Cut(layers=3, heads=6, feed_forward=512),
    Schedule(epochs=8, learning_rate=6e-4, batch_size=512, warm_up=0.04, clip=1.0),
    replace(SHORT_COURSE.explaining, batch_size=256),
    explained=600_000,
)


def lessons_of(corpus: Corpus, teachers: Teachers) -> Posts:
    taught = teachers.taught("passages")
    return taught.joined(corpus.dreaddit(validation=False), counterfactuals(taught, Random(2)))


def train_donor(corpus: Corpus, lessons: Posts, work: Path, progress: Progress) -> TrainedNetwork:
    """The encoder that the student is cut from. A little training shows which of its parts the task needs."""
    with progress("Donor") as update:
        run = Run(0, work / "donor.pt", update)
        return teacher_recipe(DONOR).fit(lessons.sample(5000, 0), corpus.dreaddit(validation=True), run)


def build(corpus: Corpus, lessons: Posts, work: Path, progress: Progress) -> tuple[Package, Package]:
    """The model in int8, and the same in fp32. Every stage resumes from what it left in `work`."""
    valid, donor = corpus.dreaddit(validation=True), train_donor(corpus, lessons, work, progress)
    student = distil(donor, lessons, valid, Run(0, work / "student.pt"), progress, COURSE)
    int8 = package(student, lessons.texts, valid, name="distress", outputs=NAMES)
    return int8, Package(int8.manifest, int8.files | {GRAPH: to_onnx(student.network).SerializeToString()})
