"""Start a local Ray, or join the cluster that the user names, without Ray calling anyone else."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from distress.extras import require
from distress.posts import InputError

LOCAL = "local"
_CONNECT_SECONDS = 5
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def configure_ray(*, loopback: bool) -> None:
    """Ray reads these when it is imported, and its processes inherit them."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # Under `uv run`, Ray would upload the working folder, with any posts and keys in it.
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
    if loopback:
        # Despite its name, this keeps Ray on the loopback interface on every system.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


@contextmanager
def without_dashboard_process() -> Iterator[None]:
    """That process asks cloud metadata services where it runs, even with the dashboard and reporting off.

    Ray has no setting to leave it out, and Ray Data does not need it.
    """
    with patch("ray._private.node.Node.start_api_server"):
        yield


@contextmanager
def ray_session(address: str, cores: int | None = None) -> Iterator[None]:
    """`address` is `LOCAL`, `auto` or a head node's `host:port`. `cores` limits a local Ray."""
    require("ray")
    host = None if address in (LOCAL, "auto") else _check_reachable(address)
    configure_ray(loopback=address == LOCAL or host in _LOOPBACK)
    import ray

    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        if address == LOCAL:
            with without_dashboard_process():
                ray.init(LOCAL, num_cpus=cores, num_gpus=0, include_dashboard=False, **quiet)
        else:
            ray.init(address, **quiet)
    except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        ray.shutdown()
        raise _unreachable(address, str(error).strip().partition("\n")[0]) from error
    try:
        yield
    finally:
        ray.shutdown()


def _check_reachable(address: str) -> str | None:
    """Ray itself retries for minutes before it gives up."""
    try:
        parts = urlsplit(f"//{address}")
        socket.create_connection((parts.hostname, parts.port or 0), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise _unreachable(address, getattr(error, "strerror", None) or str(error)) from error
    return parts.hostname


def _unreachable(address: str, cause: str) -> InputError:
    if address == LOCAL:
        return InputError(f"Cannot start Ray on this machine ({cause}). Leave out --ray to score without it.")
    return InputError(
        f"Cannot reach a Ray cluster at {address} ({cause}). Give the address that `ray start --head` printed."
    )
