"""The routes that give a video's words, and the chapters that are made from them."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from whenabouts.export.names import safe_name
from whenabouts.export.subtitles import youtube_faults
from whenabouts.export.transcripts import as_text
from whenabouts.sources.registry import registered
from whenabouts.store.exported import note_exported_text
from whenabouts.web import schemas
from whenabouts.web.served_videos import ServedVideos


def routes(served: ServedVideos) -> APIRouter:
    router, titles = APIRouter(prefix="/videos/{video}"), {kind.name: kind.title for kind in registered()}
    Source = Annotated[str, Query(alias="in", json_schema_extra={"enum": list(titles)})]

    @router.get("/transcript")
    def transcript(video: str, source: Source = "said") -> list[schemas.Line]:
        """What is said, written on screen or heard. The server indexes those that it was started with."""
        return [
            schemas.Line(start=one.span.start, end=one.span.end, text=one.text) for one in served.lines(video, source)
        ]

    @router.get("/transcript/{format}", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    def transcript_file(video: str, format: Literal["srt", "vtt", "txt"], source: Source = "said") -> Response:
        """The same as a file."""
        stem = safe_name(served.entry(video).path.stem) or "a video"
        lines = served.lines(video, source)
        name = f"{'transcript of' if source == 'said' else f'{titles[source].lower()} in'} {stem}.{format}"
        headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
        text = as_text(f".{format}", lines)
        if source != "said":  # saved beside the video, it would be taken for its subtitles
            note_exported_text(text, f".{format}")
        return Response(text, media_type="text/plain", headers=headers)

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
