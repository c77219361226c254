"""Puts the routes and the page together."""

import mimetypes
import os
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from whenabouts.core.errors import ConflictError, InputError, NotFoundError, StorageError, VideoError, WhenaboutsError
from whenabouts.export.text import one_line
from whenabouts.labels.label_store import LabelStore
from whenabouts.labels.line_file import LineFile
from whenabouts.search.pipeline import Pipeline
from whenabouts.web import schemas
from whenabouts.web.guard import STATIC, Guard
from whenabouts.web.routes import chapters, collection, exports, labels, library, names, search, transcripts, videos
from whenabouts.web.searches import Searches
from whenabouts.web.served_videos import ServedVideos
from whenabouts.web.stores.chapter_store import ChapterStore
from whenabouts.web.stores.collection_store import CollectionStore
from whenabouts.web.stores.undo import UndoHistory

_STATUSES: dict[type, int] = {NotFoundError: 404, ConflictError: 409, VideoError: 409, StorageError: 507}
_PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": schemas.Problem}, 507: {"model": schemas.Problem}}


def create_app(
    served: ServedVideos,
    pipelines: Mapping[str, Pipeline],
    label_store: LabelStore,
    token: str | None,
    collection_file: Path | None = None,
) -> FastAPI:
    """`pipelines` has one for each model that is offered. The page chooses the first at the start."""
    scratch = tempfile.TemporaryDirectory(prefix="whenabouts-", ignore_cleanup_errors=True)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules then do not load

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with scratch:
            served.start()
            yield
            served.stop()

    # FastAPI's own documentation pages would load scripts from the internet.
    about = {"title": "Whenabouts", "version": version("whenabouts"), "description": schemas.__doc__ or ""}
    app = FastAPI(lifespan=lifespan, docs_url=None, redoc_url=None, responses=_PROBLEMS, **about)  # type: ignore[arg-type]
    app.add_middleware(Guard, token=token)
    app.add_exception_handler(WhenaboutsError, _explain)
    app.add_exception_handler(RequestValidationError, _explain)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html", headers={"Cache-Control": "no-cache"})

    collected = CollectionStore(collection_file or _own_file("collection.jsonl", served, label_store))
    moved = ChapterStore(_own_file("chapters.jsonl", served, label_store))
    files: list[LineFile[Any]] = [label_store.file, collected.file, moved.file]
    if len({file.path for file in files}) < len(files):
        raise InputError("the collection, the chapters and the labels need a file each")
    history = UndoHistory(served.store.catalog.path.with_suffix(".undo-v1"), files)

    @app.post("/api/undo/{change}")
    def undo(change: str) -> None:
        """Takes back the change whose reply had this in its `Whenabouts-Undo` header."""
        history.undo(change)

    searches = Searches(served, pipelines, label_store)
    for router in (
        library.routes(served, list(pipelines), label_store.path),
        search.routes(searches),
        names.routes(searches),
        videos.routes(served, scratch),
        transcripts.routes(served),
        labels.routes(searches, history),
        collection.routes(served, collected, history),
        chapters.routes(served, moved, history),
        exports.routes(served, scratch),
    ):
        app.include_router(router, prefix="/api")
    app.mount("/static", _FreshFiles(directory=STATIC))
    return app


def _own_file(name: str, served: ServedVideos, label_store: LabelStore) -> Path:
    is_read_only = served.store.folder.exists() and not os.access(served.store.folder, os.W_OK)
    return label_store.path.with_name(f"whenabouts-{name}") if is_read_only else served.store.folder / name


class _FreshFiles(StaticFiles):
    """Or after an upgrade a browser would mix old scripts with new."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["Cache-Control"] = "no-cache"
        return response


def _explain(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"][1:])) or "the request"
        return JSONResponse({"detail": one_line(f"{place}: {problem['msg'].removeprefix('Value error, ')}")}, 422)
    return JSONResponse({"detail": one_line(str(error))}, _STATUSES.get(type(error), 400))
