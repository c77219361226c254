"""Reads from a video's header the tags that the index stores. The place of recording is not among them."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

import av

from whenabouts.core.addresses import file_of
from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.photos import is_photo
from whenabouts.media.container import demux, open_header
from whenabouts.media.images import open_image
from whenabouts.media.metadata import documents, embedded
from whenabouts.media.metadata.makes import MAKES, MODELS
from whenabouts.media.metadata.packet_hashes import packets_hash
from whenabouts.media.metadata.stamps import RECORDED
from whenabouts.media.picture_streams import camera_tags

_CLOCKS = ("creation_time", "modification_date", "com.samsung.android.utc_offset")
_SPEEDS = ("com.android.capture.fps", "com.apple.photos.capturemode")
_SIGNS = ("firmware", "compatible_brands", "com.android.version", "handler_name", "encoder")
_NAMES = frozenset((*RECORDED, *MAKES, *MODELS, *_CLOCKS, *_SPEEDS, *_SIGNS))
_TAPE_CODECS, _AVCHD_MARK = ("dvvideo", "mpeg2video"), b"MDPM"
_FIRST_PACKETS = 8  # a raw stream has no times at all
_LONGEST_TAG = 100  # characters


def read_tags(path: Path) -> dict[str, str] | None:
    """None if it is out of reach. `opening` is a hash of its first frames."""
    if is_photo(path):
        return _photo_tags(path)
    try:
        with open_header(path) as (container, stream):
            pairs = (*stream.metadata.items(), *container.metadata.items())
            tags = {name.lower(): value for name, value in pairs if name.lower() in _NAMES}
            is_from_camcorder = stream.codec_context.name in _TAPE_CODECS
            with suppress(av.FFmpegError):
                packets = list(islice(demux(container, stream), _FIRST_PACKETS))
                times = (one.pts * one.time_base for one in packets if one.pts is not None and one.time_base)
                tags |= {"first_timestamp": f"{float(next(times, 0)):.3f}", "opening": packets_hash(packets)}
                is_from_camcorder |= any(_AVCHD_MARK in bytes(one) for one in packets)
            tags |= {"format": container.format.name, "size": f"{stream.width}x{stream.height}"}
            tags["rate"] = f"{float(stream.average_rate or 0):.3f}"
            has_several = len(container.streams.video) > 1
        if has_several:
            tags |= camera_tags(path)
        if is_from_camcorder:
            tags |= embedded.from_stream(file_of(path))
        if "mp4" in tags["format"]:
            tags = embedded.from_boxes(file_of(path)) | tags
        return {name: value[:_LONGEST_TAG] for name, value in tags.items()}
    except OSError:
        return None
    except (av.FFmpegError, VideoError):
        return {}


def _photo_tags(path: Path) -> dict[str, str] | None:
    with suppress(InputError), open_image(path) as photo:
        xmp, exif = photo.info.get("xmp") or b"", photo.info.get("exif") or b""
        return documents.from_xml(xmp if isinstance(xmp, bytes) else xmp.encode()) | documents.from_exif_block(exif)
    return None
