"""Puts a request to any grounder, and holds it to the protocol."""

import math
from collections.abc import Sequence
from dataclasses import replace

from whenabouts.core.errors import ModelError
from whenabouts.core.protocols import Grounder, Video
from whenabouts.core.types import Answer, Box, Moment, Request, Span


def ask(grounder: Grounder, video: Video, request: Request) -> list[Answer]:
    answers = grounder.ground(video, request)
    name = f"{type(grounder).__name__}.ground"
    if not isinstance(answers, Sequence) or not all(isinstance(answer, Answer) for answer in answers):
        raise ModelError(f"{name} must return a list of whenabouts.Answer")
    if len(answers) != len(request.queries):
        raise ModelError(f"{name} gave {len(answers)} answers to {len(request.queries)} queries")
    checked = [
        replace(answer, moments=tuple(checked_moment(one, name) for one in answer.moments)) for answer in answers
    ]
    return [_among(request.candidates, answer) for answer in checked] if request.candidates else checked


def checked_moment(moment: Moment, name: str) -> Moment:
    """With plain floats, where a grounder gave NumPy's or PyTorch's."""
    if not isinstance(moment, Moment) or not isinstance(moment.span, Span):
        raise ModelError(f"{name} must give each moment as whenabouts.Moment(whenabouts.Span(start, end), score)")
    start, end, score = float(moment.start), float(moment.end), float(moment.score)
    if not math.isfinite(start + end + score):
        raise ModelError(f"{name} gave a moment from {start} to {end} with the score {score}")
    context = moment.context and Span(float(moment.context.start), float(moment.context.end))
    box = moment.box and Box(*map(float, moment.box))
    kept = {name: getattr(moment, name) for name in ("enriched", "words", "written", "sources", "details", "paths")}
    return Moment(Span(start, end), score, context, box=box, **kept)


def _among(candidates: Sequence[Span], answer: Answer) -> Answer:
    """Rank the candidates by how well each matches a likely moment, unless the grounder has ranked them itself."""
    if not answer.moments or sorted(moment.span for moment in answer.moments) == sorted(candidates):
        return answer

    def as_moment(candidate: Span) -> Moment:
        nearest = max(answer.moments, key=lambda moment: moment.score * moment.span.iou(candidate))
        return replace(nearest, span=candidate, score=nearest.score * nearest.span.iou(candidate))

    ranked = sorted(
        map(as_moment, candidates), key=lambda one: (-one.score, abs(one.span.middle - answer.moments[0].span.middle))
    )
    return replace(answer, moments=tuple(ranked))
