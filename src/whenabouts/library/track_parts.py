"""Cuts a track short, and joins another to it."""

from dataclasses import replace

import numpy as np

from whenabouts.core.types import REGION, Foreground, Track


def head_of(track: Track, frames: int, duration: float) -> Track:
    foreground = track.foreground
    if foreground:
        regions, backgrounds = foreground.regions[foreground.regions["frame"] < frames], foreground.backgrounds[:frames]
        used = np.setdiff1d(np.concatenate([regions["vector"], backgrounds]), -1)
        regions["vector"], backgrounds = (_renumbered(one, used) for one in (regions["vector"], backgrounds))
        foreground = Foreground(regions, backgrounds, foreground.vectors[used]) if len(used) else None
    return Track(track.times[:frames], track.vectors[:frames], duration, track.encoder, foreground=foreground)


def joined(head: Track, rest: Track) -> Track:
    """The times of `rest` go on from those of `head`."""
    foreground = None
    if head.foreground or rest.foreground:
        first, second = _foreground_of(head), _foreground_of(rest)
        regions, vectors = second.regions.copy(), len(first.vectors)
        regions["frame"] += len(head.times)
        regions["tracklet"] += first.regions["tracklet"].max(initial=0) + 1
        regions["vector"] = _shifted(regions["vector"], vectors)
        foreground = Foreground(
            np.concatenate([first.regions, regions]),
            np.concatenate([first.backgrounds, _shifted(second.backgrounds, vectors)]),
            np.concatenate([first.vectors, second.vectors]),
        )
    times, all_vectors = np.concatenate([head.times, rest.times]), np.concatenate([head.vectors, rest.vectors])
    return replace(rest, times=times, vectors=all_vectors, foreground=foreground)


def _foreground_of(track: Track) -> Foreground:
    return track.foreground or Foreground(
        np.zeros(0, REGION), np.full(len(track.times), -1, np.int32), track.vectors[:0]
    )


def _renumbered(places: np.ndarray, used: np.ndarray) -> np.ndarray:
    return np.where(places < 0, -1, np.searchsorted(used, places)).astype(np.int32)


def _shifted(places: np.ndarray, by: int) -> np.ndarray:
    return np.where(places < 0, -1, places + by).astype(np.int32)
