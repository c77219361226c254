"""The route that gives moments as a file to download."""

import asyncio
import json
import shutil
import tempfile
from pathlib import Path

from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from whenabouts.core.cancellation import CancelledError
from whenabouts.web import schemas
from whenabouts.web.exporting import export
from whenabouts.web.served_videos import ServedVideos

_BYTES = "application/octet-stream"
_MOST_WARNINGS = 10  # a header has little room
_LOOK_SECONDS = 0.2


def routes(served: ServedVideos, scratch: tempfile.TemporaryDirectory[str]) -> APIRouter:
    router = APIRouter()

    @router.post("/export", response_class=FileResponse, responses={200: {"content": {_BYTES: {}}}})
    async def download(wanted: schemas.Export, request: Request) -> FileResponse:
        """The moments as a file: `zip` has a clip of each, and `mp4` is one reel."""
        folder = Path(tempfile.mkdtemp(dir=scratch.name))
        tidy = BackgroundTask(shutil.rmtree, folder, ignore_errors=True)
        work = asyncio.create_task(export(served, wanted, folder))
        try:
            while not (await asyncio.wait([work], timeout=_LOOK_SECONDS))[0]:
                if await request.is_disconnected():
                    raise CancelledError("the client has gone")
            path, warnings = work.result()
        except BaseException:
            work.cancel()
            shutil.rmtree(folder, ignore_errors=True)
            raise
        if more := warnings[_MOST_WARNINGS:]:
            warnings = [*warnings[:_MOST_WARNINGS], f"{len(more)} more warnings are in the server's terminal"]
        headers = {"Whenabouts-Warnings": json.dumps(warnings)}
        return FileResponse(path, headers=headers, filename=path.name, media_type=_BYTES, background=tidy)

    return router
