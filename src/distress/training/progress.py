"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

# Given a stage's description, a context that yields `update(count done, share done)`.
Progress = Callable[[str], AbstractContextManager[Callable[[int, float | None], None]]]


@contextmanager
def silent(description: str) -> Iterator[Callable[[int, float | None], None]]:
    yield lambda count, share: None
