"""Occlusion: a word's weight is how far the log-odds fall when it alone is deleted."""

from collections.abc import Iterator, Sequence

from distress.explaining.deletion import Window, logits_of, split_into
from distress.explaining.evidence import Weights
from distress.scoring import Scorer


def occlusion(model: Scorer, windows: Sequence[Window]) -> Iterator[Weights]:
    """The weights of each window's words. All deletions are scored together, to keep every core busy."""
    passages = [window.passage for window in windows]
    variants = (each.ids[each.word_of_token != word] for each in passages for word in range(len(each.words)))
    logits = split_into(logits_of(model, variants), (len(each.words) for each in passages))
    for window, without in zip(windows, logits, strict=True):
        yield window.log_odds_given(window.logits[[window.place]]) - window.log_odds_given(without)
