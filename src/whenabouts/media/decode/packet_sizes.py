"""What a group's packets tell without being decoded. A picture that the codec could not predict takes more bytes."""

from dataclasses import dataclass

import numpy as np
from av.video.stream import VideoStream
from numpy.lib.stride_tricks import sliding_window_view

from whenabouts.core.types import Floats
from whenabouts.media.decode.packet_groups import Group, Packet

_PADDING = b"\x00\x03\x80\xff"  # what encoders fill a constant bit rate with
_RECENT = 5  # packets of the same kind
_CLEAR_SPIKE, _CLEAR_RATIO = 0.05, 3.0  # of a keyframe's size, and times the other packets' excess
_KEYFRAME, _FORWARD, _REORDERED = range(3)
_LENGTH_SIZE_AT = {"h264": 4, "hevc": 21}  # in the `avcC` and `hvcC` records


@dataclass(frozen=True)
class Sizes:
    """Of a group's packets, as shares of its keyframe's size."""

    times: Floats
    excess: Floats  # over what is usual for the packet's kind
    usual: float  # of a P-frame
    recurring: Floats  # the excess at the same place in the group before, which is the encoder's habit

    @property
    def spike(self) -> float:
        return float(self.excess.max())

    def clear_spike_after(self, time: float) -> float | None:
        """When the packet is shown that stands out, if one does."""
        excess = np.where(self.times > time, self.excess - self.recurring, 0)
        is_clear = excess.max() > max(_CLEAR_SPIKE, _CLEAR_RATIO * np.quantile(self.excess, 0.9))
        return float(self.times[excess.argmax()]) if is_clear else None


class SizeReader:
    """Takes the groups in their order, since each is compared with the one before it."""

    def __init__(self) -> None:
        self._sizes, self._kinds, self._excess = np.zeros(0), np.zeros(0, int), np.zeros(0)

    def read(self, group: Group) -> Sizes:
        times, own = np.array(group.times), np.array([_without_padding(packet) for packet in group.packets], float)
        is_keyframe = [packet.is_keyframe for packet in group.packets]
        own_kinds = np.select([is_keyframe, times >= np.maximum.accumulate(times)], [_KEYFRAME, _FORWARD], _REORDERED)
        sizes, kinds = np.concatenate([self._sizes, own]), np.concatenate([self._kinds, own_kinds])
        self._sizes, self._kinds = own, own_kinds

        excess = np.zeros(len(sizes))
        for kind in np.unique(kinds):
            alike = sizes[kinds == kind]
            recent = np.median(sliding_window_view(np.pad(alike, (_RECENT, 0), "median")[:-1], _RECENT), axis=1)
            # Sizes also recover after a keyframe, and drift with the rate control. Neither passes both medians.
            over = alike - np.maximum(recent, np.median(alike))
            excess[kinds == kind] = np.abs(np.diff(alike, prepend=alike[0])) if kind == _KEYFRAME else over.clip(0)
        excess, keyframe = excess[-len(own) :], max(own[0], 1)
        excess[:2] = 0  # the keyframe, and the frame that corrects it
        forward = own[own_kinds == _FORWARD]
        recurring, self._excess = self._excess if len(self._excess) == len(own) else 0 * excess, excess / keyframe
        return Sizes(times, self._excess, float(np.median(forward) / keyframe) if len(forward) else 1.0, recurring)


def looks_damaged(group: Group, stream: VideoStream) -> bool:
    """In MP4 and Matroska, a packet of H.264 or HEVC is a chain of units that each begin with their length."""
    header, at = stream.codec_context.extradata or b"", _LENGTH_SIZE_AT.get(stream.codec_context.name)
    width = (header[at] & 3) + 1 if at and len(header) > at and header[0] == 1 else 0
    return any(packet.is_corrupt or (width and not _lengths_add_up(packet, width)) for packet in group.packets)


def _lengths_add_up(packet: Packet, width: int) -> bool:
    content, at = memoryview(packet), 0
    while at < len(content) and (length := int.from_bytes(content[at : at + width])):
        at += width + length
    return at == len(content)


def _without_padding(packet: Packet) -> int:
    is_padded = not bytes(memoryview(packet)[-4:]).rstrip(_PADDING)
    return len(bytes(packet).rstrip(_PADDING)) if is_padded else packet.size
