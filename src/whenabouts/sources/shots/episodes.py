"""What moved before a fixed camera, and when. It needs no query."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from whenabouts.core.odds import probability
from whenabouts.core.types import AT_REST, Box, Floats, Foreground, Moment, Span, Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.sources.shots.camera.constants import SUBJECT_LEVEL
from whenabouts.sources.shots.camera.description import describe
from whenabouts.sources.shots.camera.footage import Pictures

UNKNOWN = "something"

_PAUSE_SECONDS = 2.0  # a shorter one does not end an episode
_LONGEST_REST = 30.0  # seconds that someone may stand still within one; a parked car ends it
_CLEAR_AREA = 0.004  # of the picture: what is smaller counts only if it travels, which leaves do not
_FRAME_SECONDS = 1.5  # a frame that is held for longer shows the picture at rest


def moving_regions(foreground: Foreground, region: Box | None) -> list[NDArray[np.void]]:
    """The moving regions of each tracklet that is more than a flicker."""
    regions = foreground.regions[foreground.regions["motion"] > AT_REST]
    regions = regions[np.argsort(regions["tracklet"], kind="stable")]
    tracklets = np.split(regions, np.flatnonzero(np.diff(regions["tracklet"])) + 1) if len(regions) else []
    kept = (one[region.meets(one["box"])] if region else one for one in filter(_is_more_than_flicker, tracklets))
    return [one for one in kept if len(one)]


def moving_boxes(track: Track, region: Box | None) -> Floats:
    """(regions, 4)"""
    tracklets = moving_regions(track.foreground, region) if track.foreground else []
    return np.concatenate([np.zeros((0, 4)), *(one["box"] for one in tracklets)])


def episodes(
    track: Track, foreground: Foreground, encoder: Encoder, region: Box | None
) -> Iterator[tuple[str, Moment]]:
    """In the order of time, each with what moved. The score is how sure that name is."""
    edges, pieces = track.edges, []
    for tracklet in moving_regions(foreground, region):
        for piece in np.split(tracklet, np.flatnonzero(np.diff(edges[tracklet["frame"]]) > _LONGEST_REST) + 1):
            first, last = int(piece["frame"][0]), int(piece["frame"][-1])
            pieces.append((Span(edges[first], min(edges[last + 1], edges[last] + _FRAME_SECONDS)), [piece]))
    joined: list[tuple[Span, list[NDArray[np.void]]]] = []
    for span, parts in sorted(pieces, key=lambda piece: piece[0]):
        if joined and span.start - joined[-1][0].end < _PAUSE_SECONDS:
            joined[-1] = joined[-1][0].hull(span), joined[-1][1] + parts
        else:
            joined.append((span, parts))

    pictures = Pictures.of(foreground.vectors, encoder)
    odds = {name: describe(name, encoder).category_odds(*pictures) for name in CATEGORY_NAMES.values()}
    for span, parts in joined:
        regions = np.concatenate(parts)
        crops = np.unique(regions["vector"][regions["vector"] >= 0])
        best = {name: np.sort(one[crops])[-2:].mean() for name, one in odds.items()} if len(crops) else {UNKNOWN: 0}
        most = max(best.values())
        names = [name for name, one in best.items() if one >= min(most, 1) and most > SUBJECT_LEVEL]
        box, span = (
            Box.around(regions["box"].astype(np.float32)),
            Span(round(float(span.start), 3), round(float(span.end), 3)),
        )
        yield " and ".join(names) or UNKNOWN, Moment(span, round(probability(most), 6), box=box)


def _is_more_than_flicker(tracklet: NDArray[np.void]) -> bool:
    boxes = tracklet["box"].astype(np.float32)
    travels = np.ptp(boxes[:, :2] + boxes[:, 2:] / 2, axis=0).max() > boxes[:, 2:].max()
    return bool(travels or tracklet["area"].max() >= _CLEAR_AREA)
