"""JSON replies, and the one shape that every error has."""

from collections.abc import Mapping

import msgspec
from starlette.responses import Response

# The first four are text-embeddings-inference's names.
_ERROR_TYPES = {
    413: "validation",
    422: "validation",
    429: "overloaded",
    500: "backend",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    408: "timeout",
    409: "conflict",
}
_ERROR_HEADERS = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}


class RequestError(Exception):
    """A request that is refused. The message never quotes a post."""

    def __init__(self, status: int, message: str, **details: object) -> None:
        super().__init__(message)
        self.status = status
        self.details = details

    def reply(self, headers: Mapping[str, str] | None = None) -> Response:
        body = {"error": str(self), "error_type": _ERROR_TYPES.get(self.status, "validation"), **self.details}
        return json_reply(body, self.status, headers or _ERROR_HEADERS.get(self.status))


def json_reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")
