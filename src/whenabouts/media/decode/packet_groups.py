"""Sorts a stream's packets into groups of pictures, and times them without decoding any."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import av

LONGEST_UNSEEN = 1.05  # seconds between two pictures that are looked at, so that an event of one second is in one
_MOST_BYTES = 48_000_000  # a longer group comes in parts

Packet: TypeAlias = "av.Packet[Any]"


@dataclass
class Group:
    """The packets from a keyframe up to the next one that is worth decoding, in the order in which they are stored."""

    start: float
    end: float
    shift: float  # from a packet's own time to the player's
    packets: list[Packet] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    size: int = 0  # bytes
    goes_on: bool = False  # in the next part

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def is_whole(self) -> bool:
        return self.packets[0].is_keyframe and not self.goes_on

    @property
    def is_shown(self) -> bool:
        """Not if an edit list hides all of it."""
        return any(not packet.is_discard for packet in self.up_to(self.end))

    def up_to(self, until: float) -> list[Packet]:
        """Without those shown before the keyframe, which need the group before it."""
        is_first = self.packets[0].is_keyframe
        needed = [at for at, time in enumerate(self.times) if time <= until or until >= self.end]
        packets = zip(self.packets[: max(needed, default=0) + 1], self.times, strict=False)
        return [packet for packet, time in packets if time >= self.start or not is_first]


def groups_of_pictures(timed: Iterable[tuple[Packet, float, float]], period: float, tick: float) -> Iterator[Group]:
    """`timed` has each packet with its time and shift. Regular keyframes are thinned to about one a second."""
    group: Group | None = None
    last_keyframe, last_interval = -LONGEST_UNSEEN, 0.0
    for packet, time, shift in timed:
        begins = False
        if packet.is_keyframe:
            interval, last_keyframe = time - last_keyframe, time
            is_regular, last_interval = abs(interval - last_interval) < period / 2, interval
            begins = not (group and is_regular and time + interval - group.start <= LONGEST_UNSEEN - period / 2)
        if group and (begins or shift != group.shift or group.size > _MOST_BYTES):
            group.end = group.end if packet.is_discard else max(time, group.start)
            group.goes_on = not packet.is_keyframe
            yield group
            group = None
        group = group or Group(time, time, shift)
        group.packets.append(packet)
        group.times.append(time)
        group.size += packet.size
        if not packet.is_discard:
            group.end = max(group.end, time + ((packet.duration or 0) * tick or period))
    if group:
        yield group
