"""The routes that find moments."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, Depends, Query, Response
from fastapi.responses import HTMLResponse

from whenabouts.core import limits
from whenabouts.core.replies import Reply
from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.types import Match
from whenabouts.export.portraits import best_view
from whenabouts.export.tables import as_record
from whenabouts.export.text import one_line
from whenabouts.loading import DEFAULT_MODEL
from whenabouts.query.names import parse_with_names
from whenabouts.query.parsing import parse_query
from whenabouts.search.answers.asking import footage_of
from whenabouts.search.filters import Filters
from whenabouts.search.naming import named_things
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.ranking import Results
from whenabouts.web import schemas
from whenabouts.web.schemas import Probability, Seconds
from whenabouts.web.searches import Searches

MOST_MOMENTS = 500

Top = Annotated[int, Query(ge=1, le=MOST_MOMENTS)]
Region = Annotated[str | None, Query(description="X,Y,W,H in fractions of a fixed camera's picture")]
Without = Annotated[list[str] | None, Query(description="Leaves out the times when this is seen")]
IsLiteral = Annotated[bool, Query(description="Reads no words as a question, an order, a change or an exclusion")]
Sources = Annotated[str | None, Query(alias="in", description="Any of seen,said,written,heard")]
Examples = Annotated[list[str] | None, Query(description="A picture's id, or VIDEO@START-END with @X,Y,W,H for a box")]
Videos = Annotated[list[str] | None, Query(description="Only the videos with these ids")]
When = Annotated[str | None, Query(description='ISO 8601, or words such as "yesterday 2am"')]

_TOP = 24
_REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'self'"
_CURVE_POINTS = 4000
_CURVE_RANGE = 8.0  # logits: a curve is never stretched further, so that noise does not look like a find


def routes(searches: Searches) -> APIRouter:
    router, served, grounder = APIRouter(), searches.served, searches.pipeline.default.grounder
    pictures = searches.pictures

    def filters_for_similar(
        since: When = None,
        until: When = None,
        camera: Annotated[list[str] | None, Query()] = None,
        folder: Annotated[list[str] | None, Query(description="A path, or its last names")] = None,
        within: Videos = None,
    ) -> Filters:
        return Filters.of(since, until, camera, searches.within(within or (), folder or ()))

    def filters_for_others(
        since: When = None,
        until: When = None,
        camera: Annotated[list[str] | None, Query()] = None,
        folder: Annotated[list[str] | None, Query(description="A path, or its last names")] = None,
        video: Videos = None,
        camera_of: Annotated[str | None, Query(description="Only the camera that recorded this video")] = None,
    ) -> Filters:
        filters = filters_for_similar(since, until, camera, folder, video)
        if not camera_of:
            return filters
        own = searches.of_camera(camera_of)
        return replace(filters, only=own if filters.only is None else own.intersection(filters.only))

    Filtered = Annotated[Filters, Depends(filters_for_others)]

    def as_moment(match: Match) -> schemas.Moment:
        unsaid: dict[str, Any] = {"words": None, "parts": [], "context_parts": []}
        return schemas.Moment.model_validate(
            unsaid | as_record(match, served.id_of) | {"shown_at": best_view(match)[0]}
        )

    def as_found(answered: tuple[Reply, Results], sort: Sort, problems: list[Exception]) -> schemas.Found:
        reply, results = answered
        return schemas.Found(
            answer=reply.text and one_line(reply.text),
            asks=reply.asks,
            is_answered=reply.is_answered,
            understood=[schemas.Reading(**vars(one)) for one in reply.understood],
            moments=list(map(as_moment, sort_matches(reply.matches, sort))),
            best_guess=as_moment(results.best_guess) if results.best_guess else None,
            doubtful=list(map(as_moment, reply.doubtful)),
            more=reply.more,
            searched=results.searched,
            problems=[one_line(str(one)) for one in problems],
            notes=list(map(one_line, results.notes)),
            count=reply.count,
            seconds=reply.seconds,
            period=results.filters.period or None,
            unsearched=searches.gaps(results.filters),
        )

    @router.get("/search")
    def find(
        filters: Filtered,
        q: str | None = None,
        like: Examples = None,
        unlike: Examples = None,
        labels: Annotated[bool, Query(description="Learns from what is saved as right and wrong for `q`")] = True,
        model: str = DEFAULT_MODEL,
        top: Top = _TOP,
        min_score: Probability | None = None,
        sort: Sort = Sort.SCORE,
        without: Without = None,
        region: Region = None,
        sources: Sources = None,
        literal: IsLiteral = False,
    ) -> schemas.Found:
        """When a sentence happens, or what is like the examples, in all the videos that are ready."""
        narrowing, problems = Narrowing.of(region, without or (), sources or (), filters, literal), list[Exception]()
        results = searches.find(q, model, top, min_score, narrowing, problems.append, like or (), unlike or (), labels)
        return as_found(results, sort, problems)

    @router.get("/activity")
    def activity(filters: Filtered, top: Top = _TOP, region: Region = None, sources: Sources = None) -> schemas.Found:
        """What moved before the fixed cameras, and what was heard, in the order of time."""
        return as_found(searches.activity(top, Narrowing.of(region, (), sources or (), filters)), Sort.TIME, [])

    @router.get("/report", response_class=HTMLResponse)
    def report(filters: Filtered) -> HTMLResponse:
        """A page on what fixed cameras saw and heard. With no `since`, a long recording is cut to its last week."""
        page = searches.report(filters).html()
        return HTMLResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY, "Cache-Control": "no-store"})

    @router.get("/similar")
    def similar(
        video: str,
        start: Seconds,
        end: Seconds,
        filters: Annotated[Filters, Depends(filters_for_similar)],
        top: Top = _TOP,
        min_score: Probability | None = None,
        sort: Sort = Sort.SCORE,
        without: Without = None,
        literal: IsLiteral = False,
    ) -> schemas.Found:
        """Other moments that look like this one."""
        narrowing, problems = Narrowing.of(None, without or (), (), filters, literal), list[Exception]()
        like = [f"{served.entry(video).id}@{min(start, end):.3f}-{max(start, end):.3f}"]
        results = searches.find(None, DEFAULT_MODEL, top, min_score, narrowing, problems.append, like)
        return as_found(results, sort, problems)

    @router.post("/pictures")
    def add_picture(content: Annotated[bytes, Body(media_type="application/octet-stream")]) -> schemas.Picture:
        """Takes a picture to search with. The last few are kept, until the server stops."""
        return schemas.Picture(id=pictures.add(content))

    @router.get("/pictures/{picture}", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
    def show_picture(picture: str) -> Response:
        """As it was sent."""
        return Response(pictures[picture].content, media_type="image/jpeg")

    @router.get("/pictures/{picture}/similar")
    def like_picture(
        picture: str,
        filters: Filtered,
        top: Top = _TOP,
        min_score: Probability | None = None,
        sort: Sort = Sort.SCORE,
        without: Without = None,
        literal: IsLiteral = False,
    ) -> schemas.Found:
        """The moments that look like it."""
        narrowing, problems = Narrowing.of(None, without or (), (), filters, literal), list[Exception]()
        results = searches.find(None, DEFAULT_MODEL, top, min_score, narrowing, problems.append, [picture])
        return as_found(results, sort, problems)

    @router.get("/videos/{video}/curve")
    def curve(video: str, q: str, literal: IsLiteral = False) -> schemas.Curve:
        """How well the sentence's main event fits each moment, as the default grounder sees it."""
        limits.check_search(q, 1, 0)
        things = named_things(searches.names, grounder.encoder, [q])
        source, main = served.video(video), parse_with_names(q, things, literal, footage_of(served.videos)).main
        main = parse_query("someone") if main.is_activity else main
        timeline, logits = grounder.timeline(source), grounder.finder(source).curve(main)
        firsts = np.arange(0, len(logits), -(-len(logits) // _CURVE_POINTS))
        values = (np.maximum.reduceat(logits, firsts) - logits.min()) / max(np.ptp(logits), _CURVE_RANGE)
        edges = np.append(timeline.edges[firsts], timeline.edges[-1])
        return schemas.Curve(edges=edges.round(3).tolist(), values=values.round(3).tolist())

    @router.post("/align")
    def align(request: schemas.Steps) -> schemas.Chapters:
        """When each step of a recipe or a script happens in one video, or a shot for each line among them all."""
        placed, skipped = searches.align(request.text, request.video, request.model, request.min_score)
        chapters = [
            schemas.Chapter(
                step=match.query, moment=as_moment(match) if is_shown else None, takes=list(map(as_moment, takes))
            )
            for match, is_shown, takes in placed
        ]
        return schemas.Chapters(chapters=chapters, skipped=skipped)

    return router
