"""A small HTTP load generator. It shares the machine with the server, so it does as little as it can."""

import asyncio
import json
import time
from collections.abc import Iterable
from typing import NamedTuple


class Request(NamedTuple):
    body: bytes
    dropped: bool = False  # the connection is closed when half of the body has been sent


class Reply(NamedTuple):
    request: Request
    status: int | None
    body: bytes
    seconds: float


def scoring(*texts: str) -> Request:
    return Request(json.dumps({"texts": texts}).encode())


def send(port: int, requests: Iterable[Request], *, clients: int = 1) -> list[Reply]:
    """Each client keeps a connection to the loopback port open, and asks again once it has its reply."""
    waiting, replies = iter(requests), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in waiting:
            started = time.perf_counter()
            head = b"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            head += b"Content-Length: %d\r\n\r\n" % len(request.body)
            if request.dropped:
                writer.write(head + request.body[: len(request.body) // 2])
                writer.close()
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
                replies.append(Reply(request, None, b"", 0))
                continue
            writer.write(head + request.body)
            headers = (await reader.readuntil(b"\r\n\r\n")).lower()
            body = await reader.readexactly(int(headers.partition(b"content-length:")[2].split()[0]))
            replies.append(Reply(request, int(headers[9:12]), body, time.perf_counter() - started))
        writer.close()

    async def together() -> None:
        await asyncio.gather(*(client() for _ in range(clients)))

    asyncio.run(together())
    return replies
