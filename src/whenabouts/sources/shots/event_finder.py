"""Finds one event in one video: something that is in view, a change, or the absence of something."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.leaving_out import without
from whenabouts.combining.nms import nms, overlaps_with
from whenabouts.core.types import Floats, Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.changes import Change
from whenabouts.query.parsing import Query
from whenabouts.query.subjects import category, is_category
from whenabouts.sources.shots.camera.comings_and_goings import changes
from whenabouts.sources.shots.camera.constants import DOORWAY_SHARE, SURE_ABSENCE
from whenabouts.sources.shots.camera.description import describe
from whenabouts.sources.shots.camera.footage import Footage
from whenabouts.sources.shots.camera.occurrences import Evidence, category_in_frames
from whenabouts.sources.shots.camera.scene import as_place, in_whole_frames
from whenabouts.sources.shots.change_spans import CHANGE_SECONDS, changes_of
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.shot_finder import ShotFinder
from whenabouts.sources.shots.timeline import Curves, Timeline
from whenabouts.sources.shots.uncut import is_uncut, sharpened

_NO_EVIDENCE = 1e-6
_COVERED = 0.2  # of a span
_BRIEF_SECONDS = 3 * CHANGE_SECONDS


class EventFinder(ShotFinder):
    def __init__(
        self,
        encoder: Encoder,
        timeline: Timeline,
        floor: float,
        refine: bool,
        searched: Searched,
        footage: Footage | None,
    ) -> None:
        self._is_uncut = is_uncut(timeline)  # then there are no cuts to fit ends to
        super().__init__(encoder, timeline, floor, refine and not self._is_uncut, searched)
        self._footage, self._whole = footage, timeline.span(0, len(timeline.lengths))

    def moments(self, query: Query, is_asked: bool = False) -> list[Moment]:
        """`is_asked` if a question asks when it happens. If not, "a man falls into a pool" may caption a whole shot."""
        if query.exclusion:
            found = self._excluding(query.exclusion.wanted, query.unwanted)
        elif query.change and (self._footage or is_asked or (query.change.is_bare and not self._is_uncut)):
            found = self._changes(query.event, query.change)
        else:
            found = self._in_view(query.event, query.against)
        return found or [Moment(self._whole, _NO_EVIDENCE)]

    def best_score(self, query: Query, is_asked: bool = False) -> float:
        is_quick = self.is_caption(query) and not query.change
        return super().best_score(query) if is_quick else self.moments(query, is_asked)[0].score

    def is_caption(self, query: Query) -> bool:
        return not (self._footage or query.exclusion or is_category(query.event))

    def curves(self, event: str) -> Curves:
        curves = super().curves(event)
        return (
            replace(curves, location=sharpened(curves.location, self._timeline.vectors)) if self._is_uncut else curves
        )

    def curve(self, query: Query) -> Floats:
        """(frames,) to be shown beside its moments. For a change, it is of what changes."""
        if query.exclusion:
            return np.asarray(-np.max(list(map(self.curve, query.unwanted)), axis=0))
        if self._footage:
            state = query.change.state if query.change else query.event
            return np.asarray(Evidence(self._footage, describe(state, self._encoder)).curve)
        return self.curves(query.event).location

    def _in_view(self, event: str, against: tuple[str, ...] = ()) -> list[Moment]:
        if not (footage := self._footage):
            if is_category(event):  # nearly every scene has people, so the scorer has never learnt their absence
                return nms(category_in_frames(self._timeline, describe(event, self._encoder), self._encoder))
            return self.shots(self.curves(event), against=against)
        description = describe(event, self._encoder)
        passing = [one.moment for one in Evidence(footage, description).occurrences()]
        if not footage.is_whole:
            return nms(passing)
        shots = self.shots(self.curves(event), against=against)
        if footage.is_among_others and not description.is_category:  # then its scene is what sets it apart
            return nms([*passing, *shots])
        # What was found in regions has the better ends, and a box.
        overlaps = overlaps_with([one for one in passing if one.score >= DEFAULT_MIN_SCORE])
        lasting = in_whole_frames(shots, footage, description)
        return nms([*passing, *(one for one in lasting if overlaps(one.span).sum() < _COVERED * one.span.length)])

    def _changes(self, event: str, change: Change) -> list[Moment]:
        if self._footage:
            found = nms(changes(Evidence(self._footage, describe(change.state, self._encoder)), change.kind))
            if change.kind.is_of_rest and not _has_any(found):
                # The thing may be too small to have a region of its own, while the act is plain to see.
                return nms([*found, *(one for one in self._in_view(event) if one.span.length <= _BRIEF_SECONDS)])
            return [replace(one, score=DOORWAY_SHARE * one.score) for one in found] if change.has_doorway else found
        # If the camera moves, there is no telling what rests. A clip may also show a change from end to end.
        states = [] if change.kind.is_of_rest else self._in_view(change.state)
        found = nms(changes_of(states, change.kind, self._whole.end))
        return found if _has_any(found) else nms([*found, *self._in_view(event)])

    def _excluding(self, event: str, unwanted: Sequence[Query]) -> list[Moment]:
        wanted = (self._as_place(event) or self._in_view(event)) if event else [Moment(self._whole, SURE_ABSENCE)]
        return without(wanted, [moment for one in unwanted for moment in self._in_view(one.event, one.against)])

    def _as_place(self, event: str) -> list[Moment]:
        """Nothing, unless it is what one fixed camera looks at."""
        if not self._footage or category(event) or self._footage.is_among_others:
            return []
        found = nms(as_place(self._footage, describe(event, self._encoder)))
        return found if _has_any(found) else []


def _has_any(moments: list[Moment]) -> bool:
    return bool(moments) and moments[0].score >= DEFAULT_MIN_SCORE
