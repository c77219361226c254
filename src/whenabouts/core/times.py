"""Times: as people read them, and spread over a span."""

from datetime import date, datetime

import numpy as np

from whenabouts.core.types import Span

INSTANT = 0.002  # seconds; times are rounded to less


def format_time(seconds: float) -> str:
    """`0:15.2`, or `1:02:03.0` from one hour on."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    head = f"{hours}:{minutes:02}" if hours else f"{minutes}"
    return f"{head}:{tenths / 10:04.1f}"


def format_recorded(time: datetime | date) -> str:
    """As a clock showed it where it was recorded. The zone is named only if it is not the computer's."""
    if not isinstance(time, datetime):
        return time.isoformat()
    is_local = time.utcoffset() == time.astimezone().utcoffset()
    return f"{time:%Y-%m-%d %H:%M:%S}" + ("" if is_local else f" UTC{time.isoformat(timespec='seconds')[19:]}")


def format_time_left(seconds: float) -> str:
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours and not minutes:
        return "under a minute left"
    return f"about {hours} h {minutes} min left" if hours else f"about {minutes} min left"


def even_times(span: Span, count: int) -> list[float]:
    """The middles of equal parts."""
    return list(dict.fromkeys((span.start + span.length * (np.arange(count) + 0.5) / count).tolist()))


def format_length(seconds: float) -> str:
    """`12 s`, `3 min 20 s` or `14 h 5 min`."""
    minutes, rest = divmod(round(seconds), 60)
    if seconds >= 3570:
        hours, minutes = divmod(round(seconds / 60), 60)
        return f"{hours:,} h" + f" {minutes} min" * bool(minutes)
    return f"{minutes} min" + f" {rest} s" * bool(rest) if minutes else f"{rest or round(seconds, 1):g} s"


def format_day(time: date) -> str:
    """With "on" before it, or nothing for today."""
    day = time.date() if isinstance(time, datetime) else time
    return "" if day == date.today() else f" on {day.isoformat()}"
