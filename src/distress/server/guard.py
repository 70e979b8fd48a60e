"""The outermost layer: checks access, adds the security headers, counts, and keeps posts out of the log."""

import logging
import time
import traceback
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from distress.server.access import Access
from distress.server.metrics import Metrics
from distress.server.replies import RequestError

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    access: Access
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start, code = time.perf_counter(), 500

        async def send_guarded(message: Message) -> None:
            nonlocal code
            if message["type"] == "http.response.start":
                code = message["status"]
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        try:
            self.access.check(scope)
            await self.app(scope, receive, send_guarded)
        except RequestError as refusal:
            await refusal.reply()(scope, receive, send_guarded)
        except Exception as error:  # The app has answered 500 already.
            log_fault(error)
        route = getattr(scope.get("route"), "path", "other")
        self.metrics.count_request(route, code, time.perf_counter() - start)


def log_fault(error: BaseException) -> None:
    """Say where it happened, but not the exception's message, which can quote a post."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("distress.server").error("%s at:\n%s", type(error).__name__, frames)
