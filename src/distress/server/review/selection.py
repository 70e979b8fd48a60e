"""Which of a batch's posts to show, and in what order, as SQL."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import regex

Show = Literal["open", "all", "pinned", "flagged", "unscored", "decided", "disagree", "skip"]

CONDITIONS: dict[Show, str] = {
    "open": "decision = ''",
    "all": "1",
    "pinned": "pinned",
    "flagged": "flagged",
    "unscored": "status != 'ok'",
    "decided": "decision NOT IN ('', 'skip')",
    "disagree": "decision = 'disagree'",
    "skip": "decision = 'skip'",
}
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Selection:
    show: Show = "open"
    search: str = ""
    # The place of the output to sort by, instead of the usual order.
    output: int | None = None
    # The last post of the page before. Unlike an offset, it skips nothing when posts get decided.
    after: int | None = None

    def query(self, *, blind: bool) -> str:
        """For the ids, given :batch, :search, :after and :limit."""
        if blind:  # A sheet's order is random, which keeps a half-labelled one a fair sample.
            order = "row"
        elif self.output is None:
            order = "-pinned, -worry, row"
        else:
            order = f"-pinned, -coalesce(json_extract(scores, '$[{self.output:d}]'), -1), row"
        conditions = ["batch = :batch", CONDITIONS[self.show]]
        if self.after is not None:
            conditions.append(f"({order}) > (SELECT {order} FROM posts WHERE id = :after)")
        if self.search.strip():
            conditions.append(
                "(instr((SELECT folded FROM searched WHERE post = id), :search)"
                " OR version AND instr(fold(json_extract(answer, '$.note')), :search))"
            )
        # This index visits the rows in the order in which they are stored.
        source = "posts INDEXED BY posts_in_order"
        return f"SELECT id FROM {source} WHERE {' AND '.join(conditions)} ORDER BY {order} LIMIT :limit"


def fold(text: str) -> str:
    """Text as it is searched: without case, accents, curly quotes or line breaks."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(_PLAIN_QUOTES)
    return " ".join(text.casefold().split())
