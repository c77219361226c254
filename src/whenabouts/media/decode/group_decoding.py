"""Decodes runs of packets that each begin at a keyframe: on the video hardware if there is any, else in software."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel, hwdevices_available
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from whenabouts.core.errors import VideoError
from whenabouts.media.container import open_video
from whenabouts.media.decode.frame_check import FrameCheck, ShortcutError
from whenabouts.media.decode.packet_groups import Packet

log = logging.getLogger(__name__)

_DEVICES = ("videotoolbox", "d3d11va", "cuda", "vaapi")
_MOST_THREADS = 6  # each holds frames of its own
_LIGHT_PIXELS = 1920 * 1088

Prepare = Callable[[VideoStream, Packet], None]


def hardware_for(stream: VideoStream) -> HWAccel | None:
    """The first device that this FFmpeg was built for, that is there, and that knows the codec."""
    for name in filter(hwdevices_available().__contains__, _DEVICES):
        with suppress(av.FFmpegError, NotImplementedError):
            # PyAV's own fallback would decode a refused stream in silence, on the hardware's one thread.
            (device := HWAccel(name, allow_software_fallback=False)).create(stream.codec_context.codec)
            return device
    return None


class GroupDecoder:
    def __init__(self, path: Path, stream: VideoStream, hardware: HWAccel | None) -> None:
        """PyAV sets up hardware only when it opens a file, so for that the file is opened once more."""
        self._opened, self._software = ExitStack(), stream
        is_light = stream.width * stream.height <= _LIGHT_PIXELS  # spare threads then cover for skipped packets
        stream.codec_context.thread_count = _MOST_THREADS if is_light else min((os.cpu_count() or 1) + 1, _MOST_THREADS)
        self._hardware: VideoStream | None = None
        self._check: FrameCheck | None = None  # of a run that goes on
        with suppress(VideoError, RuntimeError):  # the second if the device takes none of the file's streams
            self._hardware = self._opened.enter_context(open_video(path, hardware))[1] if hardware else None
        if self._hardware:
            self._hardware.codec_context.thread_count = 1

    @property
    def is_on_hardware(self) -> bool:
        return self._hardware is not None

    def close(self) -> None:
        self._hardware = None
        self._opened.close()

    def frames(
        self,
        packets: Sequence[Packet],
        prepare: Prepare | None = None,
        on_damage: Callable[[], None] = lambda: None,
        goes_on: bool = False,
        is_checked: bool = True,
    ) -> Iterator[VideoFrame]:
        """`prepare` may tell the codec to skip a packet. With `goes_on`, the next call continues the run.

        If it `is_checked`, frames that are not those of the packets raise `ShortcutError`.
        """
        given = set()
        if self._hardware:
            try:
                for frame in self._run(self._hardware, packets, prepare, None, goes_on, is_checked):
                    given.add(frame.pts)
                    yield frame
                return
            except (av.FFmpegError, ShortcutError) as error:
                log.debug("decoding in software from here on: %s", error)
                self.close()
        frames = self._run(self._software, packets, prepare, on_damage, goes_on, is_checked)
        yield from (frame for frame in frames if frame.pts not in given)

    def _run(
        self,
        stream: VideoStream,
        packets: Sequence[Packet],
        prepare: Prepare | None,
        on_damage: Callable[[], None] | None,
        goes_on: bool,
        is_checked: bool,
    ) -> Iterator[VideoFrame]:
        if is_checked and not (self._check or packets[0].is_keyframe):
            raise ShortcutError("a run of packets begins with no keyframe")
        check, self._check = self._check or FrameCheck(), None

        def send(stream: VideoStream, packet: Packet) -> None:
            if prepare:
                prepare(stream, packet)
            check.sent(packet, may_be_skipped=stream.codec_context.skip_frame != "DEFAULT")

        for frame in _decode(stream, packets, send, on_damage, goes_on):
            if is_checked:
                check.received(frame)
            yield frame
        if goes_on:
            self._check = check if is_checked else FrameCheck()
        elif is_checked:
            check.finish()


def _decode(
    stream: VideoStream,
    packets: Sequence[Packet],
    prepare: Prepare,
    on_damage: Callable[[], None] | None,
    goes_on: bool,
) -> Iterator[VideoFrame]:
    codec = stream.codec_context
    codec.skip_frame = "DEFAULT"
    if codec.is_open and packets[0].is_keyframe:
        codec.flush_buffers()
    for packet in packets if goes_on else [*packets, None]:
        if packet is not None:
            prepare(stream, packet)
        try:
            frames = codec.decode(packet)
        except av.FFmpegError:
            if not on_damage:
                raise
            on_damage()
            continue
        if on_damage and any(frame.is_corrupt for frame in frames):
            on_damage()
        yield from frames
