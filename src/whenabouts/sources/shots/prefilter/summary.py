"""What the catalog keeps of each track: what no query changes, for its frames and for a sketch of them."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.types import Floats, Track, unit
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.rival_texts import rival_words
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.measures import soft_maximum
from whenabouts.sources.shots.rivals import usual_text
from whenabouts.sources.shots.timeline import FrameStats
from whenabouts.sources.sketch import sketch_of
from whenabouts.store.catalog import Catalog, Row, Table
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.track_file import read_packing

_TABLE = Table("summaries", ("codes_at", "mean", "frames", "stretches", "bits"))

FULL_LINK = 255
FRAME = np.dtype(
    [
        ("baseline", "<f4"),  # these three are the frame's `FrameStats`
        ("cut", "<f4"),
        ("scenes", "u1"),
        ("link", "u1"),  # how surely it is of one shot with the frame before it
        ("evidence", "<f2"),  # these are its measures for the mean background sentence
        ("margin", "<f2"),
        ("wide margin", "<f2"),
        ("span level", "<f2"),
        ("scale", "<f2"),  # of its int8 codes, or of its bits
    ]
)

_OTHER_SHOT, _SAME_SHOT = 0.6, 0.8  # cosines of neighbouring frames
_CUT = 0.3  # cosine distance of neighbouring frames: a brief shot is never merged with another
_DRIFT, _LEAST_STEP = 0.6, 0.02  # a stretch also ends when its steps add up to so much


class VideoSummary(NamedTuple):
    """Arrays are kept as bytes, since thousands of them are joined for each search."""

    track_file: Path
    duration: float
    codes_at: int  # the byte of that file where the int8 codes begin
    mean: bytes  # the mean vector
    frames: bytes  # a FRAME for each
    stretches: bytes  # a FRAME for each run of similar frames
    bits: bytes  # the sketch of each of those runs

    def frame_stats(self) -> FrameStats:
        frames = np.frombuffer(self.frames, FRAME)
        return FrameStats(frames["baseline"], frames["cut"], int(frames["scenes"][0]))


def summaries_of(videos: Sequence[IndexedVideo], encoder: Encoder, catalog: Catalog) -> list[VideoSummary | None]:
    """None for a video whose track cannot be read."""
    names, method = [video.track_file.name for video in videos], _method(encoder)
    by_name = dict(zip(names, videos, strict=True))
    stamps = {name: f"{video.stamp}:{method}" for name, video in by_name.items()}
    rows = catalog.rows(_TABLE, stamps, lambda name: _summarise(by_name[name], encoder))
    return [
        VideoSummary(video.track_file, video.duration, *rows[name]) if name in rows else None
        for name, video in zip(names, videos, strict=True)
    ]


def _method(encoder: Encoder) -> int:
    """Changes with anything but the track that a summary depends on."""
    values = [value for name, value in vars(constants).items() if name.isupper()]
    values += [FRAME.descr, _OTHER_SHOT, _SAME_SHOT, _CUT, _DRIFT, _LEAST_STEP]
    return zlib.crc32(b"".join([encoder.background.tobytes(), repr([values, len(encoder.rivals)]).encode()]))


def _summarise(video: IndexedVideo, encoder: Encoder) -> Row | None:
    try:
        track = video.track()
    except VideoError:  # the search reports it
        return None
    packing = read_packing(video.track_file)
    if not packing or len(packing.scales) != len(track.times):  # another process has just replaced it
        return None
    stretches = _stretches(track)
    bits, scales = sketch_of(stretches.vectors - packing.mean)
    frames = _describe(track, packing.scales, encoder), _describe(stretches, scales, encoder)
    return packing.codes_at, packing.mean.tobytes(), *frames, bits.tobytes()


def _stretches(track: Track) -> Track:
    steps = 1 - np.vecdot(track.vectors[:-1], track.vectors[1:])
    drifted = np.diff(np.cumsum(steps + _LEAST_STEP) // _DRIFT, prepend=0) > 0
    firsts = np.flatnonzero(np.append(True, drifted | (steps > _CUT)))
    return replace(track, times=track.times[firsts], vectors=unit(np.add.reduceat(track.vectors, firsts)))


def _describe(track: Track, scales: Floats, encoder: Encoder) -> bytes:
    stats, vectors = FrameStats.of(track, encoder.background, encoder.logit_scale), track.vectors
    frames = np.zeros(len(vectors), FRAME)
    frames["baseline"], frames["cut"], frames["scenes"] = stats.baseline, stats.cuts, stats.scenes
    frames["scale"] = scales
    frames["link"][1:] = np.interp(np.vecdot(vectors[:-1], vectors[1:]), (_OTHER_SHOT, _SAME_SHOT), (0, FULL_LINK))
    usual = vectors @ usual_text(encoder)
    frames["evidence"], frames["span level"] = usual - stats.baseline, usual - usual.mean()
    for first in range(0, len(vectors), constants.WINDOW_FRAMES):  # so that a long video takes little memory
        logits = encoder.logit_scale * vectors[some := slice(first, first + constants.WINDOW_FRAMES)] @ encoder.rivals.T
        frames["margin"][some] = usual[some] - soft_maximum(logits, constants.SOFTNESS)
        frames["wide margin"][some] = usual[some] - soft_maximum(logits[:, len(rival_words()) :], constants.POOLING)
    return frames.tobytes()
