"""Opens a local file and picks its picture stream, or says why it is no video."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import av
from av.audio.stream import AudioStream
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from whenabouts.core.addresses import file_of, split_address
from whenabouts.core.errors import VideoError
from whenabouts.core.photos import PHOTO_SECONDS, is_photo
from whenabouts.core.wording import count
from whenabouts.media.photo_video import as_video

MAX_SIDE = 16_384  # pixels: 16K, past any camera

_NO_LANGUAGE = {"und", "unk", "zxx", "mul"}
_HEADER_ONLY = {"probesize": "32", "skip_frame": "all"}  # no frame is decoded, so that a folder of videos is quick
_NO_FOOTAGE = Disposition.timed_thumbnails | Disposition.still_image | Disposition.dependent
_FEWEST_FRAMES = 4
_PHOTO_PIXELS = 1_000_000
_PLAYLIST_FORMATS = {"concat", "dash", "hls"}
_TEXT_FORMATS = {"adf", "bin", "idf", "tty", "xbin"}  # FFmpeg would draw these as ANSI art


@contextmanager
def open_video(path: Path, hardware: HWAccel | None = None) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        if not file_of(path).stat().st_size:
            raise VideoError(f"{path}: the file is empty")
        with _open(path, {}, hardware) as container:
            stream = _picture_stream(path, container)
            _check_size(path, stream)
            stream.thread_type = "AUTO"
            yield container, stream
    except OSError as error:
        raise VideoError(f"{path}: unreadable: {error.strerror}") from error
    except av.FFmpegError as error:
        raise VideoError(
            f"{path}: unreadable: not a video, or a recording that was cut off before its index was written"
        ) from error


def stated_duration(path: Path) -> float | None:
    if is_photo(path):
        return PHOTO_SECONDS
    with suppress(OSError, av.FFmpegError), _open(path, _HEADER_ONLY) as container:
        return container.duration / av.time_base if container.duration else None
    return None


def stated_pixels(path: Path) -> int | None:
    """Of one frame, as it is decoded."""
    if is_photo(path):
        return _PHOTO_PIXELS
    with suppress(OSError, av.FFmpegError), _open(path, _HEADER_ONLY) as container:
        codecs = filter(None, (stream.codec_context for stream in container.streams.video))
        return max((codec.width * codec.height for codec in codecs), default=0) or None
    return None


@contextmanager
def open_header(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """Quicker than `open_video`, but nothing can be decoded, and the system's errors are passed on."""
    with _open(path, _HEADER_ONLY) as container:
        yield container, _picture_stream(path, container)


def _open(path: Path, options: dict[str, str], hardware: HWAccel | None = None) -> InputContainer:
    if is_photo(path):
        return av.open(as_video(path), "r", "mov", options=options, metadata_errors="replace")
    # Neither a colon in the name nor a playlist inside the file may open a connection.
    url, only_files = f"file:{file_of(path).absolute()}", {"protocol_whitelist": "file"}
    return av.open(url, "r", options=options, container_options=only_files, metadata_errors="replace", hwaccel=hardware)


def demux(container: InputContainer, *streams: Stream) -> Iterator["av.Packet[Any]"]:
    """Of these streams, or of all."""
    with suppress(IndexError):  # PyAV may raise it after the last packet, if a stream appeared midway
        yield from container.demux(*streams)


def sound_streams(container: InputContainer) -> list[AudioStream]:
    """Those that can be decoded, with the main one first."""
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    best = container.streams.best("audio")
    return sorted(streams, key=lambda stream: stream is not best)


def stream_language(stream: AudioStream) -> str:
    return "" if (language := (stream.language or "").lower()) in _NO_LANGUAGE else language


def sound_languages(container: InputContainer) -> tuple[str, ...]:
    """Those that the file states, with the main one first."""
    return tuple(filter(None, dict.fromkeys(map(stream_language, sound_streams(container)))))


def _check_size(path: Path, stream: VideoStream) -> None:
    width, height = stream.codec_context.width, stream.codec_context.height
    shown = round(width * (stream.sample_aspect_ratio or 1))
    if max(width, shown, height) > MAX_SIDE:
        size = f"{max(width, shown):,} by {height:,}"
        raise VideoError(f"{path}: {size} pixels is past the limit of {MAX_SIDE:,} a side; use a smaller copy")


def _picture_stream(path: Path, container: InputContainer) -> VideoStream:
    streams, (file, number) = picture_streams(path, container), split_address(path)
    if number > len(streams):
        raise VideoError(f"{path}: {file.name} has only {count(len(streams), 'picture stream')}")
    return streams[number - 1]


def picture_streams(path: Path, container: InputContainer) -> list[VideoStream]:
    """With the main one first, and without covers, thumbnails and depth maps."""
    name = container.format.name
    if name in _TEXT_FORMATS:
        raise VideoError(f"{path}: this is text, not a video")
    if name in _PLAYLIST_FORMATS:
        raise VideoError(f"{path}: this is a playlist; give the videos themselves")
    if name == "image2" or name.endswith("_pipe"):
        raise VideoError(f"{path}: this is a still picture, and a photo must be named .jpg, .png, .webp or .heic")
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams:
        raise VideoError(f"{path}: " + ("sound only, with no picture" if container.streams.audio else "no picture"))
    streams = [stream for stream in streams if stream.codec_context is not None]
    if not streams:
        raise VideoError(f"{path}: its video codec is not supported; convert it to H.264")
    best = container.streams.best("video")
    main = next((stream for stream in streams if stream is best), streams[0])
    return [main, *(stream for stream in streams if stream is not main and _is_footage(stream))]


def _is_footage(stream: VideoStream) -> bool:
    is_still = stream.disposition & _NO_FOOTAGE or 0 < stream.frames < _FEWEST_FRAMES
    return not (is_still or (stream.codec_context.pix_fmt or "").startswith("gray"))
