"""The routes that give a video's words, and the chapters that are made from them."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from whenabouts.export.names import safe_name
from whenabouts.export.subtitles import youtube_faults
from whenabouts.export.transcripts import as_text
from whenabouts.web import schemas
from whenabouts.web.served_videos import ServedVideos

Source = Annotated[Literal["said", "written"], Query(alias="in")]


def routes(served: ServedVideos) -> APIRouter:
    router = APIRouter(prefix="/videos/{video}")

    @router.get("/transcript")
    def transcript(video: str, source: Source = "said") -> list[schemas.Line]:
        """What is said, or written on screen. The server makes these if it has --speech or --ocr."""
        return [
            schemas.Line(start=one.span.start, end=one.span.end, text=one.text) for one in served.lines(video, source)
        ]

    @router.get("/transcript/{format}", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    def transcript_file(video: str, format: Literal["srt", "vtt", "txt"], source: Source = "said") -> Response:
        """The same as a file."""
        stem = safe_name(served.entry(video).path.stem) or "a video"
        name = f"{'transcript of' if source == 'said' else 'text on screen in'} {stem}.{format}"
        headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
        return Response(as_text(f".{format}", served.lines(video, source)), media_type="text/plain", headers=headers)

    @router.get("/chapters")
    def chapters(video: str) -> schemas.FoundChapters:
        """Where the slide, the topic or the scene changes."""
        results = served.chapters(video)
        return schemas.FoundChapters(
            chapters=[
                schemas.FoundChapter(start=one.start, end=one.end, title=one.query, source=one.sources[0])
                for one in results.matches
            ],
            notes=[*results.notes, *youtube_faults(results.matches)],
        )

    return router
