"""What a model reads of a post: its words, emoji and punctuation, each with its place in the text as typed.

A post is cut at white space into chunks, and each chunk is read on its own. Chunks repeat, so callers cache.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import regex

MAX_WORD_CHARACTERS = 40
MAX_EMOJI = 64

_ENTITY = re.compile(r"&(?:amp;){0,2}#?\w{1,31};")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_PIECE = regex.compile(
    r"""
      (?i:https?://|www\.|pic\.twitter\.com/)[^)\]>]*      # a link
    | \]\((?:https?:|/)[^)]*+\)?                           # the address of a markdown link
    | (?<!\w)(?:@|/?u/)\w[\w-]*(?:@[\w.-]+)?               # a user's name
    | </?[a-z]{1,10}/?>                                    # an HTML tag
    | (?P<face>[:;=]['-]?(?:\(+|\)+)(?!\w))
    | (?P<emoji>(?=[\p{Extended_Pictographic}\p{Regional_Indicator}])\X)
    | (?P<word>[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+(?:['’\u00ad\u200b-\u200d][\p{L}\p{N}\p{M}]++)*+)
    | (?P<mark>(?![*_~^\#>\[\]|`\\])(?P<sign>[\p{P}\p{S}])(?P=sign)*+)   # anything but markdown's signs
    """,
    regex.VERBOSE,
)
_STRETCHED = re.compile(r"(\D)\1{2,}")
_PLAIN = str.maketrans("‘’“”", "''\"\"", "\u00ad\u200b\u200c\u200d")


class Piece(NamedTuple):
    """`chunk[start:end]` is the piece as typed, and `reading` is what the tokenizer is given for it."""

    start: int
    end: int
    reading: str
    is_word: bool


def chunks_of(text: str) -> list[str]:
    """Cut at white space. Emoji past the first MAX_EMOJI are left out: each costs several tokens."""
    if len(text) > MAX_EMOJI and not text.isascii():
        seen = count(1)
        text = _EMOJI.sub(lambda emoji: emoji[0] if next(seen) <= MAX_EMOJI else " ", text)
    return text.split()


def placed_chunks_of(text: str) -> Iterator[tuple[int, str]]:
    """Each chunk with the offset at which it starts."""
    position = 0
    for chunk in chunks_of(text):
        position = text.index(chunk, position)
        yield position, chunk
        position += len(chunk)


def pieces_of(chunk: str) -> list[Piece]:
    """Links, users' names and markup yield no piece. An emoji is read as its name."""
    if chunk.isascii() and chunk.isalpha():
        return [Piece(0, len(chunk), _read_word(chunk), True)]
    decoded, offsets = _decode_entities(chunk)
    pieces = []
    for match in _PIECE.finditer(decoded):
        typed = match[0]
        match match.lastgroup:
            case "word":
                reading = _read_word(typed)
            case "emoji":
                reading = " " + unicodedata.name(typed[0], "emoji").lower()
            case "face":
                reading = " sad face" if typed.endswith("(") else " smiling face"
            case "mark":
                reading = unicodedata.normalize("NFKC", typed[:3].translate(_PLAIN))
            case _:
                continue
        pieces.append(Piece(offsets[match.start()], offsets[match.end()], reading, match.lastgroup != "mark"))
    return pieces


def _read_word(typed: str) -> str:
    plain = unicodedata.normalize("NFKC", typed.translate(_PLAIN))
    # The leading space is how byte-level tokenizers know that a word begins.
    return " " + _STRETCHED.sub(r"\1\1", plain)[:MAX_WORD_CHARACTERS]


def _decode_entities(chunk: str) -> tuple[str, list[int] | range]:
    """The chunk without HTML entities, and for each of its positions the position in the chunk as typed."""
    if "&" not in chunk:
        return chunk, range(len(chunk) + 1)
    parts: list[str] = []
    offsets: list[int] = []
    position = 0
    for entity in _ENTITY.finditer(chunk):
        # Reddit escapes entities twice.
        character = html.unescape(html.unescape(html.unescape(entity[0])))
        if len(character) == 1:
            parts += [chunk[position : entity.start()], character]
            offsets += range(position, entity.start() + 1)
            position = entity.end()
    return "".join([*parts, chunk[position:]]), [*offsets, *range(position, len(chunk) + 1)]
