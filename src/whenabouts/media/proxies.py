"""Finds the small copy that a camera records beside a video."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from whenabouts.core.errors import VideoError
from whenabouts.core.files import lies_in
from whenabouts.media.container import open_video
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.spaced_decoding import SpacedDecoder
from whenabouts.media.decode.sparse_decoding import has_usable_keyframes
from whenabouts.media.decode.thumbnails import CELLS
from whenabouts.media.discovery.proxy_names import proxy_names
from whenabouts.media.stills import read_duration, read_stills

_SAME_LENGTH = 0.25  # seconds
_SAME_SHAPE = 0.03
_SAME_PICTURE = 8.0  # levels of 255, on average
_SHORTEST_SIDE, _COMPARED, _COMPARED_PIXELS = 224, 3, 160 * 90


def matching_proxy(video: Path) -> Path | None:
    """One that has the video's name, length and pictures. A copy that was trimmed, turned or graded has none."""
    for proxy in proxies_beside(video):
        with suppress(OSError, VideoError):
            if _matches(proxy, video):
                return proxy
    return None


def proxies_beside(video: Path) -> list[Path]:
    """By their names alone. A link out of the video's folder is never one: a server may not read there."""
    named = map(video.with_name, proxy_names(video.stem))
    return [one for one in named if one != video and os.path.isfile(one) and lies_in(one, [video.parent])]  # noqa: PTH113


def _matches(proxy: Path, video: Path) -> bool:
    duration = read_duration(proxy)
    with open_video(video) as (container, stream):
        if not has_usable_keyframes(container, stream) or proxy.stat().st_size >= video.stat().st_size:
            return False
        decoder, converter = SpacedDecoder(video, container, stream, duration / _COMPARED), FrameConverter(stream)
        if abs((decoder.stated_duration or 0) - duration) > _SAME_LENGTH:
            return False
        own = {timed.time: converter.within(timed.frame, _COMPARED_PIXELS) for timed in decoder}
    pairs = zip(own.values(), read_stills(proxy, [time + 0.001 for time in own]), strict=True)
    return bool(own) and all(_is_same_picture(ours, theirs) for ours, theirs in pairs)


def _is_same_picture(ours: np.ndarray, theirs: np.ndarray) -> bool:
    (height, width), (rows, columns) = ours.shape[:2], theirs.shape[:2]
    if min(rows, columns) < _SHORTEST_SIDE or abs(width * rows / (height * columns) - 1) > _SAME_SHAPE:
        return False
    a, b = (Image.fromarray(one).resize((CELLS, CELLS), Image.Resampling.BOX) for one in (ours, theirs))
    return bool(np.mean(np.asarray(ImageChops.difference(a, b))) < _SAME_PICTURE)
