"""Finds one event in one video: something that is in view, a change, or the absence of something."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np

from whenabouts.combining.constants import DEFAULT_MIN_SCORE
from whenabouts.combining.leaving_out import without
from whenabouts.combining.nms import nms, overlaps_with
from whenabouts.core.examples import Mention, Role
from whenabouts.core.odds import all_log_odds
from whenabouts.core.types import Floats, Moment
from whenabouts.encoders.encoder import Encoder
from whenabouts.query.actions import actions
from whenabouts.query.changes import Change
from whenabouts.query.object_query import ObjectQuery, read_objects
from whenabouts.query.parsing import Query, parse_query
from whenabouts.query.subjects import category, is_category
from whenabouts.sources.change_spans import changes_of
from whenabouts.sources.objects.finder import CLIP_SECONDS, ObjectFinder
from whenabouts.sources.objects.presence import best_first
from whenabouts.sources.objects.whole_frames import SURE_ABSENCE, as_place, category_in_frames, over_the_scene
from whenabouts.sources.shots import constants
from whenabouts.sources.shots.named_things import chances_in_frames, held_to
from whenabouts.sources.shots.relevance_feedback import Leaning, leaning_of, leant
from whenabouts.sources.shots.searched import Searched
from whenabouts.sources.shots.shot_finder import ShotFinder
from whenabouts.sources.shots.styles import chances_of, filmed_so, styled
from whenabouts.sources.shots.timeline import Curves, Timeline
from whenabouts.sources.shots.uncut import has_a_cut, is_uncut, sharpened

_NO_EVIDENCE = 1e-6
_COVERED = 0.2  # of a span


class EventFinder(ShotFinder):
    def __init__(
        self,
        encoder: Encoder,
        timeline: Timeline,
        floor: float,
        searched: Searched,
        objects: ObjectFinder | None,
    ) -> None:
        self._is_uncut = is_uncut(timeline)  # then there are no cuts to fit ends to
        super().__init__(encoder, timeline, floor, not self._is_uncut, searched)
        self._objects, self._whole = objects, timeline.span(0, len(timeline.lengths))
        self._leaning: Leaning | None = None
        self._sides = True

    def moments(self, query: Query) -> list[Moment]:
        if not (query.mentions or query.feedback):
            return self._as_filmed(query)
        of_subject = [one for one in query.mentions if one.role in (Role.SUBJECT, Role.OTHER_THAN)]
        examples, told = query.feedback.examples if query.feedback else None, copy(self)
        told._objects = self._objects and self._objects.told(of_subject, examples)
        told._leaning = leaning_of(examples, query.words_to_see, self._searched, self._encoder) if examples else None
        found, timeline = told._as_filmed(query), self._timeline
        # The frames of one camera differ by little but their objects, which have had their say.
        is_clip = self._whole.length <= constants.CLIP_SECONDS
        if leaning := told._leaning:
            shots = leant([one for one in found if is_clip or not one.paths], leaning, timeline.edges, timeline.vectors)
            found = [*shots, *(one for one in found if one.paths and not is_clip)]
        companions = [thing for thing, role in query.mentions if role is Role.COMPANION]
        for thing, role in of_subject:
            together = [thing, *companions] if role is Role.SUBJECT else [thing]
            chances = np.min([chances_in_frames(one, timeline, self._encoder) for one in together], axis=0)
            shots = held_to([one for one in found if not one.paths], chances, timeline, role is Role.SUBJECT)
            found = [*shots, *(one for one in found if one.paths)]
        for thing in companions:
            there = self.moments(replace(parse_query(thing.sort), mentions=(Mention(thing, Role.SUBJECT),)))
            found = [replace(one, score=min(one.score, _best_during(one, there))) for one in found]
        return best_first(found)

    def _as_filmed(self, query: Query) -> list[Moment]:
        if not query.styles:
            return self._of_words(query)
        chances = self._style_chances(query)
        if query.is_only_style:
            return best_first(styled(chances, self._timeline))
        return best_first(filmed_so(self._of_words(query), chances, self._timeline))

    def _style_chances(self, query: Query) -> Floats:
        return chances_of(query.styles, self._timeline, self._encoder)

    def _of_words(self, query: Query) -> list[Moment]:
        """Unless a question asks when it happens, "a man falls into a pool" may caption a whole shot."""
        found: list[Moment]
        if query.is_unseen and self._objects:
            found = []
        elif query.exclusion:
            found = self._excluding(query.exclusion.wanted, query.unwanted)
        elif query.change and self._objects:
            found = self._objects.changes(query.change)
            found = self._with_shots(found, read_objects(query.change.state), query)
        elif query.change and (query.is_question or (query.change.is_bare and not self._is_uncut)):
            found = self._changes(query.event, query.change)
        else:
            found = self._in_view(query)
        return found or [Moment(self._whole, _NO_EVIDENCE)]

    def best_score(self, query: Query) -> float:
        is_quick = self.is_caption(query) and not query.change
        return super().best_score(query) if is_quick else self.moments(query)[0].score

    def likely_best_score(self, query: Query) -> float:
        """Verdicts seldom lift a span over the one that it was found beside, since they shape the curve too."""
        if not query.feedback or query.change or not self.is_caption(replace(query, feedback=None)):
            return self.best_score(query)
        hasty = copy(self)
        hasty._sides = False
        return hasty.moments(query)[0].score

    def is_caption(self, query: Query) -> bool:
        is_told = query.mentions or query.feedback or query.styles
        return not (self._objects or query.exclusion or is_category(query.event) or is_told)

    def curves(self, event: str) -> Curves:
        curves = super().curves(event)
        if self._leaning and not self._is_uncut:  # or a shot that only the examples pick out would not be proposed
            curves = replace(curves, location=curves.location + self._leaning.odds(self._timeline.vectors))
        return (
            replace(curves, location=sharpened(curves.location, self._timeline.vectors)) if self._is_uncut else curves
        )

    def curve(self, query: Query) -> Floats:
        """(frames,) to be shown beside its moments. For a change, it is of what changes."""
        if query.is_only_style:
            return all_log_odds(self._style_chances(query).clip(1e-2))
        if query.exclusion:
            return np.asarray(-np.max(list(map(self.curve, query.unwanted)), axis=0))
        sought = read_objects(query.change.state if query.change else query.event, query.is_literal)
        if self._objects and self._objects.knows(sought):
            return self._objects.curve(sought)
        return self.curves(query.event).location

    def _in_view(self, query: Query) -> list[Moment]:
        sought = read_objects(query.event, query.is_literal)
        if not (self._objects and self._objects.is_needed(sought)):
            return self._in_frames(query.event, query.against)
        found = self._objects.in_view(sought, query.is_count)
        is_of_a_deed = actions(sought.looks) and not (sought.number or query.is_count or self._objects.region)
        if found and is_of_a_deed and self._whole.length < CLIP_SECONDS:
            found = _timed_by(self._in_frames(query.event, query.against)[0], found)
        return self._with_shots(found, sought, query)

    def _in_frames(self, event: str, against: tuple[str, ...] = ()) -> list[Moment]:
        if is_category(event) and (name := category(event)):
            # Nearly every scene has people, so the scorer has never learnt their absence.
            return nms(category_in_frames(self._timeline, name, self._encoder))
        return self.shots(self.curves(event), self._sides, against)

    def _with_shots(self, found: list[Moment], sought: ObjectQuery, query: Query) -> list[Moment]:
        """The scene fills a fixed camera's frames, and fits any sentence that names part of it.

        So whole frames answer only for what the objects cannot: a slide, the weather, a place among other places, or
        a time when the camera was not fixed.
        """
        if not (objects := self._objects) or objects.region:
            return found
        is_of_scene = not objects.knows(sought) or (objects.is_among_others and not is_category(query.event))
        is_of_scene &= not (objects.knows(sought) and (sought.number or sought.is_at_once))
        if (objects.is_always_fixed and not is_of_scene) or (query.change and query.change.is_bare):
            return found
        shots = self._in_frames(query.event, query.against)
        if not objects.knows(sought) and shots:
            shots[0] = over_the_scene(objects.watched, query.event, shots[0])
        overlaps = overlaps_with([one for one in found if one.score >= DEFAULT_MIN_SCORE])
        shots = [one for one in shots if is_of_scene or not objects.is_fixed_in(one.span)]
        return nms([*found, *(one for one in shots if overlaps(one.span).sum() < _COVERED * one.span.length)])

    def _changes(self, event: str, change: Change) -> list[Moment]:
        # If the camera moves, there is no telling what rests. A clip may also show a change from end to end.
        states = [] if change.kind.is_of_rest else self._in_frames(change.state)
        found = nms(changes_of(states, change.kind, self._whole.end, has_a_cut(self._timeline)))
        return found if _has_any(found) else nms([*found, *self._in_frames(event)])

    def _excluding(self, event: str, unwanted: Sequence[Query]) -> list[Moment]:
        if not event:
            wanted = [Moment(self._whole, SURE_ABSENCE)]
        else:
            wanted = self._as_place(event) or self._in_view(parse_query(event))
        plain = copy(self)
        plain._objects = self._objects and self._objects.told()
        return without(
            wanted,
            [
                moment
                for one in unwanted
                for moment in (plain.moments if one.mentions or one.styles else plain._in_view)(one)
            ],
        )

    def _as_place(self, event: str) -> list[Moment]:
        """Nothing, unless it is what one fixed camera looks at."""
        if not self._objects or category(event) or self._objects.is_among_others:
            return []
        found = nms(as_place(self._objects.watched, event))
        return found if _has_any(found) else []


def _timed_by(shot: Moment, found: list[Moment]) -> list[Moment]:
    """A crop lacks the door that is opened, so in a clip the whole frames tell better when that is done."""
    there = next((one for one in found if one.span.overlap(shot.span)), shot)
    rest = (one for one in found[1:] if not one.span.overlap(shot.span))
    return [replace(there, span=shot.span, score=found[0].score), *rest]


def _has_any(moments: list[Moment]) -> bool:
    return bool(moments) and moments[0].score >= DEFAULT_MIN_SCORE


def _best_during(moment: Moment, others: Sequence[Moment]) -> float:
    return max(
        (one.score for one in others if one.start <= moment.end and moment.start <= one.end), default=_NO_EVIDENCE
    )
