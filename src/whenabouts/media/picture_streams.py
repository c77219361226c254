"""Finds the other cameras in a file, such as a dashcam's rear one."""

from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from whenabouts.core.addresses import address_of, split_address
from whenabouts.core.errors import VideoError
from whenabouts.core.times import even_times
from whenabouts.core.types import Floats, Span
from whenabouts.media.container import open_video, picture_streams
from whenabouts.media.stills import read_duration, read_stills

_COMPARED, _SIDE = 5, 16  # pictures, and their size in pixels
_SAME_PICTURE = 0.15  # of how much they vary, so that two dark cameras are not taken for one


def camera_tags(address: Path) -> dict[str, str]:
    """`other_cameras` for a file that has any, and the `stream_name` of one of several."""
    file, number = split_address(address)
    with open_video(address) as (container, _):
        streams = picture_streams(address, container)
        titles = [one.metadata.get("title") or one.metadata.get("handler_name", "").strip() for one in streams]
    others = _other_cameras(file, len(titles)) if number == 1 and titles[1:] else []
    if number == 1 and not others:
        return {}
    name = titles[number - 1] if titles.count(titles[number - 1]) == 1 else ""
    return {"other_cameras": " ".join(map(str, others)), "stream_name": name or (f"#{number}" * (number > 1))}


def _other_cameras(file: Path, streams: int) -> list[int]:
    """The numbers of its picture streams after the main one, without those that show the same at another size."""
    shown: dict[int, Floats] = {}
    with suppress(VideoError):  # indexing reports a damaged file
        times = even_times(Span(0, read_duration(file)), _COMPARED)
        for number in range(1, streams + 1):
            stills = read_stills(address_of(file, number), times, 8 * _SIDE)
            shown[number] = np.array([Image.fromarray(one).resize((_SIDE, _SIDE)) for one in stills], np.float32)

    def repeats(number: int, earlier: int) -> bool:
        own, other = shown.get(number), shown.get(earlier)
        return own is not None and other is not None and np.abs(own - other).mean() < _SAME_PICTURE * own.std()

    return [number for number in range(2, streams + 1) if not any(repeats(number, one) for one in range(1, number))]
