"""What an editor or a browser needs to know about a file, from its header."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from whenabouts.core.errors import VideoError
from whenabouts.media.container import demux, open_video, sound_languages, sound_streams
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.frames import Decoder
from whenabouts.media.metadata.spherical import Projection, read_projection

_HIGHEST_RATE = 240
_PLAYABLE = {
    ".mp4": ({"h264", "vp9", "av1"}, {"aac", "mp3", "opus"}),
    ".m4v": ({"h264"}, {"aac"}),
    ".mov": ({"h264"}, {"aac"}),
    ".webm": ({"vp8", "vp9", "av1"}, {"opus", "vorbis"}),
}
_SAME_START = 0.2  # seconds


@dataclass(frozen=True)
class VideoInfo:
    rate: Fraction
    first_frame: float  # its time; sound may begin earlier
    width: int
    height: int
    timecode: str | None  # of the first frame
    reel: str | None
    channels: int  # of all its sound; 0 if there is none
    sample_rate: int
    plays_in_browsers: bool
    sound_streams: int
    languages: tuple[str, ...]  # of its sound, with the main one first
    can_seek: bool
    projection: Projection | None  # of a 360° video


def probe(path: Path) -> VideoInfo:
    with open_video(path) as (container, stream):
        decoder, streams, languages = Decoder(container, stream), sound_streams(container), sound_languages(container)
        origin, sound = decoder.origin, next(iter(streams), None)
        if not (frame := _first_frame(container, stream)):
            raise VideoError(f"{path}: unreadable: no frame could be decoded")
        pictures, sounds = _PLAYABLE.get(path.suffix.lower(), (set(), set()))
        plays = stream.codec_context.codec.canonical_name in pictures and frame.format.name in ("yuv420p", "yuvj420p")
        plays &= abs(origin) < _SAME_START and (not sound or sound.codec_context.codec.canonical_name in sounds)
        plays &= len(streams) <= max(len(languages), 1)  # a browser plays one, and the voice may be on another
        plays &= sum(not one.disposition & Disposition.attached_pic for one in container.streams.video) == 1
        return VideoInfo(
            _rate(stream),
            max((frame.time or origin) - origin, 0),
            *FrameConverter(stream).display_size(frame),
            _tag(container, "timecode"),
            _tag(container, "reel_name"),
            sum(one.channels for one in streams),
            sound.sample_rate if sound else 0,
            plays,
            len(streams),
            languages,
            decoder.can_seek,
            read_projection(path, frame),
        )


def _first_frame(container: InputContainer, stream: VideoStream) -> VideoFrame | None:
    for packet in demux(container, stream):
        try:
            if frames := stream.decode(packet):
                return frames[0]
        except av.FFmpegError:
            continue
    return None


def _rate(stream: VideoStream) -> Fraction:
    rates = (stream.guessed_rate, stream.average_rate)
    return Fraction(next((rate for rate in rates if rate and 0 < rate <= _HIGHEST_RATE), 25))


def _tag(container: InputContainer, name: str) -> str | None:
    tagged = (container.metadata, *(stream.metadata for stream in container.streams))
    return next((value for tags in tagged for key, value in tags.items() if key.lower() == name and value), None)
