"""Times: as people read them, and spread over a span."""

import numpy as np

from whenabouts.core.types import Span


def format_time(seconds: float) -> str:
    """`0:15.2`, or `1:02:03.0` from one hour on."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    head = f"{hours}:{minutes:02}" if hours else f"{minutes}"
    return f"{head}:{tenths / 10:04.1f}"


def format_time_left(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours and not minutes:
        return "under a minute left"
    return f"about {hours} h {minutes} min left" if hours else f"about {minutes} min left"


def even_times(span: Span, count: int) -> list[float]:
    """The middles of equal parts."""
    return list(dict.fromkeys((span.start + span.length * (np.arange(count) + 0.5) / count).tolist()))
