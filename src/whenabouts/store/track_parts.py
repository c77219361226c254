"""Cuts tracks, and joins them."""

from dataclasses import replace

import numpy as np

from whenabouts.core.camerawork import unmeasured
from whenabouts.core.objects import SIGHTING, UNKNOWN, Objects
from whenabouts.core.types import Span, Track


def head_of(track: Track, frames: int, duration: float) -> Track:
    return _frames_of(track, 0, frames, duration)


def between(track: Track, span: Span) -> Track:
    """The frames that stand for any of a span. Their times stay as they are."""
    first = max(int(np.searchsorted(track.times, span.start, "right")) - 1, 0)
    stop = max(int(np.searchsorted(track.times, span.end)), first + 1)
    return _frames_of(track, first, stop, min(span.end, track.duration))


def shifted(track: Track, seconds: float) -> Track:
    """What would be before 0 is at 0."""
    objects = track.objects
    if objects:
        objects = replace(objects, sightings=objects.sightings.copy())
        for name in ("start", "end", "time"):
            objects.sightings[name] = (objects.sightings[name] + seconds).clip(0)
    return replace(track, times=(track.times.astype(np.float64) + seconds).clip(0), objects=objects)


def joined(*tracks: Track) -> Track:
    """The times of each go on from those of the one before. An object that is in two of them is two objects here."""
    times, vectors = np.concatenate([one.times for one in tracks]), np.concatenate([one.vectors for one in tracks])
    objects = _joined_objects(list(map(_objects_of, tracks))) if any(one.objects for one in tracks) else None
    camerawork = np.concatenate(
        [unmeasured(len(one.times)) if one.camerawork is None else one.camerawork for one in tracks]
    )
    return replace(tracks[-1], times=times, vectors=vectors, objects=objects, camerawork=camerawork)


def _joined_objects(parts: list[Objects]) -> Objects:
    classes = max((one.classes for one in parts), key=len)
    classes += tuple(sorted({name for one in parts for name in one.classes} - set(classes)))  # of another detector
    moved, numbers, vectors = [], 0, 0
    for own in parts:
        sightings = own.sightings.copy()
        sightings["object"] += numbers
        sightings["vector"] = _shifted(sightings["vector"], vectors)
        if own.classes != classes:
            sightings["kind"] = np.array([*map(classes.index, own.classes), UNKNOWN])[sightings["kind"]]
        moved.append((sightings, _shifted(own.backgrounds, vectors), own.vectors, _shifted(own.tiles, vectors)))
        numbers, vectors = int(sightings["object"].max(initial=numbers)) + 1, vectors + len(own.vectors)
    sightings, backgrounds, all_vectors, tiles = map(np.concatenate, zip(*moved, strict=True))
    aspect = max(parts, key=lambda one: len(one.classes)).aspect
    return Objects(sightings, backgrounds, all_vectors, classes, aspect, tiles)


def _frames_of(track: Track, first: int, stop: int, duration: float) -> Track:
    objects = track.objects
    if objects:
        sightings, backgrounds, start = objects.sightings, objects.backgrounds[first:stop], track.times[first]
        # Frames' times are kept to the millisecond.
        sightings = sightings[(sightings["end"] > start + 1e-3) & (sightings["start"] < duration - 1e-3)]
        for name in ("start", "end", "time"):
            sightings[name] = sightings[name].clip(start, duration)
        tiles = objects.tiles[np.isin(objects.tiles[:, 0], backgrounds)]
        used = np.setdiff1d(np.concatenate([sightings["vector"], backgrounds, tiles.ravel()]), -1)
        sightings["vector"], backgrounds = (_renumbered(one, used) for one in (sightings["vector"], backgrounds))
        objects = replace(objects, sightings=sightings, backgrounds=backgrounds, vectors=objects.vectors[used])
        objects = replace(objects, tiles=_renumbered(tiles, used)) if len(used) else None
    frames, camerawork = slice(first, stop), None if track.camerawork is None else track.camerawork[first:stop]
    return Track(
        track.times[frames], track.vectors[frames], duration, track.encoder, objects=objects, camerawork=camerawork
    )


def _objects_of(track: Track) -> Objects:
    return track.objects or Objects(np.zeros(0, SIGHTING), np.full(len(track.times), -1, np.int32), track.vectors[:0])


def _renumbered(places: np.ndarray, used: np.ndarray) -> np.ndarray:
    return np.where(places < 0, -1, np.searchsorted(used, places)).astype(np.int32)


def _shifted(places: np.ndarray, by: int) -> np.ndarray:
    return np.where(places < 0, -1, places + by).astype(np.int32)
