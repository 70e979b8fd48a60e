"""Teachers label passages, and a small student learns from them: first the scores, then to explain them."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import expit, softmax

from distress.networks.pretrained import PretrainedReadOut
from distress.training.cutting import cut_student
from distress.training.examples import Posts, first_windows, to_examples
from distress.training.loop import Run, fit
from distress.training.recipe import Trained, TrainedNetwork
from distress.training.settings import Regularisers, Schedule

SCORING = Schedule(epochs=2, learning_rate=4e-4, batch_size=48, warm_up=0.04, clip=1.0, min_steps=100)
EXPLAINING = Schedule(epochs=1, learning_rate=0.0, fresh_rate=3e-3, warm_up=0.02, clip=1.0, min_steps=100)
EXPLAINED_PASSAGES = 30_000
MEASURED_PASSAGES = 256
LABELLING_BLOCK = 4096


def teachers_targets(
    teachers: Sequence[Trained], texts: Sequence[str], run: Run, *, exclusive: bool
) -> NDArray[np.float32]:
    """Probabilities from the teachers' mean logit. Finished blocks are kept beside the run's checkpoint."""
    blocks = []
    for start in range(0, len(texts), LABELLING_BLOCK):
        kept = run.checkpoint and run.checkpoint.with_name(f"labels-{start}.npy")
        if kept and kept.exists():
            blocks.append(np.load(kept))
        else:
            block = texts[start : start + LABELLING_BLOCK]
            blocks.append(np.mean([teacher.logits(block) for teacher in teachers], axis=0))
            if kept:
                np.save(partial := kept.with_suffix(".partial.npy"), blocks[-1])
                partial.replace(kept)
        run.update(len(blocks), (start + len(blocks[-1])) / len(texts))
    logits = np.concatenate(blocks)
    return np.asarray(softmax(logits, axis=1) if exclusive else expit(logits), np.float32)


def distil(
    teacher: TrainedNetwork, lessons: Posts, valid: Posts, run: Run, schedule: Schedule = SCORING
) -> TrainedNetwork:
    """A student that starts from the teacher's first layers."""
    assert isinstance(teacher.network, PretrainedReadOut)
    preparer, random = teacher.preparer, Random(run.seed)
    measured = sorted(random.sample(list(lessons.texts), min(MEASURED_PASSAGES, len(lessons))), key=len)
    torch.manual_seed(run.seed)
    student = cut_student(teacher.network, first_windows(measured, preparer), window=preparer.window)
    held_out = to_examples(valid, preparer, truncate=False)
    history = fit(
        student,
        to_examples(lessons, preparer, truncate=True),
        held_out,
        schedule,
        Regularisers(),
        run.stage("student"),
    )

    torch.manual_seed(run.seed)
    student.add_evidence_head()
    explained = lessons.take(np.random.default_rng(run.seed).permutation(len(lessons))[:EXPLAINED_PASSAGES])
    examples = to_examples(explained, preparer, truncate=True)
    fit(student, examples, held_out, EXPLAINING, Regularisers(evidence_weight=1.0), run.stage("evidence"))
    return replace(teacher, network=student, history=history)
