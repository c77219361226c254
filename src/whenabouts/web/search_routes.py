"""The routes that find moments."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from whenabouts.core import limits
from whenabouts.core.errors import InputError
from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.types import Floats, Match, Span, unit
from whenabouts.export.tables import as_record
from whenabouts.export.text import one_line
from whenabouts.language.query import parse_query
from whenabouts.language.steps import parse_steps
from whenabouts.loading import DEFAULT_MODEL
from whenabouts.search.activity import list_activity
from whenabouts.search.image_query import ImageEvidence
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.picture import PictureEvidence
from whenabouts.search.pipeline import Pipeline, Results
from whenabouts.search.steps import align_steps
from whenabouts.web import schemas
from whenabouts.web.schemas import Probability, Seconds
from whenabouts.web.served_videos import ServedVideos

Top = Annotated[int, Query(ge=1, le=500)]
Region = Annotated[str | None, Query(description="X,Y,W,H in fractions of a fixed camera's picture")]

_TOP = 24
_CURVE_POINTS = 4000
_CURVE_RANGE = 8.0  # logits: a curve is never stretched further, so that noise does not look like a find


def routes(served: ServedVideos, picture: PictureEvidence, pipelines: Mapping[str, Pipeline]) -> APIRouter:
    router, encoder = APIRouter(), picture.grounder.encoder
    one_at_a_time = threading.Lock()  # only the default grounder is known to be safe in threads

    @contextmanager
    def using(model: str) -> Iterator[Pipeline]:
        if model not in pipelines:
            raise InputError(f"this server has no model {model!r}; choose from {', '.join(pipelines)}")
        with nullcontext() if model == DEFAULT_MODEL else one_at_a_time:
            yield pipelines[model]

    def as_moment(match: Match) -> schemas.Moment:
        return schemas.Moment.model_validate({"words": None} | as_record(match) | {"video": served.id_of(match.video)})

    def as_found(results: Results, top: int, sort: Sort, searched: int, problems: list[Exception]) -> schemas.Found:
        return schemas.Found(
            moments=list(map(as_moment, sort_matches(results.matches[:top], sort))),
            best_guess=as_moment(results.best_guess) if results.best_guess else None,
            more=len(results.matches) > top,
            searched=searched,
            problems=[one_line(str(one)) for one in problems],
            notes=list(map(one_line, results.notes)),
            count=results.count,
        )

    @router.get("/search")
    def find(
        q: str,
        model: str = DEFAULT_MODEL,
        top: Top = _TOP,
        min_score: Probability | None = None,
        sort: Sort = Sort.SCORE,
        without: Annotated[list[str] | None, Query(description="Leaves out the times when this is seen")] = None,
        region: Region = None,
        sources: Annotated[str | None, Query(alias="in", description="Any of seen,said,written")] = None,
    ) -> schemas.Found:
        """When a sentence happens, in all the videos that are ready."""
        limits.check_search(q, top, min_score)
        narrowing = Narrowing.of(region, without or (), sources or ())
        for text in (q, *narrowing.without):
            encoder.check_length(text)
        videos, problems = served.videos, list[Exception]()
        with using(model) as pipeline:
            results = pipeline.search(q, videos, top + 1, min_score, problems.append, narrowing)
        return as_found(results, top, sort, len(videos), problems)

    @router.get("/activity")
    def activity(top: Top = _TOP, region: Region = None) -> schemas.Found:
        """What moved before the fixed cameras, by video and time."""
        videos = served.videos
        return as_found(
            list_activity(videos, encoder, Narrowing.of(region, ()).region), top, Sort.TIME, len(videos), []
        )

    @router.get("/similar")
    def similar(
        video: str,
        start: Seconds,
        end: Seconds,
        top: Top = _TOP,
        min_score: Probability | None = None,
        sort: Sort = Sort.SCORE,
    ) -> schemas.Found:
        """Other moments that look like this one."""
        source, span = served.video(video), Span(*sorted((start, end)))
        vector = _mean_vector(source.track().edges, source.track().vectors, span)
        pipeline = Pipeline(ImageEvidence(vector, picture, leaves_out=(source, span.middle)))
        videos, problems = served.videos, list[Exception]()
        results = pipeline.search(one_line(f"like {source.path.name}"), videos, top + 1, min_score, problems.append)
        return as_found(results, top, sort, len(videos), problems)

    @router.get("/videos/{video}/curve")
    def curve(video: str, q: str) -> schemas.Curve:
        """How well the sentence's main event fits each moment, as the default grounder sees it."""
        limits.check_search(q, 1, 0)
        source, main = served.video(video), parse_query(q).main
        timeline, logits = picture.grounder.timeline(source), picture.grounder.finder(source).curve(main)
        firsts = np.arange(0, len(logits), -(-len(logits) // _CURVE_POINTS))
        values = (np.maximum.reduceat(logits, firsts) - logits.min()) / max(np.ptp(logits), _CURVE_RANGE)
        edges = np.append(timeline.edges[firsts], timeline.edges[-1])
        return schemas.Curve(edges=edges.round(3).tolist(), values=values.round(3).tolist())

    @router.post("/align")
    def align(request: schemas.Steps) -> schemas.Chapters:
        """When each step of a recipe or a script happens in one video."""
        parsed = parse_steps(request.text)
        limits.check_steps(parsed.steps)
        with using(request.model) as pipeline:
            placed = align_steps(served.video(request.video), parsed.steps, pipeline, request.min_score)
        chapters = [
            schemas.Chapter(step=match.query, moment=as_moment(match) if is_shown else None)
            for match, is_shown in placed
        ]
        return schemas.Chapters(chapters=chapters, skipped=list(parsed.skipped))

    return router


def _mean_vector(edges: Floats, vectors: Floats, span: Span) -> Floats:
    shares = np.maximum(np.minimum(edges[1:], span.end + 1e-3) - np.maximum(edges[:-1], span.start), 0)
    if not shares.any():
        raise InputError("that moment is past the end of the video")
    return unit(shares @ vectors)
