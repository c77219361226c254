"""Cuts tracks, and joins them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from whenabouts.core.types import REGION, Box, Foreground, Span, Track


def head_of(track: Track, frames: int, duration: float) -> Track:
    return _frames_of(track, 0, frames, duration)


def between(track: Track, span: Span) -> Track:
    """The frames that stand for any of a span. Their times stay as they are."""
    first = max(int(np.searchsorted(track.times, span.start, "right")) - 1, 0)
    stop = max(int(np.searchsorted(track.times, span.end)), first + 1)
    return _frames_of(track, first, stop, min(span.end, track.duration))


def joined(*tracks: Track) -> Track:
    """The times of each go on from those of the one before."""
    foreground = None
    if any(track.foreground for track in tracks):
        parts, frames, tracklets, vectors = [], 0, 0, 0
        for own in map(_foreground_of, tracks):
            regions = own.regions.copy()
            regions["frame"] += frames
            regions["tracklet"] += tracklets
            regions["vector"] = _shifted(regions["vector"], vectors)
            parts.append((regions, _shifted(own.backgrounds, vectors), own.vectors))
            frames, vectors = frames + len(own.backgrounds), vectors + len(own.vectors)
            tracklets = int(regions["tracklet"].max(initial=tracklets)) + 1
        foreground = Foreground(*map(np.concatenate, zip(*parts, strict=True)))
    times, all_vectors = np.concatenate([one.times for one in tracks]), np.concatenate([one.vectors for one in tracks])
    return replace(tracks[-1], times=times, vectors=all_vectors, foreground=foreground)


def link_tracklets(foreground: Foreground, joints: Iterable[int]) -> None:
    """What is in one place on both sides of a joint becomes one tracklet. A joint is the first frame of a track."""
    regions = foreground.regions
    for frame in joints:
        before = regions[regions["frame"] == frame - 1]
        for region in regions[regions["frame"] == frame]:
            if len(same := before[Box(*region["box"]).meets(before["box"])]):
                regions["tracklet"][regions["tracklet"] == region["tracklet"]] = same["tracklet"][same["area"].argmax()]


def _frames_of(track: Track, first: int, stop: int, duration: float) -> Track:
    foreground = track.foreground
    if foreground:
        frames = foreground.regions["frame"]
        regions, backgrounds = (
            foreground.regions[(frames >= first) & (frames < stop)],
            foreground.backgrounds[first:stop],
        )
        used = np.setdiff1d(np.concatenate([regions["vector"], backgrounds]), -1)
        regions["frame"] -= first
        regions["vector"], backgrounds = (_renumbered(one, used) for one in (regions["vector"], backgrounds))
        foreground = Foreground(regions, backgrounds, foreground.vectors[used]) if len(used) else None
    return Track(track.times[first:stop], track.vectors[first:stop], duration, track.encoder, foreground=foreground)


def _foreground_of(track: Track) -> Foreground:
    return track.foreground or Foreground(
        np.zeros(0, REGION), np.full(len(track.times), -1, np.int32), track.vectors[:0]
    )


def _renumbered(places: np.ndarray, used: np.ndarray) -> np.ndarray:
    return np.where(places < 0, -1, np.searchsorted(used, places)).astype(np.int32)


def _shifted(places: np.ndarray, by: int) -> np.ndarray:
    return np.where(places < 0, -1, places + by).astype(np.int32)
