"""The words that drive a whole file's flags."""

from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from distress.explaining.evidence import Evidence
from distress.explaining.strongest import ranked

# A sum over all words would only find the commonest ones.
WORDS_A_POST = 5


class Driver(NamedTuple):
    word: str
    posts: int  # the flagged posts in which it is among the five that raise the score most
    weight: float  # its mean weight in those


class Drivers:
    """A running tally that keeps words, in lower case, and no post."""

    def __init__(self, names: Sequence[str]) -> None:
        self.flagged = dict.fromkeys(names, 0)
        self._posts: dict[str, Counter[str]] = {name: Counter() for name in names}
        self._weights: dict[str, dict[str, float]] = {name: {} for name in names}

    def add(self, evidence: Evidence) -> None:
        post = evidence.words.post
        for name, weights in zip(evidence.names, evidence.weights.T, strict=True):
            flags = evidence.scores[f"{name}_flag"].fill_null(False).to_numpy()
            self.flagged[name] += int(flags.sum())
            top = ranked(post, evidence.places, weights)[(evidence.places < WORDS_A_POST) & flags[post]]
            top = top[weights[top] > 0]
            words = [word.lower().replace("’", "'") for word in evidence.typed(top)]
            self._posts[name].update(word for _, word in set(zip(post[top].tolist(), words, strict=True)))
            totals = self._weights[name]
            for word, weight in zip(words, weights[top].tolist(), strict=True):
                totals[word] = totals.get(word, 0) + weight

    def strongest(self, output: str, count: int = 12) -> list[Driver]:
        posts, weights = self._posts[output], self._weights[output]
        words = nlargest(count, weights, key=lambda word: (posts[word], weights[word]))
        return [Driver(word, posts[word], weights[word] / posts[word]) for word in words]
