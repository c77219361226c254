"""Tells from the catalog which of a camera's many files may have an event, so that a month is not searched in full."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from whenabouts.core.errors import VideoError
from whenabouts.core.examples import Examples
from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.looks import looks_basis
from whenabouts.query.changes import Change, Kind
from whenabouts.query.object_query import ObjectQuery, read_side
from whenabouts.query.subjects import CATEGORY_NAMES
from whenabouts.sources.objects.finder import SUREST
from whenabouts.sources.objects.paths import Mask
from whenabouts.sources.objects.recognising import vectors_of
from whenabouts.sources.objects.subject import subject_of
from whenabouts.sources.objects.summary import CATEGORIES, CHANGES, CROP, DOINGS, ObjectSummary
from whenabouts.sources.sameness import distances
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
    like: Examples | None = None,
) -> Floats:
    """For each video, a score that its moments seldom pass. So many are `wanted`. `change` is of the query's state.

    With `like`, its subject is the very thing that those show.
    """
    subject, bounds = subject_of(query.looks, ()), np.full(len(videos), SUREST)
    if query.number and not query.number[0]:  # "fewer than three" needs nobody
        return bounds
    if subject.category:
        chances = np.frombuffer(b"".join([one.chances for one in summaries]), np.float32)
        own = chances.reshape(len(videos), len(CATEGORY_NAMES), -1)[:, CATEGORIES.index(subject.category)]
        bounds = own[:, _column(query, change)].astype(float).round(6) * (own[:, -1] >= (query.number or (0,))[0])
    if (subject.is_general and not like) or np.isinf(wanted):
        return bounds
    seconds, more = np.array([video.duration for video in videos]), max(wanted * _HOURS_A_MOMENT / _GROUNDED_HOURS, 1)
    vector, category = encoder.logit_scale * encoder.encode_query(query.looks), CATEGORIES.index(subject.category)
    if like:
        return np.asarray(bounds * _likest(like, videos, summaries, encoder, subject.category, more))
    rough = _by_sketches(summaries, vector, category) + np.log(bounds.clip(1e-9))
    exact = np.full(len(videos), -np.inf)
    for at in _likeliest(rough, seconds, more * _READ_HOURS, 3 * _GROUNDED_FILES):
        exact[at] = _by_crops(videos[at], summaries[at], vector, category) + np.log(max(bounds[at], 1e-9))
    is_kept = np.isin(np.arange(len(videos)), _likeliest(exact, seconds, more * _GROUNDED_HOURS, _GROUNDED_FILES))
    return np.asarray(bounds * is_kept)


def _likest(
    like: Examples,
    videos: Sequence[IndexedVideo],
    summaries: Sequence[ObjectSummary],
    encoder: Encoder,
    category: str | None,
    more: float,
) -> Mask:
    """The videos whose crops are nearest in looks, first by their sketches."""
    basis, seconds = looks_basis(encoder, category), np.array([video.duration for video in videos])
    examples = np.vstack(list(map(vectors_of, like.liked))) @ basis
    usual = np.frombuffer(b"".join([one.mean for one in summaries]), np.float32).reshape(len(videos), -1).mean(axis=0)
    rough = _by_sketches(summaries, basis @ (examples.mean(axis=0) - usual @ basis), CATEGORIES.index(category), 0)
    exact = np.full(len(videos), -np.inf)
    for at in _likeliest(rough, seconds, more * _READ_HOURS, 3 * _GROUNDED_FILES):
        with suppress(VideoError):  # grounding would only report that
            if objects := videos[at].track().objects:
                exact[at] = -distances(objects.vectors @ basis, examples).min()
    return np.isin(np.arange(len(videos)), _likeliest(exact, seconds, more * _GROUNDED_HOURS, _GROUNDED_FILES))


def _column(query: ObjectQuery, change: Change | None) -> int:
    if change and not change.has_doorway:
        side = read_side(change.rest) if change.kind in (Kind.APPEARS, Kind.DISAPPEARS) else None
        if (key := (change.kind, query.doing, side)) in CHANGES:
            return len(DOINGS) + CHANGES.index(key)
    return DOINGS.index(query.doing)


def _likeliest(scores: Floats, seconds: Floats, hours: float, fewest: int) -> list[int]:
    order = np.argsort(-scores, kind="stable")[: np.isfinite(scores).sum()]
    return list(order[: max(int(np.searchsorted(np.cumsum(seconds[order]), 3600 * hours)), fewest)].tolist())


def _by_sketches(summaries: Sequence[ObjectSummary], vector: Floats, category: int, per_baseline: float = 1) -> Floats:
    crops = np.frombuffer(b"".join([one.crops for one in summaries]), CROP)
    best, counts = np.full(len(summaries), -np.inf), [len(one.crops) // CROP.itemsize for one in summaries]
    if len(crops):
        bits = np.frombuffer(b"".join([one.bits for one in summaries]), np.uint8).reshape(len(crops), -1)
        means = np.frombuffer(b"".join([one.mean for one in summaries]), np.float32).reshape(len(summaries), -1)
        logits = SignProducts(vector[None])(bits)[0] * crops["scale"] + np.repeat(means @ vector, counts)
        np.maximum.at(best, np.repeat(np.arange(len(summaries)), counts), _leads(logits, crops, category, per_baseline))
    return best


def _by_crops(video: IndexedVideo, summary: ObjectSummary, vector: Floats, category: int) -> float:
    crops = np.frombuffer(summary.crops, CROP)
    with suppress(VideoError, IndexError):  # it has vanished or been replaced, which grounding finds out
        if objects := video.track().objects:
            return float(_leads(objects.vectors[crops["vector"]] @ vector, crops, category).max())
    return np.finfo(float).max


def _leads(logits: Floats, crops: np.ndarray, category: int, per_baseline: float = 1) -> Floats:
    return np.where(crops["categories"] >> category & 1, logits - per_baseline * crops["baseline"], -np.inf)
