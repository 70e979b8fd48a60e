"""Text to token ids to windows. Training and scoring both prepare text here."""

from array import array
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from distress.scoring.pieces import chunks_of, pieces_of, placed_chunks_of

Ids = NDArray[np.int32]

CACHE_ENTRIES = 100_000
CACHE_KEY_CHARACTERS = 48
ID_BYTES = 4
LAYOUT_ROW_BYTES = 4 * ID_BYTES
# By code point. No white space comes after U+3000, so the last entry stands for all the rest.
_IS_PRINTED = np.array([not chr(code).isspace() for code in range(0x3002)])


class Words(NamedTuple):
    """The words and emoji of some posts, in order.

    A word is `texts[post][start:end]` as typed, and `first_token:end_token` of the posts' joined ids.
    """

    post: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]
    first_token: NDArray[np.int64]
    end_token: NDArray[np.int64]


class Memo[Value](dict[str, Value]):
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
        self._chunk_layouts = Memo(self._lay_out)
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
        for chunk in chunks:  # noqa: SIM110 (a generator takes twice as long)
            if len(self._chunk_layouts[chunk]) > LAYOUT_ROW_BYTES:
                return True
        return False

    def words(self, *texts: str) -> Words:
        """Where each word stands in its text and among the tokens. Many texts cost far less in one call."""
        layout_of = self._chunk_layouts.__getitem__
        layouts = [b"".join(map(layout_of, chunks_of(text))) for text in texts]
        start, end, first_token, end_token = np.frombuffer(b"".join(layouts), np.int32).reshape(-1, 4).T
        last_rows = np.cumsum(list(map(len, layouts)), dtype=np.int64) // LAYOUT_ROW_BYTES
        chunks, words = np.flatnonzero(start < 0), np.flatnonzero(start >= 0)
        chunk_counts = np.diff(np.searchsorted(chunks, last_rows), prepend=0)
        post = np.repeat(np.arange(len(texts)), chunk_counts)
        chunk = words - np.arange(len(words))
        characters = _chunk_offsets(texts, post, end[chunks])[chunk]
        sizes = end_token[chunks]
        tokens = (np.cumsum(sizes, dtype=np.int64) - sizes)[chunk]
        return Words(
            post[chunk],
            characters + start[words],
            characters + end[words],
            tokens + first_token[words],
            tokens + end_token[words],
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

    def _lay_out(self, chunk: str) -> bytes:
        """Each word's start, end, first token and end token; then the chunk's, with -1 for its start."""
        rows: list[int] = []
        token = 0
        # Links and names seldom repeat, and need not be read again to learn that they hold nothing.
        for piece in pieces_of(chunk) if self._chunk_ids[chunk] else ():
            size = len(self._reading_ids[piece.reading]) // ID_BYTES
            if piece.is_word and size:
                rows += (piece.start, piece.end, token, token + size)
            token += size
        return array("i", [*rows, -1, len(chunk), 0, token]).tobytes()


def _chunk_offsets(texts: Sequence[str], post: NDArray[np.int64], lengths: NDArray[np.int32]) -> NDArray[np.int64]:
    """Where each chunk starts in its text, given each chunk's post and length."""
    codes = np.frombuffer(" ".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
    printed = _IS_PRINTED.take(codes, mode="clip")
    starts, ends = np.flatnonzero(printed[1:] != printed[:-1]).reshape(-1, 2).T
    if np.array_equal(ends - starts, lengths):
        sizes = np.array(list(map(len, texts)), np.int64) + 1
        offsets: NDArray[np.int64] = starts - (np.cumsum(sizes) - sizes)[post]
        return offsets
    # A flood of emoji was left out, so not every chunk lies between white space.
    return np.array([offset for text in texts for offset, _ in placed_chunks_of(text)], np.int64)
