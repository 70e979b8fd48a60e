"""Whether the words that a method puts first are the ones that the model's answer rests on.

Comprehensiveness and sufficiency are those of DeYoung et al. (2020), averaged over five sizes of rationale.
The top-word test is DR-Transformer's (section 4.3). It deletes the word that the paper masks, since few of
these models were trained with [MASK].
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil

import numpy as np

from distress.evaluation.metrics import Estimate, Floats, mean_with_interval, resampling_counts
from distress.explaining import choose_method, weigh
from distress.explaining.deletion import Kept, Passage, logits_of, passages_of
from distress.explaining.evidence import Indices
from distress.explaining.methods import SLOW_METHODS, methods_of
from distress.extras import MissingExtraError, require
from distress.posts import InputError
from distress.scoring import Scorer, Status
from distress.scoring.status import status_and_ids

RANDOM = "random"
LIKELIEST = "likeliest class"
PERCENTAGES = (1, 5, 10, 20, 50)

# Takes the explanations made so far, and the share of the work that they are.
Progress = Callable[[int, float | None], None]


@dataclass(frozen=True)
class Figures:
    """One method on one output. The first four are falls in the probability of the model's own answer."""

    output: str
    method: str
    comprehensiveness: Estimate  # with the top words deleted; higher is better
    sufficiency: Estimate  # with only the top words left; lower is better
    top_word: Estimate
    top_five: Estimate  # on flagged posts only
    flagged: int
    share_of_lime: Estimate | None  # of its comprehensiveness


@dataclass(frozen=True)
class Comparison:
    """Methods on the same posts."""

    posts: int
    figures: list[Figures]


@dataclass(frozen=True)
class Faithfulness:
    comparisons: list[Comparison]  # the fast methods on many posts; then every method on fewer
    milliseconds: dict[str, float]  # a post, for each method and for `score` alone
    notes: list[str]


def faithfulness(
    model: Scorer,
    texts: Sequence[str | None],
    *,
    methods: Sequence[str] | None = None,
    posts: int = 500,
    slow_posts: int = 50,
    seed: int = 0,
    progress: Progress = lambda count, share: None,
) -> Faithfulness:
    """Test each method and random words on a seeded sample of `posts`; LIME and SHAP on `slow_posts`."""
    notes = []
    if methods is None:
        methods = methods_of(model)
        try:
            require("explain")
        except MissingExtraError as error:
            methods = [method for method in methods if method not in SLOW_METHODS]
            notes.append(f"LIME and SHAP were left out. {error}")
    random = np.random.default_rng(seed)
    sample = _scored_sample(model, texts, posts, random)
    few = min(slow_posts, len(sample))
    sizes = {choose_method(model, method): len(sample) for method in methods}
    sizes |= {method: few for method in sizes if method in SLOW_METHODS}

    test = _DeletionTest(model, sample)
    milliseconds = {"score": test.milliseconds}
    passes = {method: size * (10 if method in SLOW_METHODS else 1) for method, size in sizes.items()}
    falls = {}
    made, share = 0, 0.0
    for method, size in sizes.items():
        next(weigh(model, ["The first call loads the library."], method))
        start, blocks = time.perf_counter(), []
        for block in weigh(model, sample[:size], method):
            blocks.append(block.weights)
            made += len(block.texts)
            share += len(block.texts) / size * passes[method] / sum(passes.values())
            progress(made, share)
        milliseconds[method] = 1000 * (time.perf_counter() - start) / size
        falls[method] = test.falls(np.concatenate(blocks), size, signed=method != "attention")
    chance = random.random((sum(len(post.words) for post in test.posts), len(model.names)))
    falls[RANDOM] = test.falls(chance, len(sample), signed=False)
    counts = sorted(set(sizes.values()), reverse=True)
    return Faithfulness([test.comparison(falls, count, seed) for count in counts], milliseconds, notes)


def _scored_sample(model: Scorer, texts: Sequence[str | None], size: int, random: np.random.Generator) -> list[str]:
    english_only = model.manifest.english_only
    scored = (
        text
        for row in random.permutation(len(texts)).tolist()
        if (text := texts[row]) and status_and_ids(text, model.preparer, english_only=english_only)[0] is Status.OK
    )
    if not (sample := list(islice(scored, size))):
        raise InputError("No post can be scored, so there is nothing to explain. Check the text column.")
    return sample


class _DeletionTest:
    """Posts and the model's answers: one for each output, or the likeliest of exclusive classes."""

    def __init__(self, model: Scorer, texts: Sequence[str]) -> None:
        self.model = model
        self.posts = list(passages_of(model, texts, model.preparer.words(*texts)))
        start = time.perf_counter()
        reading = model.read(texts)
        flags = model.table(reading).select(f"{name}_flag" for name in model.names).to_numpy()
        self.milliseconds = 1000 * (time.perf_counter() - start) / len(texts)
        self.names = (LIKELIEST,) if model.manifest.exclusive else model.names
        # Each of these is [posts, answers].
        self.outputs: Indices = flags.argmax(1)[:, None] if model.manifest.exclusive else np.indices(flags.shape)[1]
        self.flagged = np.take_along_axis(flags, self.outputs, 1)
        self.probabilities = np.take_along_axis(model.probabilities(reading.logits), self.outputs, 1)

    def falls(self, weights: Floats, posts: int, *, signed: bool) -> Floats:
        """[posts, answers, 4 measures]. An unflagged post's top words are those against the flag."""
        outputs, signs = self.outputs[:posts], np.where(self.flagged[:posts], 1, -1)
        variants = (
            post.keeping(kept)
            for post, own_outputs, own_signs in zip(self.posts[:posts], outputs, signs, strict=True)
            for output, sign in zip(own_outputs, own_signs, strict=True)
            for kept in _trials(post, weights[:, output], sign if signed else 1)
        )
        every = self.model.probabilities(logits_of(self.model, variants))
        every = every.reshape(*outputs.shape, -1, len(self.model.names))
        after = np.take_along_axis(every, outputs[:, :, None, None], 3)[..., 0]
        falls = signs[..., None] * (self.probabilities[:posts, :, None] - after)
        trials = np.split(falls, [len(PERCENTAGES), -2, -1], axis=2)
        return np.stack([each.mean(2) for each in trials], axis=2)

    def comparison(self, falls: dict[str, Floats], posts: int, seed: int) -> Comparison:
        """The methods that have seen the first `posts` posts."""
        shared = {method: each[:posts] for method, each in falls.items() if len(each) >= posts}
        figures = []
        for answer, name in enumerate(self.names):
            flagged = self.flagged[:posts, answer]
            for method, each in shared.items():
                deleted, left, top_word, top_five = each[:, answer].T
                figures.append(
                    Figures(
                        name,
                        method,
                        comprehensiveness=mean_with_interval(deleted, seed=seed),
                        sufficiency=mean_with_interval(left, seed=seed),
                        top_word=mean_with_interval(top_word, seed=seed),
                        top_five=mean_with_interval(top_five[flagged], seed=seed),
                        flagged=int(flagged.sum()),
                        share_of_lime=_ratio(deleted, shared["lime"][:, answer, 0], seed) if "lime" in shared else None,
                    )
                )
        return Comparison(posts, figures)


def _trials(post: Passage, weights: Floats, sign: int) -> Iterator[Kept]:
    """The words kept: all but each rationale, each rationale alone, all but the top one and the top five."""
    rank = np.argsort(np.argsort(-sign * weights[post.words], kind="stable"))
    sizes = [ceil(percentage * len(rank) / 100) for percentage in PERCENTAGES]
    yield from (rank >= size for size in sizes)
    yield from (rank < size for size in sizes)
    yield from (rank >= size for size in (1, 5))


def _ratio(above: Floats, below: Floats, seed: int) -> Estimate:
    """Of two means over the same posts, which are resampled together."""
    sums = np.concatenate(
        [counts @ np.column_stack([above, below]) for counts in resampling_counts(len(above), seed=seed)]
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return Estimate.from_resamples(above.sum() / below.sum(), sums[:, 0] / sums[:, 1])
