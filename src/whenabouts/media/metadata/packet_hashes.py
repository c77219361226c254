"""Hashes of what a file's streams hold, which stay the same when they are copied into another container."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import av
from av.stream import Stream

from whenabouts.media.container import demux, open_video, sound_streams

_ADTS_BYTES = 7


def whole_hashes(path: Path) -> dict[str, str]:
    """Of the `picture`, and of the `sound` with its `sound_codecs`. This reads all of the file."""
    with open_video(path) as (container, picture):
        sounds = sorted(sound_streams(container), key=lambda stream: stream.index)
        digests = {stream.index: hashlib.sha256() for stream in (picture, *sounds)}
        for packet in demux(container, picture, *sounds):
            for payload in _payloads(packet.stream, packet):
                digests[packet.stream.index].update(payload)
        own, *others = (digest.hexdigest()[:32] for digest in digests.values())
        codecs = " ".join(stream.codec_context.codec.canonical_name for stream in sounds)
        return {"picture": own, "sound": " ".join(others), "sound_codecs": codecs}


def packets_hash(packets: "Iterable[av.Packet[Any]]") -> str:
    payloads = (one for packet in packets for one in _payloads(packet.stream, packet))
    return hashlib.sha256(b"".join(payloads)).hexdigest()[:32]


def _payloads(stream: Stream, packet: "av.Packet[Any]") -> Iterator[bytes]:
    """Without the framing and the repeated headers, which differ from one container to the next."""
    content, codec = bytes(packet), stream.codec_context.codec.canonical_name
    if codec in ("h264", "hevc"):
        has_lengths = (stream.codec_context.extradata or b"")[:1] == b"\1"
        for unit in filter(None, _units_by_length(content) if has_lengths else content.split(b"\0\0\1")):
            is_slice = 1 <= unit[0] & 0x1F <= 5 if codec == "h264" else unit[0] >> 1 < 32
            if is_slice:
                yield unit.rstrip(b"\0")
    elif codec == "mpeg4":
        yield content[max(content.find(b"\0\0\1\xb6"), 0) :]  # from the picture's start code
    else:
        yield content[_ADTS_BYTES:] if codec == "aac" and content[:2] in (b"\xff\xf1", b"\xff\xf9") else content


def _units_by_length(content: bytes) -> Iterator[bytes]:
    place = 0
    while place < len(content):
        start, place = place + 4, place + 4 + int.from_bytes(content[place : place + 4])
        yield content[start:place]
