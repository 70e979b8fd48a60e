"""The methods by name, and the one way to run any of them."""

from collections.abc import Iterable, Iterator

import numpy as np

from distress.explaining.batches import batches_of
from distress.explaining.deletion import Window, log_odds, passages_of, rivals_of, windows_of
from distress.explaining.evidence import DECIMALS, Evidence, Weights
from distress.explaining.occlusion import occlusion
from distress.extras import require
from distress.scoring import ModelError, Reading, Scorer, Status
from distress.scoring.scorer import blocks_of
from distress.scoring.tokens import Words

METHODS = ("readout", "occlusion", "attention", "lime", "shap")
SLOW_METHODS = ("lime", "shap")  # a thousand passes a post, and the `explain` extra
CHARACTERS_AT_ONCE = 1_000_000

# The methods that come out of the scoring pass, and the output of the graph that each reads.
_TOKEN_OUTPUTS = {"readout": "evidence", "attention": "attention"}


def methods_of(model: Scorer) -> list[str]:
    """The methods that suit this model, with its default first."""
    lacking = {name for name, output in _TOKEN_OUTPUTS.items() if output not in model.engine.token_outputs}
    return [name for name in METHODS if name not in lacking]


def choose_method(model: Scorer, method: str | None = None) -> str:
    """The method to run, once it is known to work with this model and installation."""
    suitable = methods_of(model)
    if method is None:
        return suitable[0]
    name = method.strip().lower()
    if name not in suitable:
        cause = f"This model has no {name}" if name in METHODS else f"There is no method {method!r}"
        raise ModelError(f"{cause}. Choose among: {', '.join(suitable)}.")
    if name in SLOW_METHODS:
        require("explain")
    return name


def weigh(model: Scorer, texts: Iterable[object], method: str | None = None) -> Iterator[Evidence]:
    """Score the posts and weigh their words, a block at a time. There is always at least one block."""
    method = choose_method(model, method)
    # Slower methods take smaller steps, so that callers can show progress.
    step = CHARACTERS_AT_ONCE // (1 if method in _TOKEN_OUTPUTS else 1000 if method in SLOW_METHODS else 50)
    for block in blocks_of(texts):
        # The same pass that `score` makes, so that the probabilities agree to the last digit.
        statuses, logits, values, counts = model.read(block, _TOKEN_OUTPUTS.get(method))
        post = token = 0
        for batch in batches_of((text or "" for text in block), step):
            posts = slice(post, post := post + len(batch))
            tokens = slice(token, token := token + sum(counts[posts]))
            reading = Reading(statuses[posts], logits[posts], values[tokens], counts[posts])
            yield _weigh_batch(model, batch, reading, method)


def _weigh_batch(model: Scorer, texts: list[str], reading: Reading, method: str) -> Evidence:
    scored = [text if status is Status.OK else "" for text, status in zip(texts, reading.statuses, strict=True)]
    words = model.preparer.words(*scored)
    if not len(words.post):
        weights = np.empty((0, len(model.names)))
    elif method in _TOKEN_OUTPUTS:
        weights = _summed(reading, words)
        if method == "readout" and model.manifest.exclusive:
            weights = _against_rivals(model, weights, reading.logits[words.post])
    else:
        windows = list(windows_of(model, passages_of(model, scored, words)))
        weights = np.zeros((len(words.post), len(model.names)))
        for window, part in zip(windows, _by_deleting(model, windows, method), strict=True):
            weights[window.passage.words] += part
    return Evidence(method, model.names, texts, model.table(reading), words, weights.round(DECIMALS))


def _by_deleting(model: Scorer, windows: list[Window], method: str) -> Iterator[Weights]:
    """One window at a time, so that time grows in step with a post's length and memory does not."""
    if method == "occlusion":
        return occlusion(model, windows)
    if method == "lime":
        from distress.explaining.lime import lime as sample
    else:
        from distress.explaining.shap import shap as sample
    # A lone word has one possible deletion, so there is nothing to sample.
    return (sample(each) if len(each.passage.words) > 1 else next(occlusion(model, [each])) for each in windows)


def _summed(reading: Reading, words: Words) -> Weights:
    """A word's weight is the sum of its tokens'."""
    weights = reading.token_values.take(words.first_token, axis=0).astype(np.float64)
    longer, token = np.arange(len(weights)), 1
    while len(longer := longer[words.first_token[longer] + token < words.end_token[longer]]):
        weights[longer] += reading.token_values[words.first_token[longer] + token]
        token += 1
    return weights


def _against_rivals(model: Scorer, weights: Weights, logits: Weights) -> Weights:
    """Effects on the classes' logits as effects on each one's log-odds, to first order."""
    shares = np.exp(rivals_of(logits) - (logits - log_odds(model, logits))[:, :, None])
    against: Weights = weights - np.einsum("wkj,wj->wk", shares, weights)
    return against
