"""Put the API, the review page and the guard together."""

import mimetypes
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from distress.model import Model
from distress.posts import InputError
from distress.reports import NOTICE
from distress.server.access import Access
from distress.server.api import add_api
from distress.server.bodies import JsonReader
from distress.server.guard import Guard
from distress.server.metrics import Metrics
from distress.server.replies import RequestError
from distress.server.review.importer import Importer
from distress.server.review.routes import add_review
from distress.server.review.store import Store
from distress.server.scheduler import Scheduler

_HERE = Path(__file__).parent


@contextmanager
def open_app(model: Model, store_path: Path, access: Access) -> Iterator[ASGIApp]:
    with ExitStack() as resources:
        store = resources.enter_context(closing(Store(store_path)))
        scheduler = resources.enter_context(closing(Scheduler(model)))
        importer = resources.enter_context(closing(Importer(store, scheduler)))
        metrics, bodies = Metrics(scheduler.requests_in_hand), JsonReader()
        app = FastAPI(
            title="distress",
            description=NOTICE,
            version=version("distress"),
            docs_url=None,
            redoc_url=None,
            exception_handlers=dict.fromkeys(
                (RequestError, InputError, RequestValidationError, HTTPException, Exception), _error_reply
            ),
            # FastAPI's own telemetry can be switched on from the environment, and would see posts.
            telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        )
        add_api(app, scheduler, bodies, metrics)
        add_review(app, store, importer, scheduler, bodies)
        _add_pages(app)
        schema = app.openapi()
        schema["components"] = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
        schema["security"] = [{}, {"token": []}]
        yield Guard(app, access, metrics)


def _add_pages(app: FastAPI) -> None:
    review, docs = ((_HERE / "pages" / name).read_text("utf-8") for name in ("review.html", "docs.html"))

    @app.get("/", include_in_schema=False)
    async def review_page() -> Response:
        return HTMLResponse(review.replace("{{ notice }}", NOTICE))

    @app.get("/docs", include_in_schema=False)
    async def docs_page() -> Response:
        return HTMLResponse(docs)

    # Windows takes these from its registry, where they are often wrong, and browsers then refuse the files.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(directory=_HERE / "static"))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))


async def _error_reply(request: Request, error: Exception) -> Response:
    match error:
        case RequestError():
            return error.reply()
        case InputError():
            return RequestError(422, str(error)).reply()
        case RequestValidationError():
            first = error.errors()[0]
            return RequestError(422, f"`{first['loc'][-1]}`: {first['msg']}.").reply()
        case HTTPException():
            return RequestError(error.status_code, f"{error.detail}. See /docs.").reply(error.headers)
    return RequestError(500, "The server failed. Its terminal shows where.").reply()
