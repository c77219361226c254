"""The routes that give stills and video."""

import tempfile
from pathlib import Path
from threading import Lock
from typing import Annotated

from cachetools import LRUCache, cached
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from filelock import FileLock

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import InputError
from whenabouts.core.jpeg import as_jpeg
from whenabouts.core.types import Span
from whenabouts.media.cutting import PREVIEW, write_reel
from whenabouts.media.probe import probe
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.web import schemas
from whenabouts.web.schemas import Seconds
from whenabouts.web.served_videos import ServedVideos

Content = Annotated[str | None, Query(description="The video's `content`. With it, a browser may keep the reply.")]

_STILL_SIDE = 480
_PREVIEW_SECONDS = 10.0
_KEPT_PREVIEWS = 100
_KEPT_STILLS = 1024


def routes(served: ServedVideos, scratch: tempfile.TemporaryDirectory[str]) -> APIRouter:
    router = APIRouter(prefix="/videos/{video}")

    online = served.online

    @cached(LRUCache(_KEPT_STILLS), lambda video, time: (video.id, time), Lock())
    def jpeg(video: IndexedVideo, time: float) -> bytes:
        return as_jpeg(video.frames([time], _STILL_SIDE)[0])

    @router.get("/still", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
    def still(video: str, time: Seconds, content: Content = None) -> Response:
        """The picture on screen at a time."""
        return Response(jpeg(*served.frame_at(video, time)), media_type="image/jpeg", headers=_caching(content))

    @router.get("/playback")
    def playback(video: str) -> schemas.Playback:
        """How to play a video."""
        info = probe(online(video).path)
        return schemas.Playback(
            plays=info.plays_in_browsers, frame_rate=float(info.rate), preview_seconds=_PREVIEW_SECONDS
        )

    @router.get("/file", response_class=FileResponse, responses={200: {"content": {"video/*": {}}}})
    def file(video: str, content: Content = None) -> FileResponse:
        """The file itself. Ranges are honoured."""
        path = online(video).path
        # Never a type guessed from the name, which could make a browser run the file as a page.
        kind = "video/webm" if path.suffix.lower() == ".webm" else "video/mp4"
        return FileResponse(file_of(path), media_type=kind, headers=_caching(content))

    @router.get("/preview", response_class=FileResponse, responses={200: {"content": {"video/mp4": {}}}})
    def preview(video: str, start: Seconds, content: Content = None) -> FileResponse:
        """A few seconds from `start`, in a form that any browser plays."""
        source = online(video)
        path = Path(scratch.name, f"{source.id}-{start:.3f}.mp4")
        if start >= source.duration:
            raise InputError("that time is past the end of the video")
        with FileLock(Path(scratch.name, "previews.lock")):  # a player asks for one file several times at once
            if not path.exists():
                write_reel(path, [(source.path, Span(start, min(start + _PREVIEW_SECONDS, source.duration)))], PREVIEW)
                for old in sorted(path.parent.glob("*.mp4"), key=lambda one: -one.stat().st_mtime)[_KEPT_PREVIEWS:]:
                    old.unlink()
        return FileResponse(path, media_type="video/mp4", headers=_caching(content))

    return router


def _caching(content: str | None) -> dict[str, str]:
    return {"Cache-Control": "private, max-age=600" if content else "no-cache"}
