"""Reads the text subtitles inside a file."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.stream import Disposition

from whenabouts.core.types import Line, Span
from whenabouts.media.container import demux, open_video
from whenabouts.media.decode.frames import Decoder
from whenabouts.media.subtitles.cues import without_tags

_PLAIN_CODECS = {"srt", "subrip", "text", "webvtt"}  # a packet is a cue's text, of which FFmpeg would lose some
_TEXT_CODECS = {"ass", "mov_text", "ssa", *_PLAIN_CODECS}
_UNSTATED_SECONDS = 4.0


@dataclass(frozen=True)
class SubtitleStream:
    index: int
    language: str | None
    is_default: bool
    is_forced: bool


def subtitle_streams(path: Path) -> list[SubtitleStream]:
    with open_video(path) as (container, _):
        return [
            SubtitleStream(
                one.index, one.language, Disposition.default in one.disposition, Disposition.forced in one.disposition
            )
            for one in container.streams.subtitles
            if one.codec_context and one.codec_context.name in _TEXT_CODECS
        ]


def read_embedded(path: Path, index: int) -> list[Line]:
    with open_video(path) as (container, picture), suppress(av.FFmpegError):
        lines: list[Line] = []
        stream: Any = container.streams[index]
        origin, is_plain = Decoder(container, picture).origin, stream.codec_context.name in _PLAIN_CODECS
        for packet in demux(container, stream):
            if packet.pts is None or not packet.time_base:
                continue
            start = max(float(packet.pts * packet.time_base) - origin, 0)
            span = Span(start, start + (float((packet.duration or 0) * packet.time_base) or _UNSTATED_SECONDS))
            with suppress(av.FFmpegError):
                texts = [bytes(packet)] if is_plain else [one.dialogue for one in stream.decode(packet)]
                lines += [Line(span, text.decode(errors="replace")) for text in texts]
    return list(without_tags(lines))
