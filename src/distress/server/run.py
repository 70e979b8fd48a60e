"""Listen on a port and serve until told to stop."""

import ipaddress
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import uvicorn

from distress.model import Model
from distress.posts import InputError
from distress.server.access import API_TOKEN_VARIABLE, Access
from distress.server.app import open_app

GRACE_SECONDS = 60


@dataclass(frozen=True)
class Service:
    """A server whose port is open. Requests wait until `run` is called."""

    address: str
    access: Access
    is_loopback: bool
    _server: uvicorn.Server
    _listener: socket.socket

    @property
    def page_address(self) -> str:
        return f"{self.address}/?token={self.access.token}"

    def run(self) -> None:
        """Returns after `stop`, SIGTERM or Ctrl+C, once the requests in hand are answered."""
        self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True


@contextmanager
def open_service(
    model: Model, store: Path, *, host: str = "127.0.0.1", port: int = 0, names: Sequence[str] = ()
) -> Iterator[Service]:
    """`names` are further host names to answer to. Port 0 takes any free port."""
    with _listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        if not address.is_loopback:
            names = [*names, socket.gethostname(), *([host] if host[:1].isalpha() and ":" not in host else [])]
        access = Access(loopback=address.is_loopback, names=names, api_token=os.environ.get(API_TOKEN_VARIABLE))
        if address.is_unspecified:
            address = ipaddress.ip_address("127.0.0.1" if address.version == 4 else "::1")
        shown = f"http://{address}:{port}" if address.version == 4 else f"http://[{address}]:{port}"
        with open_app(model, store, access) as app:
            config = uvicorn.Config(
                app,
                # An access log would hold the token and the words searched for.
                access_log=False,
                log_level="error",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                server_header=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
            yield Service(shown, access, ipaddress.ip_address(bound).is_loopback, uvicorn.Server(config), listener)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --port or --host."
        ) from error
    # asyncio leaves Nagle's algorithm on for sockets made this way, which delays each reply by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
