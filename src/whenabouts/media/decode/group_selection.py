"""Decides how much of a group of pictures is decoded, from its keyframe, the next one, and its packets' sizes."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from whenabouts.media.decode.change_detection import MINOR_MOTION_SHARE, VISIBLE_CHANGE, widen
from whenabouts.media.decode.packet_groups import LONGEST_UNSEEN, Group
from whenabouts.media.decode.packet_sizes import Sizes
from whenabouts.media.decode.thumbnails import CELLS, Cells, difference

LEFT_TO_NEXT_KEYFRAME = 0.9  # seconds
_FEW_PACKETS = 15  # these are quickly decoded, and too few for their sizes to be judged
_BUSY_MEMORY, _BUSY_COUNT = 0.75, 2.0  # a cell is busy once it has changed at three keyframes in a row

# As shares of the keyframe's size. What covers a fiftieth of the picture takes more than the largest quiet spike.
_LARGEST_QUIET_SPIKE = 0.012
_LARGEST_QUIET_FRAME = 0.03  # larger P-frames are of noise, or of a rate control that makes all frames alike
_FLASH = 0.1  # a spike worth a look though the keyframes are close, and the event therefore under a second
_MARGIN, _REMEMBERED = 1.3, 8  # over the spikes of so many groups that were looked at and showed nothing
_AROUND_SPIKE = 0.1  # seconds
_LEAST_CUT, _CUT_RATIO = 20.0, 1.5  # levels of 255 between keyframes, and times what those before them differed by
_CLOSE_ENOUGH = 0.2  # seconds, for the time of a cut
# A larger group is slow, and mostly a camera's own, where a quick pan looks like a cut.
_MOST_BYTES_FOR_A_CUT = 3_000_000

Look = Callable[[float], Iterable[tuple[float, Cells]]]  # a rough look at the group up to a time: pictures, with times


class Plan(NamedTuple):
    until: float  # the group is decoded up to here. If that is its start, its keyframe is enough.
    onset: float  # when the picture probably became that of the next keyframe


class GroupSelector:
    """Takes the groups in their order, and learns what is usual for the camera."""

    def __init__(self) -> None:
        self._motion = np.zeros((CELLS, CELLS))
        self._changes: deque[float] = deque([0], maxlen=3)
        self._false_alarms: deque[float] = deque(maxlen=_REMEMBERED)
        self._last_length = 0.0

    def plan(self, group: Group, sizes: Sizes, first: Cells, following: Cells | None, look: Look) -> Plan:
        """`following` is None at the video's end."""
        if following is None:
            is_worth_a_look = group.length > LONGEST_UNSEEN or sizes.spike > _FLASH
            is_news = is_worth_a_look and self._finds_news(group, sizes, first, look)
            return Plan(group.end if is_news else group.start, group.end)

        change = difference(first, following)
        is_cut = change.mean() > max(_LEAST_CUT, _CUT_RATIO * np.median(self._changes))
        is_early = group.length < self._last_length - _AROUND_SPIKE  # encoders put an extra keyframe on a cut
        until = self._until(group, sizes, first, self._shows_news(first, following), is_cut and not is_early, look)
        self._motion = self._motion * _BUSY_MEMORY + (change > VISIBLE_CHANGE / 2)
        self._changes.append(change.mean())
        self._last_length = group.length

        if until >= group.end or (is_cut and is_early) or self._is_quiet(sizes):
            return Plan(until, group.end)
        if spike := sizes.clear_spike_after(until + _AROUND_SPIKE):
            return Plan(until, spike)
        if is_cut and until == group.start and group.size <= _MOST_BYTES_FOR_A_CUT:
            return Plan(until, _time_of_cut(group, first, following, look))
        return Plan(until, group.end - min(group.end - until, LONGEST_UNSEEN) / 2)

    def _until(self, group: Group, sizes: Sizes, first: Cells, differs: bool, has_cut: bool, look: Look) -> float:
        if group.length <= LONGEST_UNSEEN:
            is_worth_a_look = not differs and sizes.spike > max(_FLASH, self._usual_spike)
        elif has_cut or len(group.packets) < _FEW_PACKETS:
            return group.end
        elif differs:
            return group.end - LEFT_TO_NEXT_KEYFRAME
        else:
            is_worth_a_look = not self._is_quiet(sizes)
        return group.end if is_worth_a_look and self._finds_news(group, sizes, first, look) else group.start

    def _is_quiet(self, sizes: Sizes) -> bool:
        """Whether the sizes alone rule out an event."""
        return sizes.usual < _LARGEST_QUIET_FRAME and sizes.spike <= min(self._usual_spike, _LARGEST_QUIET_SPIKE)

    @property
    def _usual_spike(self) -> float:
        return _MARGIN * float(np.quantile(self._false_alarms, 0.75)) if self._false_alarms else 0.0

    def _shows_news(self, before: Cells, after: Cells) -> bool:
        """A small change where things keep changing (leaves, a burnt-in clock) needs no closer time."""
        changed = difference(before, after) > VISIBLE_CHANGE
        return bool(changed.mean() > MINOR_MOTION_SHARE or (changed & ~widen(self._motion > _BUSY_COUNT)).any())

    def _finds_news(self, group: Group, sizes: Sizes, first: Cells, look: Look) -> bool:
        until = max(group.end - LEFT_TO_NEXT_KEYFRAME, (sizes.clear_spike_after(group.start) or 0) + _AROUND_SPIKE)
        times = [group.start]
        for time, cells in look(until):
            if self._shows_news(first, cells):
                return True
            times.append(time)
        if np.diff([*times, group.end]).max() > LONGEST_UNSEEN:
            return True
        self._false_alarms.append(sizes.spike)
        return False


def _time_of_cut(group: Group, first: Cells, following: Cells, look: Look) -> float:
    before = group.start
    for time, cells in look(group.end - _CLOSE_ENOUGH):
        if difference(cells, following).mean() < difference(cells, first).mean():
            return (before + time) / 2
        before = time
    return (before + group.end) / 2
