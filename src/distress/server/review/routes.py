"""The routes behind the review page. They are no public interface, and all need the page's token."""

import shutil
import tempfile
from asyncio import to_thread
from pathlib import Path
from typing import Annotated, Literal

import fastapi
from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse
from msgspec import Meta, Struct
from starlette.background import BackgroundTask

from distress.posts import InputError
from distress.server.bodies import JsonReader, parts_of
from distress.server.replies import RequestError, json_reply
from distress.server.review.export import write_export
from distress.server.review.importer import Importer
from distress.server.review.marks import pieces_of
from distress.server.review.phrases import Phrases, default_phrases
from distress.server.review.records import Answer, Outputs
from distress.server.review.selection import Selection, Show
from distress.server.review.store import SHOWN_CHARACTERS, Store
from distress.server.scheduler import Scheduler

MAX_UPLOAD_BYTES = 1 << 30
PAGE_POSTS = 50

Id = Annotated[int, fastapi.Path(ge=0, lt=2**53)]
Number = Annotated[int | None, Query(ge=0, lt=2**53)]


class Pasted(Struct):
    text: Annotated[str, Meta(max_length=SHOWN_CHARACTERS)]


class Saved(Struct):
    answer: Answer
    version: int


class PhraseList(Struct):
    lines: list[str]


def add_review(app: FastAPI, store: Store, importer: Importer, scheduler: Scheduler, bodies: JsonReader) -> None:
    router = APIRouter(prefix="/review", include_in_schema=False)
    current = Outputs.of(scheduler.model)

    @router.post("/check")
    async def check(request: Request) -> Response:
        text = (await bodies.read(request, Pasted)).text
        (row,) = await scheduler.rows([text], explain=True)
        pieces = await to_thread(pieces_of, text, store.phrases, row, current.names)
        status, scores, flags = current.outcome(row)
        post = {"status": status, "scores": scores, "flags": flags, "pinned": any(p.phrase for p in pieces)}
        return json_reply({"post": post, "outputs": current, "pieces": pieces, "explained": True})

    @router.get("/batches")
    def batches() -> Response:
        return json_reply({"batches": store.batches(), "max_upload_bytes": MAX_UPLOAD_BYTES})

    @router.post("/batches")
    async def upload(
        request: Request, name: Annotated[str, Query(min_length=1, max_length=255)], text_column: str | None = None
    ) -> Response:
        path = importer.upload_path(name)
        try:
            path.touch(mode=0o600)
            with path.open("wb") as file:
                async for part in parts_of(request, MAX_UPLOAD_BYTES):
                    await to_thread(file.write, part)
            return json_reply(await to_thread(importer.add, path, name, text_column), 201)
        except Exception as error:
            path.unlink(missing_ok=True)
            if isinstance(error, OSError):
                raise RequestError(507, f"Cannot keep a copy of {name}: {error.strerror}.") from error
            raise

    @router.get("/batches/{batch_id}")
    def progress(batch_id: Id) -> Response:
        return json_reply({"batch": store.batch(batch_id), "counts": store.counts(batch_id)})

    @router.delete("/batches/{batch_id}")
    def delete(batch_id: Id) -> Response:
        importer.delete(batch_id)
        return json_reply({})

    @router.get("/batches/{batch_id}/posts")
    def posts(
        batch_id: Id, show: Show = "open", search: str = "", output: Number = None, after: Number = None
    ) -> Response:
        found = store.posts(batch_id, Selection(show, search, output, after), PAGE_POSTS + 1)
        return json_reply({"posts": found[:PAGE_POSTS], "more": len(found) > PAGE_POSTS})

    @router.get("/batches/{batch_id}/export.{suffix}")
    def export(batch_id: Id, suffix: Literal["csv", "xlsx"]) -> Response:
        batch = store.batch(batch_id)
        if batch.state == "scoring" or not batch.rows:
            raise RequestError(409, "This file has not been scored to its end, so the export would lack posts.")
        path = Path(tempfile.mkdtemp(dir=importer.folder)) / f"review.{suffix}"
        try:
            write_export(store, batch, path)
        except Exception as error:
            shutil.rmtree(path.parent)
            if isinstance(error, InputError):
                advice = str(error).replace(str(path), "the export").replace("Write .csv or .parquet", "Export CSV")
                raise InputError(advice) from None
            raise
        return FileResponse(path, filename=path.name, background=BackgroundTask(shutil.rmtree, path.parent))

    @router.get("/posts/{post_id}")
    async def read(post_id: Id) -> Response:
        post = await to_thread(store.post, post_id)
        outputs = (await to_thread(store.batch, post.batch)).outputs
        # Another model's evidence would not be the reason for the stored scores.
        explained = post.scores is not None and outputs.fingerprint == current.fingerprint
        row = (await scheduler.rows([post.text], explain=True))[0] if explained else {}
        pieces = await to_thread(pieces_of, post.text, store.phrases, row, outputs.names)
        is_cut = len(post.text) == SHOWN_CHARACTERS
        return json_reply({"post": post, "outputs": outputs, "pieces": pieces, "explained": explained, "cut": is_cut})

    @router.put("/posts/{post_id}")
    async def save(post_id: Id, request: Request) -> Response:
        saved = await bodies.read(request, Saved)
        return json_reply(await to_thread(store.save_answer, post_id, saved.answer, saved.version))

    @router.get("/phrases")
    def phrases() -> Response:
        return json_reply({"lines": store.phrases.lines, "defaults": default_phrases()})

    @router.put("/phrases")
    async def set_phrases(request: Request) -> Response:
        edited = Phrases((await bodies.read(request, PhraseList)).lines)
        await to_thread(store.set_phrases, edited)
        return json_reply({"lines": edited.lines})

    app.include_router(router)
