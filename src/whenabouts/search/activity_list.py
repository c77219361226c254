"""Lists what moved before fixed cameras, and what the other sources noticed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from whenabouts.core.protocols import Video
from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.types import Moment
from whenabouts.core.wording import count
from whenabouts.search.chunks import LONG, ONE_FILE, across_boundaries, chunks_of
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.notes import fixed_cameras
from whenabouts.search.pipeline import Pipeline
from whenabouts.search.ranking import Results
from whenabouts.search.scope import scope_of
from whenabouts.search.source_choice import asked_sources, not_indexed
from whenabouts.sources.objects.listing import listed
from whenabouts.store.indexed_video import IndexedVideo


@dataclass(frozen=True, kw_only=True)
class _Named(Moment):
    name: str


def list_activity(videos: Sequence[IndexedVideo], pipeline: Pipeline, narrowing: Narrowing) -> Results:
    """In the order of time. A match's query says what moved, or what another source noticed."""
    scope, grounder = scope_of(videos, filters := narrowing.filters), pipeline.default.grounder
    sees, others = asked_sources(pipeline.sources, narrowing.sources)
    noticed = [
        recording.match(line.text, Moment(span, 1.0, sources=(source.name,)))
        for source in ([] if narrowing.region else others)
        for chunk in chunks_of(scope.recordings, compress(scope.videos, source.having(scope.videos)), ONE_FILE)
        for line in source.events(chunk.video)
        if filters.keeps(recording := chunk.recording, chunk.wanted, span := line.span.shifted(chunk.span.start))
    ]
    fixed, left_out = fixed_cameras(scope.videos) if sees else ([], [])
    if noticed and left_out:
        rest = count(len(scope.videos) - len(fixed), "video")
        left_out = [f"What moved is not listed for {rest}, since that needs a fixed camera."]
    for source in others if narrowing.sources else ():
        left_out += not_indexed(source, scope.videos, sum(source.having(scope.videos)))

    def moving(video: Video) -> list[_Named]:
        found = listed(grounder.watched(video.track()), narrowing.region)
        return [_Named(**vars(moment), name=name) for name, moment in found]

    found = (
        (chunk, [one for one in chunk.in_picture(moving) if filters.keeps(chunk.recording, chunk.wanted, one.span)])
        for chunk in chunks_of(scope.recordings, fixed, LONG)
    )
    matches = [
        recording.match(one.name, Moment(one.span, one.score, box=one.box, paths=one.paths))
        for recording, one in across_boundaries(found, least_share=0)
    ]
    matches += noticed
    notes = [*scope.notes, *left_out, *scope.notes_on(matches)]
    obstacles = ["what moves is listed only for a fixed camera"] * bool(
        sees and scope.videos and not (fixed or noticed)
    )
    return Results(
        sort_matches(scope.with_copies(matches), Sort.TIME), None, 0, notes, scope.videos, obstacles, filters
    )
