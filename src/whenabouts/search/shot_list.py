"""Finds each line of a shot list in a library, and uses no shot twice."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import combinations, groupby
from pathlib import Path

import numpy as np

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.times import INSTANT
from whenabouts.core.types import Match, Moment, Span
from whenabouts.export.parts import by_file
from whenabouts.search.answers.asking import answer
from whenabouts.search.guidance import Guidance, guided
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.pipeline import Pipeline
from whenabouts.search.step_placing import PlacedStep
from whenabouts.sources.shots.constants import CLIP_SECONDS
from whenabouts.sources.shots.uncut import has_a_cut
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.recordings import as_match
from whenabouts.store.store import Store

_CANDIDATES, _TAKES = 8, 4  # for each line
_FAINTEST_TAKE = 0.02
_EARLIER = 1e-7  # of two lines that are the same, the earlier gets the better shot


def cut_from(
    videos: Sequence[IndexedVideo],
    lines: Sequence[str],
    pipeline: Pipeline,
    store: Store,
    min_score: float,
    on_error: Callable[[VideoError], None],
) -> list[PlacedStep]:
    if not videos:
        raise InputError("no video is indexed yet")

    def candidates(line: str, repeats: int) -> Sequence[Match]:
        own, _, narrowing = guided(pipeline, line, Narrowing(), Guidance(), store)
        return answer(own, line, videos, _CANDIDATES + repeats, 0, on_error, narrowing, tells_of_more=False)[0].matches

    found = {line: candidates(line, repeats) for line, repeats in Counter(lines).items()}
    by_address = {Path(video.record.path): video for video in videos}

    @cache
    def is_one_take(address: Path) -> bool:
        video = by_address[address]
        if video.duration > CLIP_SECONDS:
            return False
        return not has_a_cut(pipeline.default.grounder.timeline(video))

    is_one_shot = partial(_is_one_shot, is_one_take)
    chosen = _assigned([[one for one in found[line] if one.score >= min_score] for line in lines], is_one_shot)
    used, placed = list(filter(None, chosen)), []
    for line, match in zip(lines, chosen, strict=True):
        free = [one for one in found[line] if not any(is_one_shot(one, other) for other in used)]
        guess = match or next(iter(free), None) or as_match(videos[0], line, Moment(Span(0, 0), 0.0, sources=()))
        placed.append(
            PlacedStep(guess, bool(match), tuple(one for one in free[:_TAKES] if one.score >= _FAINTEST_TAKE))
        )
    return placed


def _assigned(candidates: Sequence[Sequence[Match]], is_one_shot: Callable[[Match, Match], bool]) -> list[Match | None]:
    """At most one for each line, such that the most lines can be expected to be right."""
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array

    pairs = [(line, match) for line, own in enumerate(candidates) for match in own]
    chosen: list[Match | None] = [None] * len(candidates)
    if not pairs:
        return chosen
    groups = [list(own) for _, own in groupby(range(len(pairs)), lambda at: pairs[at][0])]
    by_video: dict[object, list[int]] = {}
    for at, (_, match) in enumerate(pairs):
        for part in by_file([match]):
            by_video.setdefault(part.address, []).append(at)
    for places in by_video.values():
        same: dict[object, list[int]] = {}  # many lines may have the very same candidate
        for at in places:
            same.setdefault((pairs[at][1].address, pairs[at][1].span), []).append(at)
        clashes = (a + b for a, b in combinations(same.values(), 2) if is_one_shot(pairs[a[0]][1], pairs[b[0]][1]))
        groups += [*same.values(), *clashes]
    rows = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    at_most_one = LinearConstraint(csr_array((np.ones(len(rows)), (rows, np.concatenate(groups)))), ub=1)
    gains = np.array([(match.score + 1e-3) * (1 - _EARLIER * line) for line, match in pairs])
    taken = milp(
        -1e6 * gains, constraints=at_most_one, integrality=1, bounds=Bounds(0, 1), options={"mip_rel_gap": 0}
    ).x
    for at in np.flatnonzero(taken > 0.5).tolist():
        chosen[pairs[at][0]] = pairs[at][1]
    return chosen


def _is_one_shot(is_one_take: Callable[[Path], bool], one: Match, other: Match) -> bool:
    """A short clip with no cut is one shot, whichever part of it is used."""
    return any(
        ours.address == theirs.address and (ours.span.overlap(theirs.span) > INSTANT or is_one_take(ours.address))
        for ours in by_file([one])
        for theirs in by_file([other])
    )
