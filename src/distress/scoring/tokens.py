"""Text to token ids to windows. Training and scoring both prepare text here."""

from collections.abc import Callable
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from distress.scoring.pieces import chunks_of, pieces_of, placed_chunks_of

Ids = NDArray[np.int32]
Value = TypeVar("Value")

CACHE_ENTRIES = 100_000
CACHE_KEY_CHARACTERS = 48
ID_BYTES = 4


class Words(NamedTuple):
    """A post's words and emoji: `text[start:end]` as typed, read as tokens `first_token:end_token`."""

    start: NDArray[np.int64]
    end: NDArray[np.int64]
    first_token: NDArray[np.int64]
    end_token: NDArray[np.int64]


class Memo(dict[str, Value], Generic[Value]):
    """A bounded cache whose hits run no Python code."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> Value:
        value = self._compute(key)
        if len(key) <= CACHE_KEY_CHARACTERS:
            if len(self) >= CACHE_ENTRIES:
                self.clear()
            self[key] = value
        return value


class TextPreparer:
    """Turns posts into the windows that a network reads.

    Tokenizers split at white space before anything else, so a chunk's tokens can be looked up in a cache,
    which is about ten times as fast as tokenizing the post.
    """

    def __init__(self, tokenizer: Tokenizer, window: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.window = window
        self._reading_ids = Memo(self._encode_reading)
        self._chunk_ids = Memo(self._encode_chunk)
        self._chunk_words = Memo(self._locate_words)
        probe = tokenizer.encode("a")
        special = probe.special_tokens_mask
        opening = special.index(0) if 0 in special else len(special) // 2
        self.prefix = np.array(probe.ids[:opening], np.int32)
        self.suffix = np.array(probe.ids[opening + special.count(0) :], np.int32)
        self.room = window - len(self.prefix) - len(self.suffix)
        self._sentence_ends = np.frombuffer(b"".join(self._reading_ids[mark] for mark in ".!?"), np.int32)

    def ids(self, text: str) -> Ids:
        """The whole post's token ids, without special tokens."""
        return self.ids_of_chunks(chunks_of(text))

    def ids_of_chunks(self, chunks: list[str]) -> Ids:
        return np.frombuffer(b"".join(map(self._chunk_ids.__getitem__, chunks)), np.int32)

    def has_words(self, chunks: list[str]) -> bool:
        return any(map(self._chunk_words.__getitem__, chunks))

    def words(self, text: str) -> Words:
        """Where each word stands in the text and in `ids(text)`."""
        placed = list(placed_chunks_of(text))
        located = [self._chunk_words[chunk] for _, chunk in placed]
        sizes = np.array([len(self._chunk_ids[chunk]) // ID_BYTES for _, chunk in placed], np.int64)
        rows = np.frombuffer(b"".join(located), np.int32).reshape(-1, 4)
        counts = [len(words) // (4 * ID_BYTES) for words in located]
        characters = np.repeat(np.array([offset for offset, _ in placed], np.int64), counts)
        tokens = np.repeat(np.cumsum(sizes) - sizes, counts)
        return Words(
            characters + rows[:, 0], characters + rows[:, 1], tokens + rows[:, 2], tokens + rows[:, 3]
        )

    def windows(self, ids: Ids) -> list[Ids]:
        """Cut a post into parts of about equal length that fit the network, at a sentence's end if one is near."""
        if len(ids) <= self.room:
            return [ids]
        reach = self.room // 6
        parts = -(-len(ids) // (self.room - reach))
        ends = np.flatnonzero(np.isin(ids, self._sentence_ends, kind="sort")) + 1
        cuts = [0]
        for part in range(1, parts):
            even = part * len(ids) // parts
            near = ends[np.searchsorted(ends, even - reach // 2) : np.searchsorted(ends, even + reach // 2)]
            cuts.append(int(near[np.abs(near - even).argmin()]) if len(near) else even)
        return [ids[start:end] for start, end in pairwise([*cuts, len(ids)])]

    def framed(self, windows: Ids) -> NDArray[np.int64]:
        """Put the special tokens around one window [tokens], or around several of one length [windows, tokens]."""
        opening, closing = len(self.prefix), len(self.prefix) + windows.shape[-1]
        if not closing + len(self.suffix):
            # No network can read nothing. Token 0 of a tokenizer without special tokens is its padding.
            return np.zeros((*windows.shape[:-1], 1), np.int64)
        framed = np.empty((*windows.shape[:-1], closing + len(self.suffix)), np.int64)
        framed[..., :opening] = self.prefix
        framed[..., opening:closing] = windows
        framed[..., closing:] = self.suffix
        return framed

    def _encode_reading(self, reading: str) -> bytes:
        return np.array(self.tokenizer.encode(reading, add_special_tokens=False).ids, np.int32).tobytes()

    def _encode_chunk(self, chunk: str) -> bytes:
        return b"".join([self._reading_ids[piece.reading] for piece in pieces_of(chunk)])

    def _locate_words(self, chunk: str) -> bytes:
        rows = []
        token = 0
        for piece in pieces_of(chunk):
            size = len(self._reading_ids[piece.reading]) // ID_BYTES
            if piece.is_word and size:
                rows.append((piece.start, piece.end, token, token + size))
            token += size
        return np.array(rows, np.int32).tobytes()
