"""The phrases that pin a post. They are matched as words and judge nothing."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl
import regex

from distress.posts import InputError

MAX_PHRASES = 200
MAX_PHRASE_CHARACTERS = 80

# Scripts that write no spaces have no word edges, so only Latin letters and digits continue a word.
_LETTER = r"\p{Latin}0-9"
_GAP = r"[\s\-_*~‐-―]*"
_SPELLINGS = {"'": "(?:['’‘`´]|&#39;|&#x27;)?", "*": r"\p{Latin}*"}


def default_phrases() -> list[str]:
    return Path(__file__).with_name("phrases.txt").read_text("utf-8").splitlines()


class Phrases:
    """Case, hyphens, spacing and apostrophes do not matter, and `*` stands for any ending of a word."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = list(dict.fromkeys(filter(None, (" ".join(line.split()) for line in lines))))
        if len(self.lines) > MAX_PHRASES:
            raise InputError(f"The list has {len(self.lines):,} phrases. Keep it to {MAX_PHRASES}.")
        for number, line in enumerate(self.lines, 1):
            if len(line) > MAX_PHRASE_CHARACTERS:
                raise InputError(f"Phrase {number} is over {MAX_PHRASE_CHARACTERS} characters. Write one a line.")
            if not line.strip("*'’- ") or re.search(r"(?<!\w)\*|\*[^\s-]", line):
                raise InputError(f"Phrase {number} needs a word, and * can only end one, as in overdos*.")
        self._any = "|".join(map(_pattern, self.lines))
        self._placed = regex.compile(f"(?i)(?<![{_LETTER}])(?:{self._any})(?![{_LETTER}])")

    def found_in(self, texts: Sequence[str]) -> list[bool]:
        """Polars's engine is many times as fast as `regex`, but it has no look-around and gives no places."""
        if not self.lines:
            return [False] * len(texts)
        pattern = f"(?i)(?:^|[^{_LETTER}])(?:{self._any})(?:$|[^{_LETTER}])"
        return pl.Series(texts, dtype=pl.String).str.contains(pattern).to_list()

    def places_in(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._placed.finditer(text)] if self.lines else []


def _pattern(phrase: str) -> str:
    words = filter(None, re.split(r"[\s-]+", phrase.replace("’", "'")))
    return _GAP.join("".join(_SPELLINGS.get(sign) or re.escape(sign) for sign in word) for word in words)
