"""Turns decoded frames into upright RGB pictures."""

from collections import defaultdict
from fractions import Fraction

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from av.video.stream import VideoStream

from whenabouts.core.types import Pixels

_HDR_CURVES = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
_UNTAGGED, _HD_ROWS = 2, 720


class FrameConverter:
    """Keeps its scalers between frames, since making one costs more than using it."""

    def __init__(self, stream: VideoStream | None) -> None:
        self._pixel_aspect = (stream and stream.sample_aspect_ratio) or Fraction(1)
        self._scalers = defaultdict[tuple[int, int], VideoReformatter](VideoReformatter)  # by the size made
        self._tone_mappers = defaultdict[tuple[int, int], VideoReformatter](VideoReformatter)
        self._encoding_scaler = VideoReformatter()

    def display_size(self, frame: VideoFrame) -> tuple[int, int]:
        """Width and height as a player shows them."""
        size = round(frame.width * self._pixel_aspect), frame.height
        return size[::-1] if _quarter_turns(frame) % 2 else size

    def to_rgb(self, frame: VideoFrame, width: int, height: int) -> Pixels:
        turns = _quarter_turns(frame)
        if turns % 2:
            width, height = height, width
        if frame.color_trc in _HDR_CURVES:
            # Shrink first: tone mapping is slow.
            small = self._scalers[width, height].reformat(frame, width, height, "yuv444p10le", threads=1)
            rgb = self._tone_mappers[width, height].reformat(
                small,
                format="rgb24",
                dst_color_trc=ColorTrc.BT709,
                dst_color_primaries=ColorPrimaries.BT709,
                threads=1,
            )
        else:
            rgb = self._scalers[width, height].reformat(frame, width, height, "rgb24", threads=1)
        return np.ascontiguousarray(np.rot90(rgb.to_ndarray(), turns), dtype=np.uint8)

    def within(self, frame: VideoFrame, most_pixels: int) -> Pixels:
        width, height = self.display_size(frame)
        scale = min(1.0, (most_pixels / (width * height)) ** 0.5)
        return self.to_rgb(frame, max(1, round(width * scale)), max(1, round(height * scale)))

    def square(self, frame: VideoFrame, side: int, crop_from: int | None) -> Pixels:
        """The whole picture squashed, or the middle of it with its short side scaled to `crop_from`."""
        if crop_from is None:
            return self.to_rgb(frame, side, side)
        width, height = self.display_size(frame)
        scale = crop_from / min(width, height)
        width, height = max(side, round(width * scale)), max(side, round(height * scale))
        top, left = (height - side) // 2, (width - side) // 2
        return np.ascontiguousarray(self.to_rgb(frame, width, height)[top : top + side, left : left + side])

    def fit(self, frame: VideoFrame, width: int, height: int) -> VideoFrame:
        """For an encoder: upright, in BT.709, and with black bars if its shape is another."""
        own = self.display_size(frame)
        scale = min(width / own[0], height / own[1])
        inner = [min(max(1, round(side * scale)), limit) for side, limit in zip(own, (width, height), strict=True)]
        if _quarter_turns(frame) or frame.color_trc in _HDR_CURVES or max(width - inner[0], height - inner[1]) > 2:
            canvas, left, top = (
                np.zeros((height, width, 3), np.uint8),
                (width - inner[0]) // 2,
                (height - inner[1]) // 2,
            )
            canvas[top : top + inner[1], left : left + inner[0]] = self.to_rgb(frame, *inner)
            frame = VideoFrame.from_ndarray(canvas, "rgb24")
        # Players take untagged HD as BT.709, and FFmpeg would take it as BT.601.
        assumed = Colorspace.ITU709 if frame.colorspace == _UNTAGGED and frame.height >= _HD_ROWS else None
        colour = {"src_colorspace": assumed, "dst_colorspace": Colorspace.ITU709, "dst_color_range": ColorRange.MPEG}
        return self._encoding_scaler.reformat(frame, width, height, "yuv420p", interpolation="BICUBIC", **colour)


def _quarter_turns(frame: VideoFrame) -> int:
    return round(frame.rotation / 90) % 4
