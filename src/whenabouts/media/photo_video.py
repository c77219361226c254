"""Gives a photo as a video in memory, so that stills, previews and exports need not know the difference."""

import io
import re
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.photos import PHOTO_SECONDS
from whenabouts.core.types import Pixels
from whenabouts.media.images import as_frame, read_upright

_LONGEST_SIDE, _RATE = 1920, 25
_MOST_BYTES = 200_000_000
_MP4_START = re.compile(rb"\x00\x00\x00[\x10-\x40]ftyp[ -~]{4}")


def as_video(path: Path) -> io.BytesIO:
    still = still_of(path, _LONGEST_SIDE)
    return io.BytesIO(_filmed(still) if still else _motion_in(_content(path)) or b"")


def still_of(path: Path, longest_side: int | None) -> Image.Image | None:
    """None for a motion photo, which is read as any video is."""
    if picture := _upright(path, side := longest_side or _LONGEST_SIDE):
        picture.thumbnail((side, side))
    return picture


def frame_of(path: Path, side: int, crop_from: int | None) -> Pixels | None:
    """As `still_of`, for an encoder."""
    picture = _upright(path, crop_from or side)
    return as_frame(np.asarray(picture), side, crop_from) if picture else None


def _upright(path: Path, least_side: int) -> Image.Image | None:
    try:
        return None if _motion_in(content := _content(path)) else read_upright(path, least_side, content)
    except InputError as error:
        raise VideoError(str(error)) from error


def _content(path: Path) -> bytes:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise VideoError(f"{path}: a photo may have at most {_MOST_BYTES // 1_000_000} MB")
        return path.read_bytes()
    except OSError as error:
        raise VideoError(f"{path}: unreadable: {error.strerror}") from error


def _motion_in(content: bytes) -> bytes | None:
    """Each maker marks the video of a motion photo in its own way, and all append it as a whole MP4."""
    at = content.find(b"ftyp", 8)
    while at > 0 and not _MP4_START.match(content, at - 4):
        at = content.find(b"ftyp", at + 1)
    return content[at - 4 :] if at > 0 and content.find(b"moov", at) > 0 else None


def _filmed(picture: Image.Image) -> bytes:
    """In a codec that stores a repeated frame in a few bytes."""
    with av.open(video := io.BytesIO(), "w", "mov") as container:
        stream = container.add_stream("qtrle", _RATE)
        stream.width, stream.height, stream.pix_fmt = *picture.size, "rgb24"
        stream.codec_context.gop_size, stream.codec_context.time_base = 1000, Fraction(1, _RATE)
        frame = av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24")
        for frame.pts in range(round(PHOTO_SECONDS * _RATE)):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return video.getvalue()
