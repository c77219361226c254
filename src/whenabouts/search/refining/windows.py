"""Narrows a long video to windows around a cheap grounder's best moments."""

from collections.abc import Sequence

from whenabouts.core.types import Moment, Span


def candidate_windows(moments: Sequence[Moment], duration: float, seconds: float, count: int) -> list[Span]:
    """Passing over the moments that an earlier window shows."""
    windows: list[Span] = []
    for moment in moments:
        if len(windows) < count and not any(mostly_in(moment.span, one) for one in windows):
            windows.append(window_around(moment.span, duration, seconds))
    return windows


def mostly_in(span: Span, window: Span) -> bool:
    """Whether the window shows half of the span, or is half filled by it."""
    if not span.length:
        return window.start <= span.start <= window.end
    return span.overlap(window) >= min(span.length, window.length) / 2


def window_around(span: Span, duration: float, seconds: float) -> Span:
    length = min(max(seconds, 2 * span.length), duration)
    start = min(max(span.middle - length / 2, 0), duration - length)
    return Span(start, start + length)
