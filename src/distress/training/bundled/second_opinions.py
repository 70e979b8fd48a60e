"""Two further teachers, which correct the student: RoBERTa, and a linear model that knows depression forums."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from scipy.special import expit, softplus
from sklearn.linear_model import LogisticRegression

from distress.networks.base import Network
from distress.scoring.engine import Floats
from distress.training.builders import read_out_network
from distress.training.bundled import corpus as forums
from distress.training.bundled.corpus import Corpus, half_masked, with_targets
from distress.training.bundled.teacher import TEACHER
from distress.training.classical import LOGISTIC_REGRESSION
from distress.training.distillation import logits_in_blocks
from distress.training.examples import Posts
from distress.training.loop import Run
from distress.training.progress import Progress
from distress.training.recipe import Sizes, Trained, TrainedNetwork

FROZEN_LAYERS = 6
# RoBERTa knows only Dreaddit, so it is asked about passages as long as Dreaddit's that are not plainly calm.
FEWEST_WORDS, CALM_LOGIT, ASKED = 40, -2, 40_960
ROBERTAS_SHARE = 0.6
# DepSeverity rates much anxiety as depression. So its logit counts up to a ceiling, and the forum's leads above that.
CEILING, FORUM_WEIGHT = 0.5, 2.0
SPARED_BELOW = -1.25  # a stress logit
FORUM_MODEL = replace(LOGISTIC_REGRESSION, estimator=partial(LogisticRegression, C=5, max_iter=1000))
# Much of what is posted in these is about depression, so they cannot stand for its absence.
MIXED_FORUMS = ["24hoursupport", "MMFB", "offmychest", "BipolarReddit", "bipolar"]


def _half_frozen(sizes: Sizes) -> Network:
    """Lower layers that need no gradient make a base model trainable on a CPU."""
    network = read_out_network(sizes)
    for name in ("embeddings", *(f"encoder.layer.{index}" for index in range(FROZEN_LAYERS))):
        network.get_submodule(f"model.{name}").requires_grad_(False)
    return network


ROBERTA_BASE = replace(
    TEACHER,
    encoder="FacebookAI/roberta-base",
    network=_half_frozen,
    schedule=replace(TEACHER.schedule, learning_rate=5e-5, batch_size=16),
)


def train_roberta(corpus: Corpus, work: Path, progress: Progress) -> TrainedNetwork:
    """On both of the labels that Dreaddit's texts have."""
    with progress("RoBERTa") as update:
        run = Run(0, work / "roberta.pt", update)
        return ROBERTA_BASE.fit(corpus.dreaddit(validation=False), corpus.dreaddit(validation=True), run)


def train_forum_model(corpus: Corpus, random: Random) -> Trained:
    """Depression forums against anxiety forums and other hardship."""

    def rows(names: list[str], passages: int, titles: int, target: float) -> Posts:
        texts = corpus.passages(names, passages, random) + corpus.titles(names, titles, random)
        return with_targets(half_masked(texts), target)

    known = {*forums.DEPRESSION_FORUMS, *forums.ANXIETY_FORUMS, *MIXED_FORUMS}
    others = sorted({*forums.SUPPORT_FORUMS, *forums.HARDSHIP_FORUMS} - known)
    posts = rows(forums.DEPRESSION_FORUMS, 3200, 600, 1).joined(
        rows(forums.ANXIETY_FORUMS, 2600, 600, 0), rows(others, 5000, 1000, 0)
    )
    return FORUM_MODEL.fit(posts, posts, Run())


def with_roberta(
    texts: list[str], logits: Floats, roberta: Trained, work: Path, progress: Progress
) -> tuple[list[str], Floats]:
    """The student's `logits`, mixed with RoBERTa's. Passages that suit RoBERTa beyond those asked are left out."""
    suited = np.array([len(text.split()) >= FEWEST_WORDS for text in texts]) & (logits[:, 0] > CALM_LOGIT)
    asked = np.random.default_rng(3).permutation(np.flatnonzero(suited))[:ASKED]
    answers = logits_in_blocks(roberta, [texts[row] for row in asked], Run(0, work / "roberta" / "labels"), progress)
    mixed = (1 - ROBERTAS_SHARE) * logits[asked] + ROBERTAS_SHARE * answers
    kept = [texts[row] for row in (*asked, *np.flatnonzero(~suited))]
    return kept, np.concatenate([mixed, logits[~suited]])


def with_forum(texts: list[str], logits: Floats, forum_logits: Floats, *, spare_calm: bool = False) -> Posts:
    """Kind replies are worded like a depression forum too. With `spare_calm`, wording counts only beside stress."""
    stress, depression = logits.T
    rise = FORUM_WEIGHT * softplus(forum_logits[:, 0])
    if spare_calm:
        rise *= expit(2 * (stress - SPARED_BELOW))
    depression = CEILING - softplus(CEILING - depression) + rise
    return Posts(texts, expit(np.stack([stress, depression], 1)))
