"""Tells the codec to pass over frames that nobody will look at and that no other frame refers to."""

from collections import deque
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import av
from av.video.stream import VideoStream

_REORDERED_FRAMES = 16  # the most that H.264 and HEVC allow
_HEVC_LAYERS_AT = 21  # in the `hvcC` record

IsWanted = Callable[[float, float], bool]  # of a frame that is on screen between these times


def can_skip(stream: VideoStream) -> bool:
    name, header = stream.codec_context.name, stream.codec_context.extradata or b""
    if name == "hevc":
        # With temporal layers, FFmpeg would also drop frames that a higher layer refers to.
        return len(header) > _HEVC_LAYERS_AT and header[0] == 1 and header[_HEVC_LAYERS_AT] >> 3 & 7 == 1
    return name == "h264"


def skip_all_but_references(stream: VideoStream, packet: "av.Packet[Any]") -> None:
    if can_skip(stream):
        stream.codec_context.skip_frame = "NONREF"


def for_a_rough_look(stream: VideoStream, packets: "list[av.Packet[Any]]") -> "list[av.Packet[Any]]":
    """H.264 does without any B-frame, where HEVC would stop. A packet that the codec skips would idle a thread."""
    if stream.codec_context.name != "h264":
        return packets
    latest = accumulate((packet.pts or 0 for packet in packets), max)
    return [packet for packet, time in zip(packets, latest, strict=True) if packet.pts in (None, time)]


class Skipper:
    """A packet's own duration cannot be trusted, but a B-frame is stored after a frame that is shown later."""

    def __init__(self, origin: float, is_wanted: IsWanted) -> None:
        self._origin, self._is_wanted = origin, is_wanted
        self._recent: deque[float] = deque(maxlen=_REORDERED_FRAMES)

    def prepare_for(self, stream: VideoStream, packet: "av.Packet[Any] | None") -> None:
        wanted = True
        if packet is not None and packet.pts is not None and packet.time_base and not packet.is_discard:
            start = float(packet.pts * packet.time_base) - self._origin
            later = [time for time in self._recent if time > start]
            wanted = not later or self._is_wanted(start, min(later))
            self._recent.append(start)
        stream.codec_context.skip_frame = "DEFAULT" if wanted else "NONREF"
