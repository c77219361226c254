"""Splits a video into chapters with no list: where the slide, the topic or the scene changes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from whenabouts.core.protocols import TextEncoder
from whenabouts.core.types import Span, Track
from whenabouts.search.chapters.change_points import change_points
from whenabouts.search.chapters.slides import find_slides
from whenabouts.search.chapters.titles import key_phrases
from whenabouts.sources.speech.transcript_file import Transcript
from whenabouts.sources.text.lines import TextLine

SHORTEST_SECONDS = 10.0  # of a topic or a scene; YouTube takes no shorter chapter

_LEAST_SENTENCES = 6  # in a stretch, for its topics to be told apart
_LEAST_SPOKEN = 0.25  # of its time
_TOPIC_PENALTY, _SCENE_PENALTY = 1.4, 4.0  # for each chapter: in sentences, and in seconds, of unlike vectors
_LEAST_LEAD_SECONDS = 0.5  # a chapter begins this long before its first word, if there is a pause


class Chapter(NamedTuple):
    span: Span
    title: str
    source: str  # what its start was found in


def find_chapters(
    track: Track, transcript: Transcript | None, text: Sequence[TextLine], encoder: TextEncoder | None
) -> list[Chapter]:
    """They follow each other from the start to the end. `encoder` made the transcript's vectors."""
    starts: list[tuple[float, str, str]] = []  # with the title, if it is known, and the source
    done = 0.0
    for slide in [*find_slides(text, track.duration), None]:
        gap = Span(done, slide.span.start if slide else track.duration)
        if gap.length >= SHORTEST_SECONDS or not (slide or starts):
            starts += _topics(gap, transcript) or _scenes(gap, track)
        if slide:
            starts.append((slide.span.start, slide.title, "written"))
            done = slide.span.end
    edges = [0.0, *(round(start, 3) for start, *_ in starts[1:]), track.duration]
    spans = [Span(*ends) for ends in pairwise(edges)]
    phrases = key_phrases(spans, [not title for _, title, _ in starts], transcript, text, encoder)
    return [
        Chapter(span, title or phrase or f"Part {number}", source)
        for number, (span, (_, title, source), phrase) in enumerate(zip(spans, starts, phrases, strict=True), 1)
    ]


def _topics(gap: Span, transcript: Transcript | None) -> list[tuple[float, str, str]]:
    spans = transcript.sentence_spans() if transcript else []
    inside = [at for at, span in enumerate(spans) if gap.start <= span.middle < gap.end]
    if len(inside) < _LEAST_SENTENCES or sum(spans[at].length for at in inside) < _LEAST_SPOKEN * gap.length:
        return []
    assert transcript
    starts = [gap.start, *(max(spans[at].start - _LEAST_LEAD_SECONDS, spans[at - 1].end) for at in inside[1:])]
    firsts = change_points(transcript.vectors[inside], [*starts, gap.end], None, _TOPIC_PENALTY, SHORTEST_SECONDS)
    return [(starts[at], "", "said") for at in firsts]


def _scenes(gap: Span, track: Track) -> list[tuple[float, str, str]]:
    edges = track.edges.clip(gap.start, gap.end)
    inside = (edges[1:] > edges[:-1]).nonzero()[0]
    edges = edges[[*inside, inside[-1] + 1]]
    firsts = change_points(track.vectors[inside], edges, edges[1:] - edges[:-1], _SCENE_PENALTY, SHORTEST_SECONDS)
    return [(float(edges[at]), "", "seen") for at in firsts]
