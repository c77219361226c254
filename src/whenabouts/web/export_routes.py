"""The route that gives moments as a file to download."""

import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from whenabouts.core.sorting import sort_matches
from whenabouts.core.types import Match, Moment
from whenabouts.export.saving import save, save_clips
from whenabouts.library.library import IndexedVideo
from whenabouts.search.pipeline import as_match
from whenabouts.web import schemas
from whenabouts.web.served_videos import ServedVideos, inside

_BYTES = "application/octet-stream"


def routes(served: ServedVideos, scratch: tempfile.TemporaryDirectory[str]) -> APIRouter:
    router = APIRouter()

    @router.post("/export", response_class=FileResponse, responses={200: {"content": {_BYTES: {}}}})
    def download(request: schemas.Export) -> FileResponse:
        """The moments as a file: `zip` has a clip of each, and `mp4` is one reel."""
        matches = [_as_match(one, served.video(one.video)) for one in request.moments]
        matches = sort_matches(matches, request.sort) if request.sort else matches
        folder = Path(tempfile.mkdtemp(dir=scratch.name))
        path, tidy = folder / f"moments.{request.format}", BackgroundTask(shutil.rmtree, folder, ignore_errors=True)
        try:
            if request.format == "zip":
                with zipfile.ZipFile(path, "w") as archive:
                    for clip in save_clips(matches, folder / "clips", padding=request.padding):
                        archive.write(clip, clip.name)
            else:
                save(matches, path, padding=request.padding)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return FileResponse(path, filename=path.name, media_type=_BYTES, background=tidy)

    return router


def _as_match(chosen: schemas.Chosen, video: IndexedVideo) -> Match:
    span = inside(chosen.span, video)
    # A search ends its moments on the track's times. Other ends were chosen by the user, to the frame.
    is_from_search = np.isin([span.start, span.end], video.track().edges.round(3)).all()
    return replace(as_match(video, chosen.query, Moment(span, chosen.score)), approximate=bool(is_from_search))
