"""Read request bodies within limits of size, time and memory."""

import asyncio
import re
from collections.abc import AsyncIterator

import msgspec
from starlette.requests import Request

from distress.server.replies import RequestError

MAX_BODY_BYTES = 16 << 20
MAX_ARRIVING_BYTES = 4 * MAX_BODY_BYTES
SMALL_BODY_BYTES = 64 << 10
IDLE_SECONDS = 30

_ESCAPE = re.compile(rb"\\(?:u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..)|\\)")


async def parts_of(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body as it arrives. One that announces too much is refused before any of it is read."""
    size, more = 0, True
    _check_size(int(request.headers.get("content-length", 0)), limit)
    while more:
        try:
            async with asyncio.timeout(IDLE_SECONDS):
                message = await request.receive()
        except TimeoutError:
            raise RequestError(408, f"Nothing more of the body came for {IDLE_SECONDS} seconds.") from None
        if message["type"] == "http.disconnect":
            raise RequestError(400, "The connection closed before the end of the body.")
        part, more = message.get("body", b""), message.get("more_body", False)
        size += len(part)
        _check_size(size, limit)
        yield part


class JsonReader:
    """Large bodies share a budget while they arrive. Small ones are outside it, so nothing crowds them out."""

    def __init__(self) -> None:
        self._arriving = 0

    async def read[Message](self, request: Request, kind: type[Message]) -> Message:
        body, counted = bytearray(), 0
        try:
            async for part in parts_of(request, MAX_BODY_BYTES):
                body += part
                if len(body) > SMALL_BODY_BYTES:
                    self._arriving += len(body) - counted
                    counted = len(body)
                    if self._arriving > MAX_ARRIVING_BYTES:
                        raise RequestError(429, "Too many large requests are arriving. Try again shortly.")
            return _decode(body, kind)
        finally:
            self._arriving -= counted


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise RequestError(413, f"The body is over the limit of {limit >> 20:,} MiB. Send it in parts.")


def _decode[Message](body: bytearray, kind: type[Message]) -> Message:
    # Half an emoji, as left where a program cut a post short, is JSON that msgspec refuses.
    whole = _ESCAPE.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], body)
    try:
        return msgspec.json.decode(whole, type=kind)
    except msgspec.ValidationError as error:
        raise RequestError(422, f"{error!s:.300}.") from None
    except UnicodeError:
        raise RequestError(400, "The body is not UTF-8. Send JSON in UTF-8.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise RequestError(400, f"The body is not valid JSON ({error}).") from None
