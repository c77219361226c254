"""Turns the pictures and the moments that a user points at into examples."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.examples import WHOLE_VIDEO, Example, Examples, Feedback, Spot, Verdict
from whenabouts.core.times import format_time
from whenabouts.core.types import Box, Floats, Pixels, Span, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.object_query import read_objects
from whenabouts.query.parsing import Query
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.sources.objects.finder import ObjectFinder
from whenabouts.sources.objects.paths import Run
from whenabouts.sources.objects.pictures import Pictures
from whenabouts.sources.objects.recognising import crops_of, sightings_at
from whenabouts.sources.seen.grounder import SimilarityGrounder
from whenabouts.sources.shots.constants import CLIP_SECONDS
from whenabouts.sources.shots.relevance_feedback import mean_frame, picture_of
from whenabouts.store.indexed_video import IndexedVideo

MOST_EXAMPLES = 32

PICTURE_SIDE = 1024  # pixels, at which an example is read


def example_of_picture(encoder: Encoder, picture: Pixels) -> Example:
    """If it is of a person, a vehicle or an animal, it is compared with objects too."""
    vectors = _encoded(encoder, picture)
    category = _category_of(vectors, encoder)
    return Example(vectors[0], vectors[: bool(category)], category)


def example_at(
    grounder: SimilarityGrounder, video: IndexedVideo, span: Span, box: Box | None, query: Query | None = None
) -> Example:
    """Of several objects there, it is the one in the `box`, or that best fits the `query`, or the clearest."""
    if span.start > video.duration:
        raise InputError(f"{format_time(span.start)} is past the end of {video.path.name}")
    track = video.track()
    picture = unit((picture_of if query else mean_frame)(track.edges, track.vectors, span))
    if len(run := object_at(grounder, video, span, box, query)):
        is_part = not query and (bool(box) or video.duration > CLIP_SECONDS)
        return Example(picture, *crops_of(grounder.watched(track), run), is_part)
    if not box or query:
        return Example(picture, track.vectors[:0])
    crops = _encoded(grounder.encoder, crop_at(video, min(span.middle, video.duration), box))
    return Example(picture, crops, _category_of(crops, grounder.encoder), is_part=True)


def object_at(
    grounder: SimilarityGrounder, video: IndexedVideo, span: Span, box: Box | None, query: Query | None = None
) -> Run:
    if not (track := video.track()).objects or not len((watched := grounder.watched(track)).paths):
        return np.zeros(0, np.intp)
    words = query and (query.change.state if query.change else query.words_to_see)
    if query and not words:  # "nobody there" is about no object
        return np.zeros(0, np.intp)
    return sightings_at(watched, span, box, ObjectFinder(watched).chances(read_objects(words)) if words else None)


def crop_at(video: IndexedVideo, time: float, box: Box | None) -> Pixels:
    return cropped(video.frames([time], PICTURE_SIDE)[0], box)


def cropped(picture: Pixels, box: Box | None) -> Pixels:
    """A square around the box, as the index has of an object."""
    from whenabouts.indexing.objects.crops import crop_box  # loads OpenCV

    height, width = picture.shape[:2]
    left, top, w, h = np.multiply(crop_box(box, width / height) if box else (0, 0, 1, 1), (width, height) * 2).astype(
        int
    )
    return np.ascontiguousarray(picture[top : top + h + 1, left : left + w + 1])


def feedback_from(
    verdicts: Iterable[Verdict], videos: Mapping[Path, IndexedVideo], query: Query, grounder: SimilarityGrounder
) -> Feedback:
    """`videos` are by their real paths. Only the latest verdicts become examples."""
    known = [
        one for one in verdicts if one.spot.video in videos and one.spot.span.start <= videos[one.spot.video].duration
    ]
    by_video: dict[str, tuple[Verdict, ...]] = {}
    for spot, is_right in known:
        inside = spot._replace(span=Span(spot.span.start, min(spot.span.end, videos[spot.video].duration)))
        by_video[str(spot.video)] = (*by_video.get(str(spot.video), ()), Verdict(inside, is_right))

    def examples(are_right: bool) -> tuple[Example, ...]:
        taken = []
        for spot in [one.spot for one in known if one.is_right == are_right][-MOST_EXAMPLES:]:
            with suppress(VideoError):  # a search of it reports that
                taken.append(_judged(grounder, videos[spot.video], spot, query.main))
        return tuple(taken)

    return Feedback(Examples(examples(True), examples(False)), by_video)


def _judged(grounder: SimilarityGrounder, video: IndexedVideo, spot: Spot, query: Query) -> Example:
    """Where the event is absent, what fits it best is the mistake to learn from."""
    if spot.span == WHOLE_VIDEO:
        best = grounder.moments(video, query)[0]
        spot = spot._replace(span=best.span, box=best.box)
    return example_at(grounder, video, spot.span, spot.box, query)


def _encoded(encoder: Encoder, picture: Pixels) -> Floats:
    from whenabouts.media.images import as_frame  # loads PyAV

    shape = encoder.frame_format
    return np.stack(list(encoder.encode_frames([as_frame(picture, shape.side, shape.crop_from)])))


def _category_of(vectors: Floats, encoder: Encoder) -> str | None:
    pictures = Pictures(vectors, encoder)
    return next((name for name in CATEGORY_NAMES if pictures.category_odds(name).mean() > 0), None)
