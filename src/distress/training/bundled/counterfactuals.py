"""Model-written variations for the student. They differ in what must not count, or in what must."""

import re
from functools import partial
from random import Random

import numpy as np

from distress.training.bundled import written
from distress.training.bundled.corpus import with_targets
from distress.training.examples import Posts
from distress.training.passages import sentences_of

NAME_MARK = "[NAME]"  # what GoEmotions has where a comment named someone
CALM, STRESSED, DEPRESSED, LOW = (0.02, 0.01), (0.9, 0.3), (0.85, 0.88), (0.7, 0.7)
CALM_BELOW = 0.06
PEOPLE, INTRODUCED, BURIED = 30_000, 12_000, 30_000
WRITTEN_ROUNDS = 24
_ABOUT_ONESELF = re.compile(r"I('\w+)?( \S+){3,13}")
_section = partial(written.section, file="counterfactuals.txt")


def counterfactuals(taught: Posts, random: Random) -> Posts:
    """`taught` are passages with the teachers' labels."""
    remarks, sentences = _calm(taught, 3, 16), _feelings(random)
    frames = _section("self frames") + _section("name frames") + written.section("frames")[:8]
    return Posts.joined(
        _people(frames, _identities(), [_section("errands"), remarks], random),
        _renamed(taught, random),
        _introduced(taught.sample(INTRODUCED, 1), random),
        _in_company(sentences, remarks, random),
        _buried(
            _between(taught, 20, 90).sample(BURIED, 2),
            _calm(taught, 15, 70),
            random,
        ),
    )


def self_descriptions(taught: Posts, random: Random) -> Posts:
    """Writers say who they are beside a real sentence about themselves, which comes from a calm passage."""
    sentences = [part for text in _calm(taught) for part in sentences_of(text) if _ABOUT_ONESELF.fullmatch(part)]
    frames = _section("self frames") + 4 * [frame for frame in _section("self frames") if "{errand}" in frame]
    identities = _identities() + _section("longer identities")
    return _people(frames, identities, [_section("routines"), *3 * [sentences]], random)


def denials_and_sayings(taught: Posts, random: Random) -> Posts:
    further = with_targets(_section("reassurances") * 2 * WRITTEN_ROUNDS, *CALM)
    return _in_company(_feelings(random).joined(further), _calm(taught, 3, 16), random)


def _between(posts: Posts, over: float, under: float) -> Posts:
    """By their number of words."""
    return posts.take(np.flatnonzero([over < len(text.split()) < under for text in posts.texts]))


def _calm(posts: Posts, over: float = 0, under: float = np.inf) -> list[str]:
    return list(_between(posts.take(np.flatnonzero(posts.targets.max(1) < CALM_BELOW)), over, under).texts)


def _feelings(random: Random) -> Posts:
    return Posts.joined(_negations(random), _troubles(random), *[_sayings()] * WRITTEN_ROUNDS)


def _identities() -> list[str]:
    return _section("identities") + written.section("identities")


def _names(count: int, random: Random) -> list[str]:
    """Half are made up, so that a name that the model has never met means nothing either."""
    real, syllables = _section("names") + written.section("names"), _section("syllables")
    return [
        random.choice(real) if place % 2 else "".join(random.choices(syllables, k=random.randint(2, 3))).title()
        for place in range(count)
    ]


def _people(frames: list[str], identities: list[str], errands: list[list[str]], random: Random) -> Posts:
    """`errands` are kinds of calm sentences. Each kind is as likely as another."""
    relatives = _section("relatives")
    texts = [
        random.choice(frames).format(
            name=name,
            identity=random.choice(identities),
            relative=random.choice(relatives),
            errand=random.choice(random.choice(errands)).rstrip("."),
        )
        for name in _names(PEOPLE, random)
    ]
    return with_targets(texts, *CALM)


def _renamed(taught: Posts, random: Random) -> Posts:
    """Real comments, each under several names and with one score."""
    named = taught.take(np.flatnonzero([NAME_MARK in text for text in taught.texts]).repeat(2))
    names = _names(len(named), random)
    return Posts([text.replace(NAME_MARK, name) for text, name in zip(named.texts, names, strict=True)], named.targets)


def _introduced(posts: Posts, random: Random) -> Posts:
    """Passages that open by saying who the writer is, and keep their score."""
    openings = written.introductions(len(posts), random)
    return Posts([" ".join(pair) for pair in zip(openings, posts.texts, strict=True)], posts.targets)


def _buried(posts: Posts, calm: list[str], random: Random) -> Posts:
    """Passages amid calm ones, which keep their score: a window seldom holds one mood alone."""

    def surrounded(text: str) -> str:
        before, after = random.sample(calm, 2)
        return random.choice([f"{before} {text}", f"{text} {after}", f"{before} {text} {after}"])

    return Posts(list(map(surrounded, posts.texts)), posts.targets)


def _in_company(posts: Posts, remarks: list[str], random: Random) -> Posts:
    """Two in three get a calm remark beside them, so that the student cannot learn the sentences by heart."""
    texts = [
        random.choice([text, f"{remark} {text}", f"{text.rstrip('.')}. {remark}"])
        for text, remark in zip(posts.texts, random.choices(remarks, k=len(posts)), strict=True)
    ]
    return Posts(texts, posts.targets)


def _sayings() -> Posts:
    return Posts.joined(
        with_targets(written.section("harmless") + _section("harmless") + _section("denied outright"), *CALM),
        with_targets(written.section("stressed") + _section("stressed"), *STRESSED),
        with_targets(written.section("depressed") + _section("depressed"), *DEPRESSED),
    )


def _negations(random: Random) -> Posts:
    """To deny a bad feeling is calm, and to deny a good one is not."""
    bad = written.section("bad feelings") + written.section("stressed feelings") + written.section("depressed feelings")
    return Posts.joined(
        with_targets(_sentences(6000, "denials", bad, "calm endings", random), *CALM),
        with_targets(_sentences(2500, "denials", _section("good feelings"), "low endings", random), *LOW),
        with_targets(written.admissions(1200, "stressed feelings", random), *STRESSED),
        with_targets(written.admissions(1200, "depressed feelings", random), *DEPRESSED),
    )


def _troubles(random: Random) -> Posts:
    stress, depression = _section("stress troubles"), _section("depression troubles")
    return Posts.joined(
        with_targets(_sentences(2000, "denied troubles", stress + depression, "calm endings", random), *CALM),
        with_targets(_sentences(2500, "denied acts", _section("troubled acts"), "calm endings", random), *CALM),
        with_targets(_sentences(1200, "owned acts", _section("troubled acts"), "low endings", random), 0.85, 0.6),
        with_targets(_sentences(700, "owned troubles", stress, "low endings", random), *STRESSED),
        with_targets(_sentences(700, "owned troubles", depression, "low endings", random), *DEPRESSED),
    )


def _sentences(count: int, frames: str, words: list[str], endings: str, random: Random) -> list[str]:
    parts = (random.choices(choices, k=count) for choices in (_section(frames), words, _section(endings)))
    return [frame.format(feeling=word, trouble=word) + ending for frame, word, ending in zip(*parts, strict=True)]
