"""A teacher labels passages, and a small student learns from them: first the scores, then to explain them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import torch
from scipy.special import expit, softmax

from distress.networks.pretrained import PretrainedReadOut
from distress.networks.student import Student
from distress.posts import atomic_path
from distress.scoring.engine import Engine, Floats
from distress.training.cutting import Cut, cut_student, thinned
from distress.training.devices import best_device
from distress.training.examples import Posts, first_windows, to_examples
from distress.training.loop import Run, fit
from distress.training.progress import Progress
from distress.training.recipe import Trained, TrainedNetwork
from distress.training.settings import Regularisers, Schedule

MEASURED_PASSAGES = 256
LABELLING_BLOCK = 4096
CUT = Cut(layers=3, heads=6, feed_forward=512)
SCORING = Schedule(epochs=2, learning_rate=4e-4, batch_size=48, warm_up=0.04, clip=1.0, min_steps=100)
EXPLAINING = Schedule(epochs=1, learning_rate=0.0, fresh_rate=3e-3, warm_up=0.02, clip=1.0, min_steps=100)
EXPLAINED_PASSAGES = 40_000


def taught_by(teacher: Trained, texts: Sequence[str], run: Run, progress: Progress, *, exclusive: bool) -> Posts:
    """The texts with the teacher's probabilities."""
    logits = logits_in_blocks(teacher, texts, run, progress)
    return Posts(texts, (softmax(logits, axis=1) if exclusive else expit(logits)).astype(np.float32), exclusive)


def logits_in_blocks(teacher: Trained, texts: Sequence[str], run: Run, progress: Progress) -> Floats:
    """Finished blocks are kept beside the checkpoint."""
    blocks, labeller = [], cache(lambda: _quickest(teacher, texts))
    with progress("Labelling") as update:
        for start in range(0, len(texts), LABELLING_BLOCK):
            block = texts[start : start + LABELLING_BLOCK]
            kept = run.checkpoint and run.checkpoint.with_name(f"labels-{start}.npy")
            if kept and kept.exists():
                blocks.append(np.load(kept))
            else:
                blocks.append(labeller()(block))
                if kept:
                    kept.parent.mkdir(parents=True, exist_ok=True)
                    with atomic_path(kept) as partial:
                        np.save(partial, blocks[-1])
            update(len(blocks), (start + len(block)) / len(texts))
    return np.concatenate(blocks)


def _quickest(teacher: Trained, sample: Sequence[str]) -> Callable[[Sequence[str]], Floats]:
    """`teacher.logits`, which on a CPU is faster in int8."""
    if best_device().type == "cuda":
        return teacher.logits
    preparer = teacher.preparer
    engine = Engine(teacher.graph(sample).SerializeToString(), preparer)
    return lambda texts: engine.run([preparer.ids(text)[: preparer.room] for text in texts])[0]


def distil(teacher: TrainedNetwork, lessons: Posts, valid: Posts, run: Run, progress: Progress) -> TrainedNetwork:
    """A student that starts from the teacher's first layers."""
    student = learn_scores(cut_from(teacher, lessons, CUT, run.seed), lessons, valid, SCORING, run, progress)
    return learn_to_explain(student, lessons, valid, run, progress)


def cut_from(donor: TrainedNetwork, lessons: Posts, cut: Cut, seed: int) -> TrainedNetwork:
    """The parts of a teacher, or of an earlier student, that matter most on the lessons."""
    network, preparer = donor.network, donor.preparer
    measured = sorted(first_windows(lessons.sample(MEASURED_PASSAGES, seed).texts, preparer), key=len)
    torch.manual_seed(seed)
    if isinstance(network, Student):
        return replace(donor, network=thinned(network, measured, cut))
    assert isinstance(network, PretrainedReadOut)
    outputs = lessons.targets.shape[1]
    return replace(donor, network=cut_student(network, measured, cut, window=preparer.window, outputs=outputs))


def learn_scores(
    student: TrainedNetwork, lessons: Posts, valid: Posts, schedule: Schedule, run: Run, progress: Progress
) -> TrainedNetwork:
    with progress("Distilling") as update:
        examples = to_examples(lessons, student.preparer, truncate=True)
        held_out = to_examples(valid, student.preparer, truncate=False)
        history = fit(student.network, examples, held_out, schedule, Regularisers(), run.stage("student", update))
    return replace(student, history=history)


def learn_to_explain(
    student: TrainedNetwork, lessons: Posts, valid: Posts, run: Run, progress: Progress
) -> TrainedNetwork:
    assert isinstance(student.network, Student)
    with progress("Learning to explain") as update:
        torch.manual_seed(run.seed)
        student.network.add_evidence_head()
        examples = to_examples(lessons.sample(EXPLAINED_PASSAGES, run.seed), student.preparer, truncate=True)
        held_out, explaining = to_examples(valid, student.preparer, truncate=False), Regularisers(evidence_weight=1.0)
        fit(student.network, examples, held_out, EXPLAINING, explaining, run.stage("evidence", update))
    return student
