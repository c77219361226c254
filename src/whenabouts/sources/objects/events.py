"""The few seconds in which an object comes, goes, stops, sets off, or begins or ends doing something."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from whenabouts.core import boxes as geometry
from whenabouts.core.objects import AT_REST
from whenabouts.core.types import Floats, Moment, Span
from whenabouts.query.changes import Change, Kind
from whenabouts.query.object_query import Place, Side, read_side
from whenabouts.sources.change_spans import at_change
from whenabouts.sources.objects.paths import Paths, Run, rounded
from whenabouts.sources.objects.places import is_at, is_inside
from whenabouts.sources.objects.presence import Matches
from whenabouts.sources.objects.watched import Watched

_EDGE_SECONDS = 0.3  # what begins so near the start of the video, or of a file, was there before
_NEAR_EDGE = 0.03  # of the picture, beside what it goes in a second
_REST_SECONDS, _IN_PLACE = 2.5, 0.12  # and of its size
# How much of the chance is left for a coming or a going that is...
_IN_THE_OPEN, _IN_A_CROWD, _NOT_AT_A_DOOR, _BY_A_GLIMPSE = 0.6, 0.15, 0.15, 0.2
_UNSEEN = 0.18  # ...and for a start or a stop, with the object not seen on its other side
_SHOWN = 3  # sightings
_GROWING = 1.2  # of its area, from one sighting to the next


def events(watched: Watched, matches: Matches, change: Change, is_whole: bool) -> Iterator[Moment]:
    """`matches` are of the change's state. Unless `is_whole`, they are only those in a region."""
    paths, kind = watched.paths, change.kind
    for score, time, at in scored_times(watched, matches, change, is_whole):
        own = paths.of_object(at)
        moment = at_change(matches.moment(score, own[np.abs(own - at) < _SHOWN]), time, kind, paths.duration)
        if kind in (Kind.APPEARS, Kind.DISAPPEARS) and is_whole:
            crossing = _while_crossing_the_edge(paths, own[own >= at] if kind.is_onset else own[own <= at][::-1])
            moment = replace(moment, span=moment.span.hull(crossing))
        yield moment


def scored_times(
    watched: Watched, matches: Matches, change: Change, is_whole: bool = True
) -> Iterator[tuple[float, float, int]]:
    """Each with the sighting that shows it."""
    paths, kind = watched.paths, change.kind
    if kind.is_of_rest:
        found = _rests(matches, kind.is_onset)
    elif kind in (Kind.STARTS, Kind.STOPS):
        found = ((score * _is_seen_beside(paths, run, kind.is_onset), run) for score, run in matches.runs)
    else:
        found = _comings_and_goings(watched, matches, change, is_whole)
    for score, run in found:
        time = float(matches.starts[run[0]] if kind.is_onset else matches.ends[run[-1]])
        if score and _is_watched(paths, time):
            yield score, time, run[0 if kind.is_onset else -1]


def _while_crossing_the_edge(paths: Paths, inwards: Run) -> Span:
    """A lorry takes longer to come into view than a walker does."""
    areas = geometry.areas(paths.boxes[inwards])
    is_growing = paths.is_cut[inwards[:-1]] & (areas[1:] > _GROWING * areas[:-1])
    ends = paths.times[inwards[[0, int(np.append(is_growing, False).argmin())]]]
    return rounded(ends.min(), ends.max())


def _comings_and_goings(
    watched: Watched, matches: Matches, change: Change, is_whole: bool
) -> Iterator[tuple[float, Run]]:
    paths, comes, side = watched.paths, change.kind.is_onset, read_side(change.rest)
    door = is_at(watched, Place("by", f"the {change.rest}")) if change.has_doorway else None
    is_within = is_inside(watched, change.rest if change.has_doorway else "")
    scores: dict[int, float] = {}
    for score, run in reversed(matches.runs):
        scores[int(paths.owners[run[0]])] = score
    best = max(scores.values(), default=0)
    peers = np.flatnonzero(np.isin(paths.owners, [one for one, score in scores.items() if score > best / 2]))
    for run in paths.runs((matches.chances > 0) & np.isin(paths.owners, list(scores))):
        at, score = run[0] if comes else run[-1], scores[paths.owners[run[0]]]
        own = paths.of_object(at)
        if not is_whole and at != own[0 if comes else -1]:  # it has crossed the region's border
            yield score, run
        elif at == own[0 if comes else -1] and _is_in_foreground(paths, own[:_SHOWN] if comes else own[-_SHOWN:]):
            gaps = _gaps_to_edges(paths, own[:_SHOWN] if comes else own[::-1][:_SHOWN])
            if door is not None:
                outside = run[~is_within[run]]  # whoever has got into a car may still be seen in it
                run = np.arange(outside[0], outside[-1] + 1) if len(outside) else run[:0]
                if not len(run):
                    continue
                score *= door[at] * (1 if gaps.min() > _NEAR_EDGE else _IN_THE_OPEN)
            elif gaps.min() > _NEAR_EDGE:
                score *= _IN_A_CROWD if _is_beside_another(paths, at, peers) else _IN_THE_OPEN
            else:
                score *= _NOT_AT_A_DOOR if change.has_doorway else 1
            if side and gaps[list(Side).index(side)] > gaps.min() + _NEAR_EDGE:
                continue
            yield score * (1 if len(own) > 2 or paths.travels[at] else _BY_A_GLIMPSE), run


def _gaps_to_edges(paths: Paths, inwards: Run) -> Floats:
    """To the left, top, right and bottom, from where it was a second further out. `inwards` begins at an end."""
    box, seconds = paths.boxes[inwards[0]], abs(paths.times[inwards[-1]] - paths.times[inwards[0]])
    step = (geometry.centres(box) - geometry.centres(paths.boxes[inwards[-1]])) / max(seconds, 1)
    return np.asarray(geometry.margins(box) + np.concatenate([step, -step]))


def _is_beside_another(paths: Paths, at: int, peers: Run) -> bool:
    """Then it may only have been hidden by that one."""
    time = paths.times[at]
    now = peers[(paths.starts[peers] <= time + 1) & (paths.ends[peers] > time - 1)]
    others = paths.boxes[now[paths.owners[now] != paths.owners[at]]]
    apart = geometry.lengths(geometry.centres(others) - geometry.centres(paths.boxes[at]), paths.aspect)
    return bool((apart < np.maximum(geometry.sizes(others, paths.aspect), paths.sizes[at])).any())


def _rests(matches: Matches, begins: bool) -> Iterator[tuple[float, Run]]:
    paths, fits = matches.paths, matches.paths.most(matches.chances)
    middles = geometry.centres(paths.boxes)
    stays = geometry.lengths(paths.after(middles) - middles, paths.aspect) < _IN_PLACE * paths.sizes
    stays &= paths.goes_on
    for run in paths.runs((stays | np.roll(stays, 1) | ~paths.is_moving) & (matches.chances > 0)):
        own = paths.of_object(at := run[0] if begins else run[-1])
        if paths.ends[run[-1]] - paths.starts[run[0]] < _REST_SECONDS:
            continue
        # Whatever passes before it makes its box stir, but not move off.
        beyond = own[own < at][-2 * _SHOWN :] if begins else own[own > at][: 2 * _SHOWN]
        has_moved = (geometry.lengths(middles[beyond] - middles[at], paths.aspect) > paths.sizes[at] / 2).any()
        is_scenery_at_joint = not _is_in_foreground(paths, own) and _is_at_joint(
            paths, paths.starts[at] if begins else paths.ends[at]
        )
        if has_moved or not (len(beyond) >= _SHOWN or is_scenery_at_joint or _is_at_video_end(paths, own, begins)):
            yield float(fits[at]), run


def _is_at_video_end(paths: Paths, own: Run, begins: bool) -> bool:
    return not _is_watched(paths, paths.starts[own[0]] if begins else paths.ends[own[-1]])


def _is_seen_beside(paths: Paths, run: Run, begins: bool) -> float:
    """Whoever falls or sits down was there before, and whoever gets up is there afterwards."""
    own = paths.of_object(run[0])
    beyond, within = (own[0] < run[0], own[-1] > run[-1])[:: 1 if begins else -1]
    # Whoever leaves at the picture's edge looks lower and wider for a moment.
    is_leaving = not within and len(run) < _SHOWN and paths.is_cut[run].all() and paths.ends[own[-1]] < paths.duration
    return (1 if beyond else _UNSEEN) * (_UNSEEN if is_leaving else 1)


def _is_in_foreground(paths: Paths, run: Run) -> bool:
    own = paths.sightings[run]
    return bool(np.maximum(own["motion"], own["contrast"]).max() > AT_REST)


def _is_at_joint(paths: Paths, time: float) -> bool:
    return bool((np.abs(paths.joints - time) < _EDGE_SECONDS).any())


def _is_watched(paths: Paths, time: float) -> bool:
    """Whether the camera was fixed on both sides of that time."""
    frames = np.searchsorted(paths.edges[1:-1], [time - _EDGE_SECONDS, time + _EDGE_SECONDS], "right")
    return _EDGE_SECONDS < time < paths.duration - _EDGE_SECONDS and bool(
        (paths.objects.backgrounds[frames] >= 0).all()
    )
