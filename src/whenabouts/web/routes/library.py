"""The route that lists the videos."""

from collections.abc import Sequence
from pathlib import Path

from fastapi import APIRouter

from whenabouts.core.photos import is_photo
from whenabouts.core.wording import distinct_names
from whenabouts.export.text import one_line, path_text
from whenabouts.search.filters import camera_names
from whenabouts.sources.registry import registered
from whenabouts.web import schemas
from whenabouts.web.entries import Entry
from whenabouts.web.served_videos import ServedVideos


def routes(served: ServedVideos, models: Sequence[str], labels_file: Path) -> APIRouter:
    router = APIRouter()

    @router.get("/library")
    def library() -> schemas.Library:
        """The videos and how far each is indexed, and the grounders to choose from."""
        return schemas.Library(
            videos=described(served),
            sources=[schemas.Source.model_validate(kind, from_attributes=True) for kind in registered()],
            models=list(models),
            labels_file=one_line(str(labels_file)),
            seconds_left=served.indexer.seconds_left,
            cameras=sorted({one_line(name) for video in served.videos for name in camera_names(video)}),
            problems=list(map(one_line, served.problems)),
        )

    return router


def described(served: ServedVideos) -> list[schemas.Video]:
    states = {entry: entry.state for entry in served.entries}  # first, so that what is ready has its facts
    places, cameras, titles = served.places(), served.cameras(), distinct_names(entry.path for entry in states)

    def describe(entry: Entry) -> schemas.Video:
        about = schemas.Video(
            id=entry.id,
            name=one_line(entry.path.name),
            path=path_text(entry.path),
            title=one_line(titles[entry.path]),
            state=states[entry],
            progress=entry.progress,
            duration=None,
            offline=False,
            error=entry.error and one_line(entry.error),
            is_quick=False,
            is_copying=entry.is_copying,
            is_photo=is_photo(entry.path),
        )
        if entry.path not in places:
            return about
        recording, at = places[entry.path]
        video, capture = recording.files[at], recording.files[at].capture
        about.duration, about.offline, about.is_quick = video.duration, video.offline, video.is_quick
        about.content, about.is_fixed = video.id[:12], video.has_objects
        about.warnings = list(map(one_line, video.warnings))
        about.recorded_at = time.isoformat() if (time := capture.at(0)) else None
        about.camera, about.recorded = capture.camera and one_line(capture.camera), one_line(capture.describe())
        about.zone_is_guessed, about.speed = capture.zone_is_guessed, capture.speed
        about.camera_id = cameras.get(entry.path)
        about.next = served.id_of(recording.files[at + 1].path) if at + 1 < len(recording.files) else None
        return about

    return list(map(describe, states))
