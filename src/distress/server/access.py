"""Who may ask what: the checks that every request passes before it is routed."""

import ipaddress
import re
import secrets
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qs

from starlette.types import Scope

from distress.posts import InputError
from distress.server.replies import RequestError

API_TOKEN_VARIABLE = "DISTRESS_API_TOKEN"

_PUBLIC = re.compile(r"/(health|docs|openapi\.json|(static|swagger)/.*)")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.\-]+))(?::\d+)?")
_GOOD_TOKEN = re.compile(r"[!-~]{16,}")


class Access:
    """`token` opens everything and lasts for one run. `api_token` opens scoring, but never the store."""

    def __init__(self, *, loopback: bool, names: Iterable[str] = (), api_token: str | None = None) -> None:
        if api_token is not None and not _GOOD_TOKEN.fullmatch(api_token):
            raise InputError(f"{API_TOKEN_VARIABLE} needs at least 16 ASCII characters, without spaces.")
        self.token = secrets.token_urlsafe(24)
        self._scoring_tokens = [self.token, *filter(None, [api_token])]
        self._names = {"localhost", *map(_allowed_name, names)}
        self._loopback = loopback
        # Another name on loopback means a proxy, and so callers from other machines.
        self.scoring_is_open = loopback and self._names == {"localhost"} and api_token is None

    def check(self, scope: Scope) -> None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").decode("latin-1").lower()
        if not self._is_own(host):
            raise RequestError(
                403, "This server does not answer to that Host. To add a name, start it with --allow-host."
            )
        origin = headers.get(b"origin")
        if origin is not None and origin.decode("latin-1").lower().partition("://")[2] != host:
            raise RequestError(403, "Requests from another Origin are refused. Call the API from a server.")

        path = scope["path"]
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        given = given.strip() if scheme.lower() == b"bearer" else b""
        if path == "/" and scope["method"] != "POST":
            # No cookie: a browser would also send it to other accounts' ports on this machine.
            given = given or parse_qs(scope["query_string"].decode("latin-1")).get("token", [""])[0].encode()
        elif not path.startswith("/review"):
            if not (self.scoring_is_open or _PUBLIC.fullmatch(path) or _among(given, self._scoring_tokens)):
                raise RequestError(401, "Send the server's token in the header `Authorization: Bearer TOKEN`.")
            return
        if not _among(given, [self.token]):
            raise RequestError(401, "Open the whole address that `distress serve` printed. It changes at every start.")

    def _is_own(self, host: str) -> bool:
        """A web page can point its own name at this machine, but it cannot own a bare address."""
        name, address = _parse_host(host)
        return name in self._names or (address is not None and (address.is_loopback or not self._loopback))


def _among(given: bytes, tokens: list[str]) -> bool:
    return any(secrets.compare_digest(given, token.encode()) for token in tokens)


def _allowed_name(given: str) -> str:
    if not (name := _parse_host(given.lower())[0]):
        raise InputError(f"{given!r} is not a host name. Give one such as distress.example.org.")
    return name


@lru_cache(maxsize=16)
def _parse_host(host: str) -> tuple[str, ipaddress.IPv4Address | ipaddress.IPv6Address | None]:
    parts = _HOST.fullmatch(host)
    name = (parts[1] or parts[2]) if parts else ""
    try:
        return name, ipaddress.ip_address(name)
    except ValueError:
        return name, None
