"""Compares what comes out of a codec with what went in, since a file can be wrong about its keyframes and times."""

from typing import Any

import av
from av.video.frame import PictureType, VideoFrame

from whenabouts.core.errors import VideoError


class ShortcutError(VideoError):
    """A way of decoding that leaves packets out did not get what it expected. A plainer way must take over."""


def is_whole_picture(frame: VideoFrame) -> bool:
    """Whether it was made from no other frame. Some codecs name no type."""
    return frame.pict_type == PictureType.I or (frame.pict_type == PictureType.NONE and frame.key_frame)


class FrameCheck:
    """Of one run of packets. Each must give its frame, in the order of their times, and a keyframe a whole picture."""

    def __init__(self) -> None:
        self._owed: set[int] = set()
        self._keyframes: set[int | None] = set()
        self._latest: int | None = None

    def sent(self, packet: "av.Packet[Any]", may_be_skipped: bool) -> None:
        if packet.is_discard or packet.pts is None:
            return
        if packet.is_keyframe:
            self._keyframes.add(packet.pts)
        if packet.is_keyframe or not may_be_skipped:
            self._owed.add(packet.pts)

    def received(self, frame: VideoFrame) -> None:
        if frame.pts is None:
            return
        if frame.pts in self._keyframes and not is_whole_picture(frame):
            raise ShortcutError("a keyframe is no whole picture")
        if frame.pts > min(self._owed, default=frame.pts) or (self._latest is not None and frame.pts < self._latest):
            raise ShortcutError("a frame is missing or out of order")
        self._owed.discard(frame.pts)
        self._keyframes.discard(frame.pts)
        self._latest = frame.pts

    def finish(self) -> None:
        if self._owed:
            raise ShortcutError("a packet gave no frame")
