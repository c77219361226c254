"""Finds an event among the objects of one stretch of a fixed camera."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from whenabouts.core.examples import Example, Examples, Mention, Role
from whenabouts.core.types import Box, Floats, Moment, Span
from whenabouts.query.actions import actions
from whenabouts.query.changes import Change
from whenabouts.query.object_query import ObjectQuery, read_objects
from whenabouts.sources.objects.doings import chance_of
from whenabouts.sources.objects.events import events
from whenabouts.sources.objects.identity import identity, sort_odds
from whenabouts.sources.objects.measures import measures_of
from whenabouts.sources.objects.places import is_at, looks_of
from whenabouts.sources.objects.presence import Matches, at_the_same_time, best_first, together
from whenabouts.sources.objects.recognising import category_chances, chance_of_being, with_feedback
from whenabouts.sources.objects.scorer import chances_from, luck
from whenabouts.sources.objects.subject import subject_of
from whenabouts.sources.objects.watched import Watched
from whenabouts.sources.sameness import otherness

SUREST = 0.95  # so that a search of many hours can stop once it has enough moments this sure
CLIP_SECONDS = 300.0  # a longer video is a recording, whose scene does not set it apart
_UNDETECTED = 0.3  # log odds that a description loses where no detector ran, and a crop may show several things
_ELSEWHERE = 0.05  # of the chance, for what is not by the object that is named
_DIP = 4.0  # seconds for which a crop may fit less well, though it is the same object


class ObjectFinder:
    """Moments come best first. There may be none."""

    def __init__(self, watched: Watched, region: Box | None = None, hours: float = 0, scenes: float = 1) -> None:
        """So many `hours` are searched, and so many times as many `scenes` as this camera has."""
        self.watched, self.region, self.is_among_others = (
            watched,
            region,
            scenes > 1 and watched.paths.duration < CLIP_SECONDS,
        )
        self._is_fixed = watched.paths.objects.backgrounds >= 0
        self.is_always_fixed = bool(self._is_fixed.all())
        self._luck = luck(hours, scenes) + _UNDETECTED * (not watched.classes)
        self._mentions: Sequence[Mention] = ()
        self._examples = Examples()

    def told(self, mentions: Sequence[Mention] = (), examples: Examples | None = None) -> "ObjectFinder":
        """One that holds a query's subject to these names, and learns from these examples."""
        finder = copy(self)
        finder._mentions, finder._examples = mentions, examples or Examples()
        return finder

    def like(self, examples: Examples) -> list[Moment]:
        """The objects that are what the examples show."""
        paths, fits = self.watched.paths, category_chances(self.watched) if len(self.watched.paths) else {}
        chances = np.zeros(len(paths))
        for name in {one.category for one in examples.liked} if fits else ():
            liked: tuple[Example, ...] = tuple(one for one in examples.liked if one.category == name)
            fit = fits[name] if name else np.where(paths.is_scenery, 0.5, 1)
            chances = np.maximum(
                chances, fit * chance_of_being(self.watched, Examples(liked, examples.unliked), name, fit)
            )
        return together(Matches(paths, np.minimum(chances, SUREST), paths.starts, paths.ends, _DIP).one_by_one())

    def knows(self, query: ObjectQuery) -> bool:
        """Whether it is about what moves by itself, which the objects have if anything does."""
        return bool(subject_of(query.looks, self.watched.classes).category)

    def is_needed(self, query: ObjectQuery) -> bool:
        """A brief clip has no scene to tell a description from, so its frames do that better."""
        is_plain = subject_of(query.looks, self.watched.classes).is_plain
        return not self.watched.paths.is_brief or bool(self.region or query.number or (is_plain and not query.place))

    def is_fixed_in(self, span: Span) -> bool:
        first, last = np.searchsorted(self.watched.paths.edges[1:-1], [span.start + 1e-3, span.end - 1e-3])
        return bool(self._is_fixed[first : max(last, first) + 1].mean() >= 0.5)

    def in_view(self, query: ObjectQuery, is_count: bool = False) -> list[Moment]:
        matches = self.matches(query)
        if query.number:
            return matches.in_number(*query.number)
        if is_count:
            found = matches.at_the_peak() if query.is_at_once else matches.for_each_object()
        else:
            found = matches.one_by_one()
        found = [one for one in found if query.seconds[0] <= one.span.length <= query.seconds[1]]
        for other in query.others:
            found = best_first(at_the_same_time(together(found), self.told().in_view(other)))
        return found if is_count else together(found)

    def changes(self, change: Change) -> list[Moment]:
        matches = self.matches(read_objects(change.state))
        return best_first(events(self.watched, matches, change, self.region is None))

    def matches(self, query: ObjectQuery) -> Matches:
        paths = self.watched.paths
        is_there, starts, ends = paths.in_region(self.region) if self.region else (True, paths.starts, paths.ends)
        return Matches(
            paths, np.maximum(self.chances(query), 1e-9) * is_there, starts, ends, 0 if query.doing else _DIP
        )

    def chances(self, query: ObjectQuery) -> Floats:
        if not len(self.watched.paths):
            return np.zeros(0)
        looks = looks_of(self.watched, query)
        chances, subject = self.prior(query), subject_of(looks, self.watched.classes)
        if subject.is_plain:
            chances = chances / (1 + np.exp(-sort_odds(self.watched, subject).clip(-20)))
        else:
            measures = measures_of(self.watched, looks, subject)
            chances = chances * chances_from(measures, chances, self.watched.paths, self._luck, not actions(looks))
        if self._examples:
            chances = with_feedback(self.watched, chances, self._examples, subject)
        for thing, role in self._mentions:
            fit = identity(self.watched, sort := subject_of(thing.sort, self.watched.classes))
            same = chance_of_being(self.watched, thing.examples, sort.category, fit)
            chances = np.minimum(chances, same if role is Role.SUBJECT else otherness(same))
        return np.minimum(chances, SUREST)

    def prior(self, query: ObjectQuery) -> Floats:
        """The chance that each sighting is of the right category, doing the right thing, by the right object."""
        watched = self.watched
        subject, there = subject_of(query.looks, watched.classes), query.place and is_at(watched, query.place)
        chances = identity(watched, subject) * chance_of(watched, query, subject.category in ("person", "animal"))
        return chances if there is None else chances * np.maximum(there, _ELSEWHERE)

    def curve(self, query: ObjectQuery) -> Floats:
        """(frames,) the log odds of the best that is there."""
        paths, matches = self.watched.paths, self.matches(query)
        best = np.full(len(paths.edges) - 1, 1e-3)
        firsts, stops = np.searchsorted(paths.edges[:-1], [paths.starts - 1e-3, paths.ends - 1e-3])
        for at in np.flatnonzero(matches.chances > 1e-3):
            np.maximum(own := best[firsts[at] : stops[at]], matches.chances[at], out=own)
        return np.asarray(np.log(best / (1 - best)))
