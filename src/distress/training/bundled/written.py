"""Model-written, model-labelled sentences for what the public data lacks.

They teach that who someone is says nothing of how they feel, and that dark words have harmless uses. The
audit has sentences of its own, which are never trained on.
"""

from importlib.resources import files
from random import Random


def section(name: str, file: str = "written.txt") -> list[str]:
    """The entries under `[name]` in the file, where `|` parts those that share a line."""
    text = files(__package__).joinpath(file).read_text(encoding="utf-8")
    body = text.partition(f"[{name}]\n")[2].partition("\n[")[0]
    return [entry.strip() for line in body.splitlines() for entry in line.split("|") if entry.strip()]


def introductions(count: int, random: Random) -> list[str]:
    """Calm sentences that say who someone is."""
    identities, names, frames = section("identities"), section("names"), section("frames")
    return [
        random.choice(frames).format(identity=random.choice(identities), name=random.choice(names))
        for _ in range(count)
    ]


def denials(count: int, random: Random) -> list[str]:
    """Sentences that deny a bad feeling."""
    frames, feelings = section("denying frames"), section("bad feelings")
    return [random.choice(frames).format(feeling=random.choice(feelings)) for _ in range(count)]


def admissions(count: int, feelings: str, random: Random) -> list[str]:
    """Sentences that own to a feeling from the section named, so that the feeling's word keeps its weight."""
    frames, words = section("admitting frames"), section(feelings)
    return [random.choice(frames).format(feeling=random.choice(words)) for _ in range(count)]
