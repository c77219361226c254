"""Weighs the stamps of a recording together, into the one time at which it began."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from itertools import product

from whenabouts.media.metadata.stamps import Stamp
from whenabouts.media.metadata.time_fields import DAY, ZONE_OFFSETS

_SAME_TIME = timedelta(seconds=90)  # a recorder may name a file some time before it writes to it
_ZONE_STEP = timedelta(minutes=15)
_SAME_DAY = timedelta(hours=36)  # from its noon, in any zone


def weigh(stamps: Sequence[Stamp]) -> tuple[Stamp, Stamp | None]:
    """The first stamp, with what those that agree with it add; and the first from another source that does not."""
    best, conflict = stamps[0], None
    for other in stamps[1:]:
        if merged := _merged(best, other):
            best = merged
        elif other.source != best.source:
            conflict = conflict or other
    return best, conflict


def start_of(stamp: Stamp) -> datetime:
    """In the zone of the place if that is known, and otherwise in the computer's."""
    clock = stamp.clock + stamp.shifts[0]
    if stamp.ahead is None:
        return clock.astimezone()
    start = clock.replace(tzinfo=timezone(stamp.ahead))
    return start if stamp.is_wall_clock else start.astimezone()


def days_apart(day: Stamp, other: Stamp) -> timedelta:
    """Nothing if the other may lie in that day."""
    return max(abs(day.clock + DAY / 2 - other.clock) - _SAME_DAY, timedelta(0))


def _merged(best: Stamp, other: Stamp) -> Stamp | None:
    """None if they cannot be the same time."""
    if DAY in (best.precision, other.precision):
        return None if days_apart(*sorted((best, other), key=lambda one: -one.precision)) else best
    fits = []
    for theirs, ours in product(other.shifts, best.shifts):
        difference = best.clock + ours - other.clock - theirs
        ahead = round(difference / _ZONE_STEP) * _ZONE_STEP  # how far the best one's clock is ahead of the other's
        if abs(difference - ahead) <= _SAME_TIME and _may_differ_by(best, other, ahead):
            # An hour's file that is stamped with its end also fits the next zone, so a usual zone is preferred.
            is_unusual = abs(ahead) not in (timedelta(0), abs(best.clock.astimezone().utcoffset() or timedelta(0)))
            error = max(abs(difference - ahead), 2 * best.precision, 2 * other.precision)
            fits.append(((is_unusual, error), ours, theirs, ahead))
    if not fits:
        return None
    _, ours, theirs, ahead = min(fits, key=lambda fit: fit[0])
    is_finer = (other.precision, len(other.shifts)) < (best.precision, len(best.shifts))
    start = other.clock + theirs + ahead if is_finer else best.clock + ours
    merged = replace(best, clock=start, shifts=(timedelta(0),), precision=min(best.precision, other.precision))
    return _with_zone(merged, other, ahead)


def _may_differ_by(best: Stamp, other: Stamp, ahead: timedelta) -> bool:
    if other.zone == "utc":  # or else the camera wrote its own clock there
        return not ahead or ahead - (best.ahead or timedelta(0)) in ZONE_OFFSETS or ahead in ZONE_OFFSETS
    if best.ahead is None:
        return not ahead if other.ahead is None else other.ahead + ahead in ZONE_OFFSETS
    return best.ahead - ahead in ZONE_OFFSETS if other.ahead is None else best.ahead - other.ahead == ahead


def _with_zone(best: Stamp, other: Stamp, ahead: timedelta) -> Stamp:
    """A clock on the wall and one in UTC give the zone between them."""
    if best.ahead is None and other.ahead is not None and (ahead or other.zone != "utc"):
        is_stated = other.is_wall_clock and not ahead
        return replace(best, ahead=other.ahead + ahead, zone=other.zone if is_stated else "guessed")
    if not best.is_wall_clock and other.is_wall_clock:
        return replace(best, clock=best.clock - ahead, ahead=-ahead, zone="stated" if other.ahead else "guessed")
    return best
