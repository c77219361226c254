"""Gives each step of a list its moment. A step that is repeated takes the next occurrence of its event."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.fusion import fuse
from whenabouts.combining.nms import nms
from whenabouts.combining.step_alignment import in_order
from whenabouts.core.types import Floats, Match, Moment, Request, Span, Task
from whenabouts.query.parsing import Query, parse_query
from whenabouts.query.words import split_words
from whenabouts.search.chunk_search import moments_of
from whenabouts.search.pipeline import Pipeline
from whenabouts.search.refining.validation import ask
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.recordings import as_match

_NOWHERE = Moment(Span(0, 0), 0.0, sources=())
_LEAST_IN_PASSAGE, _SUREST_PASSAGE, _PASSAGE_GAP_SECONDS = 0.1, 0.9999, 15.0


class PlacedStep(NamedTuple):
    match: Match  # the best guess, even for a step that is not shown
    is_shown: bool
    takes: tuple[Match, ...] = ()  # in a library: other shots that fit, and that no step uses


def align_steps(video: IndexedVideo, steps: Sequence[str], pipeline: Pipeline, min_score: float) -> list[PlacedStep]:
    grounder = pipeline.picture_grounder
    guesses = [answer.moments for answer in ask(grounder, video, Request(tuple(steps), Task.ARTICLE))]
    queries = list(map(parse_query, steps))
    words = [[_passages(moments_of(source, video, query)) for source in pipeline.sources] for query in queries]
    if any(one.score >= min_score for sources in words for moments in sources for one in moments):
        guesses = _with_words(queries, guesses, words, video.duration)
    best = [next(iter(moments), _NOWHERE) for moments in guesses]
    for numbers in _repeats(steps):
        (alone,) = ask(grounder, video, Request((steps[numbers[0]],)))
        found = nms([*alone.moments, *(best[at] for at in numbers if guesses[at])])
        occurrences = sorted((one for one in found if one.score >= min_score), key=lambda one: one.span)
        if occurrences:
            for at, moment in zip(numbers, _in_turn(numbers, guesses, occurrences), strict=True):
                best[at] = moment
    return [
        PlacedStep(as_match(video, step, moment), moment is not _NOWHERE and moment.score >= min_score)
        for step, moment in zip(steps, best, strict=True)
    ]


def _passages(moments: Sequence[Moment]) -> list[Moment]:
    """Sentences on a step that follow each other are one moment, which outweighs a passing mention."""
    passages: list[Moment] = []
    for moment in sorted((one for one in moments if one.score >= _LEAST_IN_PASSAGE), key=lambda one: one.span):
        if passages and moment.words and moment.start - (last := passages[-1]).end <= _PASSAGE_GAP_SECONDS:
            score = min(1 - (1 - last.score) * (1 - moment.score), _SUREST_PASSAGE)
            passages[-1] = replace(last, span=last.span.hull(moment.span), score=round(score, 6))
        else:
            passages.append(moment)
    return nms(passages)


def _with_words(
    steps: Sequence[Query], seen: Sequence[Sequence[Moment]], words: Sequence[Sequence[list[Moment]]], duration: float
) -> list[tuple[Moment, ...]]:
    """A step that is said or written is placed by that, and by the picture only where the two agree."""
    fused = []
    for step, pictures, sources in zip(steps, seen, words, strict=True):
        surest = max((moments[0].score for moments in sources if moments), default=0)
        if step.quoted:
            pictures = ()
        elif surest >= DEFAULT_MIN_SCORE:
            pictures = [replace(one, score=one.score * DEFAULT_MIN_SCORE) for one in pictures]
        fused.append(fuse([pictures, *sources]))
    placed = iter(in_order([moments for moments in fused if moments], duration, all_shown=False))
    return [tuple(next(placed)) if moments else () for moments in fused]


def _repeats(steps: Sequence[str]) -> list[list[int]]:
    """The places of each step that stands more than once, whatever its letter case and punctuation."""
    places: dict[object, list[int]] = {}
    for at, step in enumerate(steps):
        places.setdefault(tuple(split_words(step)) or step, []).append(at)
    return [numbers for numbers in places.values() if len(numbers) > 1]


def _in_turn(numbers: list[int], guesses: Sequence[Sequence[Moment]], occurrences: list[Moment]) -> list[Moment]:
    """A later occurrence for each repetition, or none. A repetition's own guesses know the steps around it."""

    def gain(at: int, occurrence: Moment) -> float:
        return occurrence.score + max(
            (one.score for one in guesses[at] if one.span.overlap(occurrence.span)), default=0
        )

    taken = _best_pairs(np.array([[gain(at, one) for one in occurrences] for at in numbers]))
    placed: list[Moment] = []
    # Of repetitions that follow each other at once, it is the last ones that are missing.
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        rows = [row for row, _ in run]
        shown = [occurrences[taken[row]] for row in rows if row in taken]
        placed += shown + [_NOWHERE] * (len(rows) - len(shown))
    return placed


def _best_pairs(gains: Floats) -> dict[int, int]:
    """The column of each row, both rising, with the greatest sum of gains. Ties go to the earlier."""
    totals = np.zeros((len(gains) + 1, gains.shape[1] + 1))
    for row, own in enumerate(gains):
        totals[row + 1, 1:] = np.maximum.accumulate(np.maximum(totals[row, 1:], totals[row, :-1] + own))
    pairs, (row, column) = {}, gains.shape
    while row and column:
        if totals[row, column] == totals[row, column - 1]:
            column -= 1
        elif totals[row, column] == totals[row - 1, column]:
            row -= 1
        else:
            row, column = row - 1, column - 1
            pairs[row] = column
    return pairs
