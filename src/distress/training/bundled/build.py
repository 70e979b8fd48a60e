"""The bundled model from the public data: a teacher, its labels, and a student."""

from pathlib import Path
from random import Random

from distress.scoring.folder import GRAPH
from distress.training.bundled.corpus import NAMES, Corpus
from distress.training.bundled.counterfactuals import counterfactuals
from distress.training.bundled.teacher import labelled_by, train_teacher
from distress.training.distillation import distil
from distress.training.export import to_onnx
from distress.training.loop import Run
from distress.training.packaging import Package, package
from distress.training.progress import Progress


def build(corpus: Corpus, work: Path, progress: Progress) -> tuple[Package, Package]:
    """The model in int8, and the same in fp32. Every stage resumes from what it left in `work`."""
    valid, teacher = corpus.dreaddit(validation=True), train_teacher(corpus, work, progress)
    taught = labelled_by(teacher, corpus.unlabelled(Random(1)), work, progress)
    lessons = taught.joined(corpus.dreaddit(validation=False), counterfactuals(taught, Random(2)))
    student = distil(teacher, lessons, valid, Run(0, work / "student.pt"), progress)
    int8 = package(student, lessons.texts, valid, name="distress", outputs=NAMES)
    return int8, Package(int8.manifest, int8.files | {GRAPH: to_onnx(student.network).SerializeToString()})
