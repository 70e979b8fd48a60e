"""Teachers label passages, and a small student learns from them: first the scores, then to explain them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.special import expit, softmax

from distress.networks.pretrained import PretrainedReadOut
from distress.posts import atomic_path
from distress.scoring.engine import Engine, Floats
from distress.training.cutting import cut_student
from distress.training.devices import best_device
from distress.training.examples import Posts, first_windows, to_examples
from distress.training.loop import Run, fit
from distress.training.progress import Progress
from distress.training.recipe import Trained, TrainedNetwork
from distress.training.settings import Regularisers, Schedule

SCORING = Schedule(epochs=2, learning_rate=4e-4, batch_size=48, warm_up=0.04, clip=1.0, min_steps=100)
EXPLAINING = Schedule(epochs=1, learning_rate=0.0, fresh_rate=3e-3, warm_up=0.02, clip=1.0, min_steps=100)
EXPLAINED_PASSAGES = 40_000
MEASURED_PASSAGES = 256
LABELLING_BLOCK = 4096


def taught_by(
    teachers: Sequence[Trained], texts: Sequence[str], run: Run, progress: Progress, *, exclusive: bool
) -> Posts:
    """The texts with probabilities from the teachers' mean logit. Finished blocks are kept by the checkpoint."""
    blocks, readers = [], [_quickest(teacher, texts) for teacher in teachers]
    with progress("Labelling") as update:
        for start in range(0, len(texts), LABELLING_BLOCK):
            block = texts[start : start + LABELLING_BLOCK]
            kept = run.checkpoint and run.checkpoint.with_name(f"labels-{start}.npy")
            if kept and kept.exists():
                blocks.append(np.load(kept))
            else:
                blocks.append(np.mean([logits_of(block) for logits_of in readers], axis=0))
                if kept:
                    with atomic_path(kept) as partial:
                        np.save(partial, blocks[-1])
            update(len(blocks), (start + len(block)) / len(texts))
    logits = np.concatenate(blocks)
    return Posts(texts, (softmax(logits, axis=1) if exclusive else expit(logits)).astype(np.float32), exclusive)


def _quickest(teacher: Trained, sample: Sequence[str]) -> Callable[[Sequence[str]], Floats]:
    """`teacher.logits`, which on a CPU is faster in int8."""
    if best_device().type == "cuda":
        return teacher.logits
    preparer = teacher.preparer
    engine = Engine(teacher.graph(sample).SerializeToString(), preparer)
    return lambda texts: engine.run([preparer.ids(text)[: preparer.room] for text in texts])[0]


def distil(teacher: TrainedNetwork, lessons: Posts, valid: Posts, run: Run, progress: Progress) -> TrainedNetwork:
    """A student that starts from the teacher's first layers."""
    assert isinstance(teacher.network, PretrainedReadOut)
    preparer, shuffled = teacher.preparer, np.random.default_rng(run.seed).permutation(len(lessons))
    measured = sorted(first_windows(lessons.take(shuffled[:MEASURED_PASSAGES]).texts, preparer), key=len)
    held_out = to_examples(valid, preparer, truncate=False)
    with progress("Distilling") as update:
        torch.manual_seed(run.seed)
        student = cut_student(teacher.network, measured, window=preparer.window)
        examples = to_examples(lessons, preparer, truncate=True)
        history = fit(student, examples, held_out, SCORING, Regularisers(), run.stage("student", update))
    with progress("Learning to explain") as update:
        torch.manual_seed(run.seed)
        student.add_evidence_head()
        examples = to_examples(lessons.take(shuffled[:EXPLAINED_PASSAGES]), preparer, truncate=True)
        fit(student, examples, held_out, EXPLAINING, Regularisers(evidence_weight=1.0), run.stage("evidence", update))
    return replace(teacher, network=student, history=history)
