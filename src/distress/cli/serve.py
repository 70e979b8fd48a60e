"""distress serve"""

import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from distress.cli.console import note
from distress.cli.options import ModelFolder, Threads

Host = Annotated[str, typer.Option(metavar="H", help="The address to listen on.")]
Port = Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="The port; 0 takes any free one.")]
StoreFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Where the page keeps posts and decisions. [default: your data folder]"),
]
AllowHost = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Another host name to answer to, such as a proxy's. Can be repeated."),
]


def command(
    model: ModelFolder = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    store: StoreFile = None,
    allow_host: AllowHost = None,
    threads: Threads = None,
) -> None:
    """Start the review page for people and the HTTP API for programs."""
    from distress.extras import require

    require("serve")
    from distress import load
    from distress.server.review.store import default_store
    from distress.server.run import open_service

    store = store or default_store()
    # uvicorn raises the signal again once it has stopped. As an exception, it lets the store close.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        open_service(load(model, threads=threads), store, host=host, port=port, names=allow_host or ()) as service,
    ):
        note("Open this address in a browser. Whoever has it can read the stored posts.")
        print(service.page_address, flush=True)
        needs = "needs no token on this machine" if service.access.scoring_is_open else "needs a token"
        note(f"The API {needs}: {service.address}/docs")
        if not service.is_loopback:
            note("Other machines can connect, and nothing is encrypted. Put a TLS proxy in front.")
        note(f"Files and decisions are kept in {store}")
        note("Press Ctrl+C to stop.")
        service.run()
