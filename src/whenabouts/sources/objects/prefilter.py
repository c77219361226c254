"""Tells from the catalog which of a camera's many files may have an event, so that a month is not searched in full."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.changes import Change, Kind
from whenabouts.query.object_query import ObjectQuery, read_side
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.sources.objects.finder import SUREST
from whenabouts.sources.objects.subject import subject_of
from whenabouts.sources.objects.summary import CATEGORIES, CHANGES, CROP, DOINGS, ObjectSummary
from whenabouts.sources.sketch import SignProducts
from whenabouts.store.indexed_video import IndexedVideo

_READ_HOURS, _GROUNDED_HOURS = 16.0, 6.0  # of the likeliest by their sketches, and of those by their crops
_GROUNDED_FILES = 8  # at the least, however long they are
_HOURS_A_MOMENT = 0.25  # more is grounded for a long list


def estimates(
    query: ObjectQuery,
    videos: Sequence[IndexedVideo],
    summaries: Sequence[ObjectSummary],
    encoder: Encoder,
    wanted: float,
    change: Change | None = None,
) -> Floats:
    """For each video, a score that its moments seldom pass. So many are `wanted`. `change` is of the query's state."""
    subject, bounds = subject_of(query.looks, ()), np.full(len(videos), SUREST)
    if query.number and not query.number[0]:  # "fewer than three" needs nobody
        return bounds
    if subject.category:
        chances = np.frombuffer(b"".join([one.chances for one in summaries]), np.float32)
        own = chances.reshape(len(videos), len(CATEGORY_NAMES), -1)[:, CATEGORIES.index(subject.category)]
        bounds = own[:, _column(query, change)].astype(float).round(6) * (own[:, -1] >= (query.number or (0,))[0])
    if subject.is_general or np.isinf(wanted):
        return bounds
    seconds, more = np.array([video.duration for video in videos]), max(wanted * _HOURS_A_MOMENT / _GROUNDED_HOURS, 1)
    vector, category = encoder.logit_scale * encoder.encode_query(query.looks), CATEGORIES.index(subject.category)
    rough = _by_sketches(summaries, vector, category) + np.log(bounds.clip(1e-9))
    exact = np.full(len(videos), -np.inf)
    for at in _likeliest(rough, seconds, more * _READ_HOURS, 3 * _GROUNDED_FILES):
        exact[at] = _by_crops(videos[at], summaries[at], vector, category) + np.log(max(bounds[at], 1e-9))
    is_kept = np.isin(np.arange(len(videos)), _likeliest(exact, seconds, more * _GROUNDED_HOURS, _GROUNDED_FILES))
    return np.asarray(bounds * is_kept)


def _column(query: ObjectQuery, change: Change | None) -> int:
    if change and not change.has_doorway:
        side = read_side(change.rest) if change.kind in (Kind.APPEARS, Kind.DISAPPEARS) else None
        if (key := (change.kind, query.doing, side)) in CHANGES:
            return len(DOINGS) + CHANGES.index(key)
    return DOINGS.index(query.doing)


def _likeliest(scores: Floats, seconds: Floats, hours: float, fewest: int) -> list[int]:
    order = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]
    return list(order[: max(int(np.searchsorted(np.cumsum(seconds[order]), 3600 * hours)), fewest)].tolist())


def _by_sketches(summaries: Sequence[ObjectSummary], vector: Floats, category: int) -> Floats:
    crops = np.frombuffer(b"".join([one.crops for one in summaries]), CROP)
    best, counts = np.full(len(summaries), -np.inf), [len(one.crops) // CROP.itemsize for one in summaries]
    if len(crops):
        bits = np.frombuffer(b"".join([one.bits for one in summaries]), np.uint8).reshape(len(crops), -1)
        means = np.frombuffer(b"".join([one.mean for one in summaries]), np.float32).reshape(len(summaries), -1)
        logits = SignProducts(vector[None])(bits)[0] * crops["scale"] + np.repeat(means @ vector, counts)
        np.maximum.at(best, np.repeat(np.arange(len(summaries)), counts), _leads(logits, crops, category))
    return best


def _by_crops(video: IndexedVideo, summary: ObjectSummary, vector: Floats, category: int) -> float:
    crops = np.frombuffer(summary.crops, CROP)
    with suppress(VideoError, IndexError):  # it has vanished or been replaced, which grounding finds out
        if objects := video.track().objects:
            return float(_leads(objects.vectors[crops["vector"]] @ vector, crops, category).max())
    return np.finfo(float).max


def _leads(logits: Floats, crops: np.ndarray, category: int) -> Floats:
    return np.where(crops["categories"] >> category & 1, logits - crops["baseline"], -np.inf)
