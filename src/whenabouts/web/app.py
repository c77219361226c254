"""Puts the routes and the page together."""

import mimetypes
import tempfile
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from whenabouts.core.errors import StorageError, VideoError, WhenaboutsError
from whenabouts.export.text import one_line
from whenabouts.search.picture import PictureEvidence
from whenabouts.search.pipeline import Pipeline
from whenabouts.web import export_routes, label_routes, schemas, search_routes, video_routes, word_routes
from whenabouts.web.guard import Guard
from whenabouts.web.label_store import ConflictError, LabelStore
from whenabouts.web.served_videos import Entry, ServedVideos, UnknownVideoError

_STATIC = Path(__file__).with_name("static")
_STATUSES: dict[type, int] = {UnknownVideoError: 404, ConflictError: 409, VideoError: 409, StorageError: 507}
_PROBLEMS: dict[int | str, dict[str, Any]] = {"4XX": {"model": schemas.Problem}, 507: {"model": schemas.Problem}}


def create_app(
    served: ServedVideos,
    picture: PictureEvidence,
    pipelines: Mapping[str, Pipeline],
    label_store: LabelStore,
    token: str | None,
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
        return FileResponse(_STATIC / "index.html", headers={"Cache-Control": "no-cache"})

    @app.get("/api/library")
    def library() -> schemas.Library:
        """The videos and how far each is indexed, and the grounders to choose from."""
        videos, models = list(map(_described, served.entries)), list(pipelines)
        labels = one_line(str(label_store.path))
        return schemas.Library(videos=videos, models=models, labels_file=labels, seconds_left=served.seconds_left)

    app.include_router(search_routes.routes(served, picture, pipelines), prefix="/api")
    app.include_router(video_routes.routes(served, scratch), prefix="/api")
    app.include_router(word_routes.routes(served), prefix="/api")
    app.include_router(label_routes.routes(served, label_store), prefix="/api")
    app.include_router(export_routes.routes(served, scratch), prefix="/api")
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


def _described(entry: Entry) -> schemas.Video:
    return schemas.Video(
        id=entry.id,
        name=one_line(entry.path.name),
        path=one_line(str(entry.path)),
        state=entry.state,
        progress=entry.progress,
        duration=entry.video.duration if entry.video else None,
        offline=bool(entry.video and entry.video.offline),
        error=entry.error and one_line(entry.error),
        is_quick=bool(entry.video and entry.video.is_quick),
    )


def _explain(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"][1:])) or "the request"
        return JSONResponse({"detail": one_line(f"{place}: {problem['msg'].removeprefix('Value error, ')}")}, 422)
    return JSONResponse({"detail": one_line(str(error))}, _STATUSES.get(type(error), 400))
