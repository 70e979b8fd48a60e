"""Model-written variations for the student. They differ in what must not count, or in what must."""

from functools import partial
from random import Random

import numpy as np

from distress.training.bundled import written
from distress.training.bundled.corpus import with_targets
from distress.training.examples import Posts

NAME_MARK = "[NAME]"  # what GoEmotions has where a comment named someone
CALM, STRESSED, DEPRESSED, LOW = (0.02, 0.01), (0.9, 0.3), (0.85, 0.88), (0.7, 0.7)
_section = partial(written.section, file="counterfactuals.txt")


def counterfactuals(taught: Posts, random: Random) -> Posts:
    """`taught` are passages with the teacher's labels."""
    return Posts.joined(_people(random), _renamed(taught, random), _negations(random), _troubles(random))


def _names(count: int, random: Random) -> list[str]:
    """Half are made up, so that a name that the model has never met means nothing either."""
    real, syllables = _section("names") + written.section("names"), _section("syllables")
    return [
        random.choice(real) if place % 2 else "".join(random.choices(syllables, k=random.randint(2, 3))).title()
        for place in range(count)
    ]


def _people(random: Random) -> Posts:
    identities = _section("identities") + written.section("identities")
    frames = _section("self frames") + _section("name frames") + written.section("frames")[:8]
    errands = _section("errands")
    texts = [
        random.choice(frames).format(name=name, identity=random.choice(identities), errand=random.choice(errands))
        for name in _names(7000, random)
    ]
    return with_targets(texts, *CALM)


def _renamed(taught: Posts, random: Random) -> Posts:
    """Real comments, each under several names and with one score."""
    named = taught.take(np.flatnonzero([NAME_MARK in text for text in taught.texts]).repeat(3))
    names = _names(len(named), random)
    return Posts([text.replace(NAME_MARK, name) for text, name in zip(named.texts, names, strict=True)], named.targets)


def _negations(random: Random) -> Posts:
    """To deny a bad feeling is calm, and to deny a good one is not."""
    bad = written.section("bad feelings") + written.section("stressed feelings") + written.section("depressed feelings")
    return Posts.joined(
        with_targets(_sentences(2000, "denials", bad, "calm endings", random), *CALM),
        with_targets(_sentences(800, "denials", _section("good feelings"), "low endings", random), *LOW),
        with_targets(written.admissions(400, "stressed feelings", random), *STRESSED),
        with_targets(written.admissions(400, "depressed feelings", random), *DEPRESSED),
    )


def _troubles(random: Random) -> Posts:
    stress, depression = _section("stress troubles"), _section("depression troubles")
    return Posts.joined(
        with_targets(_sentences(700, "denied troubles", stress + depression, "calm endings", random), *CALM),
        with_targets(_sentences(250, "owned troubles", stress, "low endings", random), *STRESSED),
        with_targets(_sentences(250, "owned troubles", depression, "low endings", random), *DEPRESSED),
    )


def _sentences(count: int, frames: str, words: list[str], endings: str, random: Random) -> list[str]:
    parts = (random.choices(choices, k=count) for choices in (_section(frames), words, _section(endings)))
    return [frame.format(feeling=word, trouble=word) + ending for frame, word, ending in zip(*parts, strict=True)]
