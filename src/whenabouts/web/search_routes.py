"""The routes that find moments."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import filterfalse
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from whenabouts.core import limits
from whenabouts.core.errors import InputError
from whenabouts.core.protocols import Grounder
from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.types import Floats, Match, Span, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.export.tables import as_record
from whenabouts.export.text import one_line
from whenabouts.grounding.confidence import threshold
from whenabouts.grounding.likeness import LikenessGrounder
from whenabouts.grounding.search import search
from whenabouts.grounding.similarity import SimilarityGrounder
from whenabouts.grounding.steps import align_steps
from whenabouts.language.steps import parse_steps
from whenabouts.language.temporal import parse
from whenabouts.loading import DEFAULT_MODEL
from whenabouts.web import schemas
from whenabouts.web.schemas import Probability, Seconds
from whenabouts.web.served_videos import ServedVideos

Top = Annotated[int, Query(ge=1, le=500)]

_TOP = 24
_CURVE_POINTS = 4000
_CURVE_RANGE = 8.0  # logits: a curve is never stretched further, so that noise does not look like a find


def routes(
    served: ServedVideos, encoder: Encoder, grounders: Mapping[str, Grounder], hearing: Callable[[Grounder], Grounder]
) -> APIRouter:
    router, similarity = APIRouter(), SimilarityGrounder(encoder)
    grounders = {DEFAULT_MODEL: similarity, **grounders}
    listening = {name: hearing(one) for name, one in grounders.items()}
    one_at_a_time = threading.Lock()  # only the default grounder is known to be safe in threads

    @contextmanager
    def using(model: str, among: Mapping[str, Grounder]) -> Iterator[Grounder]:
        if model not in among:
            raise InputError(f"this server has no model {model!r}; choose from {', '.join(among)}")
        with nullcontext() if model == DEFAULT_MODEL else one_at_a_time:
            yield among[model]

    def as_moment(match: Match) -> schemas.Moment:
        return schemas.Moment.model_validate({"words": None} | as_record(match) | {"video": served.id_of(match.video)})

    def found(
        query: str,
        grounder: Grounder,
        top: int,
        min_score: float | None,
        sort: Sort,
        but: Callable[[Match], bool] | None = None,
    ) -> schemas.Found:
        videos, problems = served.videos, list[Exception]()
        least = threshold(sum(video.duration for video in videos)) if min_score is None else min_score
        ranked = search(videos, served.catalog, query, grounder, top + 2, 0 if but else least, problems.append)
        ranked = list(filterfalse(but, ranked)) if but else ranked
        likely = [one for one in ranked if one.score >= least]
        return schemas.Found(
            moments=list(map(as_moment, sort_matches(likely[:top], sort))),
            best_guess=as_moment(ranked[0]) if ranked and not likely else None,
            more=len(likely) > top,
            searched=len(videos),
            problems=[one_line(str(one)) for one in problems],
        )

    @router.get("/search")
    def find(
        q: str,
        model: str = DEFAULT_MODEL,
        top: Top = _TOP,
        min_score: Probability | None = None,
        sort: Sort = Sort.SCORE,
    ) -> schemas.Found:
        """When a sentence happens, in all the videos that are ready."""
        limits.check_search(q, top, min_score)
        encoder.check_length(q)
        with using(model, listening) as grounder:
            return found(q, grounder, top, min_score, sort)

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
        grounder = LikenessGrounder(_look_of(source.track().edges, source.track().vectors, span), similarity)

        def is_itself(match: Match) -> bool:
            return match.video == source.path and match.start <= span.middle <= match.end

        return found(one_line(f"like {source.path.name}"), grounder, top, min_score, sort, is_itself)

    @router.get("/videos/{video}/curve")
    def curve(video: str, q: str) -> schemas.Curve:
        """How well the sentence's main event fits each moment, as the default grounder sees it."""
        limits.check_search(q, 1, 0)
        timeline, reading = similarity.timeline(served.video(video)), parse(q)
        (sentence,) = encoder.encode_text([reading.base if reading else q])
        logits = timeline.curve(sentence)
        firsts = np.arange(0, len(logits), -(-len(logits) // _CURVE_POINTS))
        values = (np.maximum.reduceat(logits, firsts) - logits.min()) / max(np.ptp(logits), _CURVE_RANGE)
        edges = np.append(timeline.edges[firsts], timeline.edges[-1])
        return schemas.Curve(edges=edges.round(3).tolist(), values=values.round(3).tolist())

    @router.post("/align")
    def align(request: schemas.Steps) -> schemas.Chapters:
        """When each step of a recipe or a script happens in one video."""
        parsed = parse_steps(request.text)
        limits.check_steps(parsed.steps)
        with using(request.model, grounders) as grounder:
            placed = align_steps(served.video(request.video), parsed.steps, grounder, request.min_score)
        chapters = [
            schemas.Chapter(step=match.query, moment=as_moment(match) if is_shown else None)
            for match, is_shown in placed
        ]
        return schemas.Chapters(chapters=chapters, skipped=list(parsed.skipped))

    return router


def _look_of(edges: Floats, vectors: Floats, span: Span) -> Floats:
    shares = np.maximum(np.minimum(edges[1:], span.end + 1e-3) - np.maximum(edges[:-1], span.start), 0)
    if not shares.any():
        raise InputError("that moment is past the end of the video")
    return unit(shares @ vectors)
