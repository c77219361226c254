"""Holds a search to what its user has judged, and chooses what to ask them next."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whenabouts.combining.leaving_out import gaps_in
from whenabouts.core.examples import Feedback, Verdict
from whenabouts.core.odds import log_odds
from whenabouts.core.types import Match, Moment, Span
from whenabouts.query.parsing import Query
from whenabouts.search.chunks import Chunk
from whenabouts.search.ranking import Found
from whenabouts.sources.shots.relevance_feedback import picture_of

MOST_DOUBTFUL = 4

_SAME = 0.5  # of the shorter of two spans
_SHORTEST_REST, _REST_SHARE = 5.0, 1.5  # seconds, and times the accepted span
_MOST_DOUBT, _LEAST_SCORE = 0.5, 0.005
_CANDIDATES = 12
_PER_COSINE = 8.0  # log odds: a verdict on one moment also tells of those that look like it


def verdicts_on(chunk: Chunk, feedback: Feedback) -> list[Verdict]:
    """In the time of its recording."""
    files, starts = chunk.recording.files, chunk.recording.starts
    places = (
        range(max(chunk.places.start - 1, 0), min(chunk.places.stop + 1, len(files)))
        if chunk.is_joined
        else chunk.places
    )
    return [
        one._replace(spot=one.spot._replace(span=one.spot.span.shifted(starts[at])))
        for at in places
        for one in feedback.verdicts.get(files[at].record.path, ())
        if at in chunk.wanted or not one.is_right
    ]


def with_verdicts(moments: Sequence[Moment], verdicts: Sequence[Verdict]) -> Sequence[Moment]:
    """An accepted span takes the place of what was found there, and is sure. What is wrong is left out."""
    if not verdicts:
        return moments
    spans, kept = _joined([one.spot.span for one in verdicts if one.is_right]), []
    for span in spans:
        found = next((one for one in moments if _is_same(one.span, span)), Moment(span, 1.0))
        kept.append(replace(_within(found, span), score=1.0))
    for moment in moments:
        own = [span for span in spans if _is_same(moment.span, span)]
        # Ends that were trimmed are no moment, but a long one goes on past the part that was accepted.
        least = max(_SHORTEST_REST, _REST_SHARE * max((one.length for one in own), default=0))
        kept += (
            [_within(moment, rest) for rest in gaps_in(moment.span, own) if rest.length >= least] if own else [moment]
        )
    wrong = [one for one in verdicts if not one.is_right]
    return [*kept[: len(spans)], *(one for one in kept[len(spans) :] if not any(_is_about(own, one) for own in wrong))]


def _within(moment: Moment, span: Span) -> Moment:
    paths = (tuple(at for at in one if span.start <= at.time <= span.end) for one in moment.paths)
    return replace(moment, span=span, paths=tuple(filter(None, paths)))


def most_telling(found: Found, chunks: Sequence[Chunk], query: Query) -> list[Match]:
    """The moments nearest to an even chance, of which no two look much alike."""
    doubtful = ((chunks[at], one) for at in sorted(found) for one in found[at] if _LEAST_SCORE <= one.score < 1)
    nearest = sorted(doubtful, key=lambda pair: _sureness(pair[1]))[:_CANDIDATES]
    matches = [chunk.recording.match(query.text, one) for chunk, one in nearest]
    if len(matches) <= MOST_DOUBTFUL:
        return matches
    tracks = (chunk.recording.files[chunk.recording.at(one.start)].track() for chunk, one in nearest)
    pictures = np.stack(
        [picture_of(own.edges, own.vectors, one.span) for own, one in zip(tracks, matches, strict=True)]
    )
    cosines, costs, chosen = pictures @ pictures.T, np.array(list(map(_sureness, matches))), [0]
    while len(chosen) < MOST_DOUBTFUL:
        costs[chosen[-1]] = np.inf
        chosen.append(int((costs + _PER_COSINE * cosines[:, chosen].max(axis=1)).argmin()))
    return [matches[at] for at in chosen]


def _sureness(moment: Moment) -> float:
    return abs(log_odds(moment.score) - log_odds(_MOST_DOUBT))


def _is_about(verdict: Verdict, moment: Moment) -> bool:
    """Two objects may be there at once, and only one of them be wrong."""
    span, box = verdict.spot.span, verdict.spot.box
    is_elsewhere = box and moment.box and not box.meets(np.array([moment.box]))[0]
    return _is_same(span, moment.span) and not is_elsewhere


def _is_same(one: Span, other: Span) -> bool:
    is_inside = one.start <= other.middle <= one.end or other.start <= one.middle <= other.end
    shorter = min(one.length, other.length)
    return one.overlap(other) >= _SAME * shorter if shorter else is_inside


def _joined(spans: Sequence[Span]) -> list[Span]:
    """A moment that goes on in the camera's next file has a label in each."""
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end + 1e-3:
            joined[-1] = joined[-1].hull(span)
        else:
            joined.append(span)
    return joined
