"""The routes that keep what was found: labels and downloads."""

import shutil
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from fastapi import APIRouter
from fastapi.responses import FileResponse, JSONResponse
from starlette.background import BackgroundTask

from whenabouts.core.errors import InputError
from whenabouts.core.sorting import sort_matches
from whenabouts.core.types import Match, Moment, Span
from whenabouts.export.saving import save, save_clips
from whenabouts.library.library import IndexedVideo
from whenabouts.search.pipeline import as_match
from whenabouts.web import schemas
from whenabouts.web.label_store import LabelStore
from whenabouts.web.served_videos import ServedVideos

_BYTES = "application/octet-stream"


def routes(served: ServedVideos, label_store: LabelStore, scratch: tempfile.TemporaryDirectory[str]) -> APIRouter:
    router = APIRouter()

    # Written out directly, since making a model of each of many thousand labels takes longer than saving one.
    @router.get("/labels", response_model=list[schemas.Label])
    def labels() -> JSONResponse:
        """What is saved about this server's videos."""
        return JSONResponse(
            [
                {"video": id_, "query": one.query, "spans": [(span.start, span.end) for span in one.spans]}
                for one in label_store.read()
                if (id_ := served.id_of(one.video))
            ]
        )

    @router.post("/labels", response_model=list[schemas.Label])
    def change_label(change: schemas.LabelChange) -> JSONResponse:
        """Makes one change, which is on the disk before the reply. Gives all the labels as they then are."""
        video = served.video(change.video)
        if change.action == "absent":
            label_store.mark_absent(video.path, change.query)
        elif change.action == "remove":
            label_store.remove(
                video.path, change.query, Span(change.span.start, change.span.end) if change.span else None
            )
        elif change.span:
            context, replaces = (one.span if one else None for one in (change.context, change.replaces))
            label_store.accept(video.path, change.query, _inside(change.span, video), context, replaces)
        else:
            raise InputError("give the span to accept")
        return labels()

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
    span = _inside(chosen, video)
    # A search ends its moments on the track's times. Other ends were chosen by the user, to the frame.
    is_from_search = np.isin([span.start, span.end], video.track().edges.round(3)).all()
    return replace(as_match(video, chosen.query, Moment(span, chosen.score)), approximate=bool(is_from_search))


def _inside(interval: schemas.Interval, video: IndexedVideo) -> Span:
    if interval.start >= video.duration:
        raise InputError(f"{interval.start:g} s is past the end of {video.path.name}")
    return Span(interval.span.start, min(interval.span.end, video.duration))
