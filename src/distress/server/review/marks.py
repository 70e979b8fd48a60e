"""Cut a post where its marks begin and end. The page then needs no offsets, which JavaScript counts differently."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from distress.server.review.phrases import Phrases
from distress.server.scheduler import Row


class Piece(Struct, omit_defaults=True):
    text: str
    # For each output that the piece raises, by its place: its weight as a share of the strongest word's.
    raises: dict[int, float] = {}
    phrase: bool = False


def pieces_of(text: str, phrases: Phrases, explained: Row, names: Sequence[str]) -> list[Piece]:
    """The pieces join up to the text."""
    found = phrases.places_in(text)
    words = []
    for output, name in enumerate(names):
        evidence = explained.get(f"{name}_evidence") or []
        strongest = max((abs(word["weight"]) for word in evidence), default=0)
        words += [(w["start"], w["end"], output, w["weight"] / strongest) for w in evidence if w["weight"] > 0]
    cuts = sorted({0, len(text), *(edge for start, end, *_ in (*found, *words) for edge in (start, end))})
    places = {cut: place for place, cut in enumerate(cuts)}
    pieces = [Piece(text[start:end]) for start, end in pairwise(cuts)]
    for start, end in found:
        for piece in pieces[places[start] : places[end]]:
            piece.phrase = True
    for start, end, output, share in words:
        for piece in pieces[places[start] : places[end]]:
            piece.raises[output] = round(share, 2)
    return pieces
