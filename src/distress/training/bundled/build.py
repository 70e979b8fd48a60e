"""The bundled model from the public data: a student learns from one teacher, is thinned, and learns from two more."""

from dataclasses import replace
from pathlib import Path
from random import Random

from distress.scoring.folder import GRAPH
from distress.training.bundled.corpus import HOBBY_FORUMS, NAMES, SUPPORT_FORUMS, Corpus, with_targets
from distress.training.bundled.counterfactuals import counterfactuals, denials_and_sayings, self_descriptions
from distress.training.bundled.second_opinions import train_forum_model, train_roberta, with_forum, with_roberta
from distress.training.bundled.teacher import HOBBY, labelled_by, train_teacher
from distress.training.cutting import Cut
from distress.training.distillation import CUT, SCORING, cut_from, learn_scores, learn_to_explain, logits_in_blocks
from distress.training.examples import Posts
from distress.training.export import to_onnx
from distress.training.loop import Run
from distress.training.packaging import Package, package
from distress.training.progress import Progress
from distress.training.recipe import TrainedNetwork

FINAL_CUT = Cut(layers=3, heads=6, feed_forward=192)  # a trained student misses neurons far less than heads
SECOND_COURSE = replace(SCORING, learning_rate=3e-4, fresh_rate=3e-4)
LAST_COURSE = replace(SCORING, epochs=1, learning_rate=1.5e-4, fresh_rate=1.5e-4)


def build(corpus: Corpus, work: Path, progress: Progress) -> tuple[Package, Package]:
    """The model in int8, and the same in fp32. Every stage resumes from what it left in `work`."""
    valid, student = corpus.dreaddit(validation=True), first_course(corpus, work, progress)
    lessons, last_lessons = later_lessons(corpus, student, work, progress)
    run, last_run = Run(1, work / "thinned" / "student.pt"), Run(2, work / "finished" / "student.pt")
    student = cut_from(student, lessons, FINAL_CUT, run.seed)
    student = learn_scores(student, lessons, valid, SECOND_COURSE, run, progress)
    student = learn_scores(student, last_lessons, valid, LAST_COURSE, last_run, progress)
    student = learn_to_explain(student, lessons, valid, last_run, progress)
    int8 = package(student, lessons.texts, valid, name="distress", outputs=NAMES)
    return int8, Package(int8.manifest, int8.files | {GRAPH: to_onnx(student.network).SerializeToString()})


def first_course(corpus: Corpus, work: Path, progress: Progress) -> TrainedNetwork:
    teacher, run = train_teacher(corpus, work, progress), Run(0, work / "student.pt")
    taught = labelled_by(teacher, corpus.unlabelled(Random(1)), work, progress)
    lessons = taught.joined(corpus.dreaddit(validation=False), counterfactuals(taught, Random(2)))
    student = cut_from(teacher, lessons, CUT, run.seed)
    return learn_scores(student, lessons, corpus.dreaddit(validation=True), SCORING, run, progress)


def later_lessons(corpus: Corpus, student: TrainedNetwork, work: Path, progress: Progress) -> tuple[Posts, Posts]:
    """The student's own answers as the further teachers correct them, and then a short course against false flags."""
    random = Random(3)
    texts = random.sample(corpus.unlabelled(random), 108_000) + corpus.titles(SUPPORT_FORUMS, 10_000, random)
    logits = logits_in_blocks(student, texts, Run(0, work / "own" / "labels"), progress)
    texts, logits = with_roberta(texts, logits, train_roberta(corpus, work, progress), work, progress)
    forum_logits = train_forum_model(corpus, Random(4)).logits(texts)

    def hobbies() -> Posts:
        return with_targets(corpus.passages(HOBBY_FORUMS, 4000, random), *HOBBY[: len(NAMES)])

    taught = with_forum(texts, logits, forum_logits)
    second = taught.joined(
        corpus.dreaddit(validation=False),
        counterfactuals(taught, random).sample(45_000, 0),
        self_descriptions(taught, random),
        hobbies(),
    )
    taught = with_forum(texts, logits, forum_logits, spare_calm=True)
    last = taught.sample(42_000, 0).joined(
        counterfactuals(taught, random).sample(10_000, 0),
        self_descriptions(taught, random).sample(10_000, 0),
        denials_and_sayings(taught, random),
        hobbies(),
    )
    return second, last
