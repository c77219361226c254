"""The answer in words, which comes before the moments."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from whenabouts.core.sorting import Sort, sort_matches
from whenabouts.core.times import format_day, format_length, format_time
from whenabouts.core.types import SEEN, Match
from whenabouts.core.wording import count
from whenabouts.query.lexicon import is_plural, singular
from whenabouts.query.object_query import read_objects
from whenabouts.query.parsing import Query
from whenabouts.query.questions.question import Ask, Unanswered
from whenabouts.query.subjects import category
from whenabouts.search.answers.coverage import Coverage, on_the_clock
from whenabouts.search.answers.understanding import is_only_pictured, to_the_minute, with_stand_in

_PLURALS = {"a person": "people", "a vehicle": "vehicles", "an animal": "animals", "something": "other things"}
_OF_CATEGORY = {"person": "people", "vehicle": "vehicles", "animal": "animals"}


class Findings(NamedTuple):
    matches: list[Match]
    total: int  # before any were picked
    is_cut_short: bool  # there are more, which were not looked for
    is_doubtful: bool
    coverage: Coverage
    obstacles: Sequence[str]  # why something may not have been found
    peak: str | None
    is_there: bool = False  # what was not seen to come or to go


def headline(query: Query, found: Findings) -> tuple[str, bool]:
    """With whether it answers the question."""
    question, matches, coverage = query.question, found.matches, found.coverage
    if unanswered := [one for one in question.unanswered if not _is_in_words(one, matches)]:
        reasons = groupby(unanswered, lambda one: one.reason)
        why = "; ".join(" and ".join(f'"{one.words}"' for one in own) + f": {reason}" for reason, own in reasons)
        if matches:
            return f"Cannot answer {why}. {count(len(matches), 'moment')} may help.", False
        rest = with_stand_in(query.text, *unanswered)
        return f"Cannot answer {why}." + (f' Without that, ask "{rest}"' if rest and query.is_unseen else ""), False
    if not (coverage.cameras or coverage.others):
        then = " ".join(question.period.phrases) if question.period else to_the_minute(coverage.filters.period)
        where = f" by {' or '.join(coverage.filters.cameras)}" * bool(coverage.filters.cameras)
        why = f"nothing was recorded{where} {then}".strip() if then or where else "no video passes the filters"
        return f"Cannot tell: {found.obstacles[0] if found.obstacles else why}.", False
    if found.obstacles and not matches:
        return f"Cannot tell: {'; '.join(dict.fromkeys(found.obstacles))}.", False
    if not (matches or found.peak):
        but = (
            f' But "{query.named(query.change.state)}" is in view at times.' if found.is_there and query.change else ""
        )
        return f"{_nothing(query, found)}{but} {coverage}", True
    if question.ask is Ask.HOW_MANY and question.counted and not all(one.paths for one in matches):
        return (
            f"Cannot count {question.counted} without a fixed camera. They are in {count(len(matches), 'moment')}.",
            False,
        )
    text = _something(query, found)
    doubts = ["That is uncertain, so look at it."] * found.is_doubtful + [f"But {one}." for one in found.obstacles[:1]]
    rests_on_all = query.needs_all or query.pick
    has_gaps = rests_on_all and coverage.has_gaps
    return " ".join([text, *doubts, *[str(coverage)] * bool(has_gaps)]), True


def seconds_of(matches: Iterable[Match]) -> float:
    """Where two overlap, that time counts once."""
    total, ends = 0.0, dict[object, float]()
    for camera, span in sorted(map(on_the_clock, matches), key=lambda one: one[1]):
        last = ends.get(camera, span.start)
        total, ends[camera] = total + max(span.end - max(span.start, last), 0), max(last, span.end)
    return total


def tally(matches: Iterable[Match]) -> str:
    """Of activity: "3 people, 1 vehicle and 2 sounds"."""
    counts = Counter(_PLURALS.get(one.query, "") if SEEN in one.sources else "sounds" for one in matches)
    *first, last = [_so_many(counts[name], name) for name in (*_PLURALS.values(), "sounds") if counts[name]] or [
        "nothing"
    ]
    return f"{', '.join(first)} and {last}" if first else last


def _is_in_words(part: Unanswered, matches: Sequence[Match]) -> bool:
    return part.stand_in != "when" and any(
        part.words.lower() in text.lower() for one in matches for text in one.texts.values()
    )


def _nothing(query: Query, found: Findings) -> str:
    ask = query.question.ask
    if query.pick and found.total:
        return f"There is no {query.pick}: it happened only {_times(found.total)}."
    if is_only_pictured(query.main) and ask not in (Ask.HOW_MANY_TIMES, Ask.HOW_OFTEN):
        return f'{"No, nothing" if ask is Ask.WHETHER else "Nothing"} like "{query.named(query.main.event)}" was found.'
    if ask and ask.is_count:
        return f"{_so_many(0, query.question.counted or 'times')}."
    if ask is Ask.UNUSUAL:
        return "Nothing unusual."
    if ask is Ask.WHETHER:
        return "No."
    if query.main.is_activity:
        return "Nothing moved or was heard."
    return "Nobody." if ask is Ask.WHO and category(query.main.event) == "person" else "It was not found."


def _something(query: Query, found: Findings) -> str:
    question, matches = query.question, sort_matches(found.matches, Sort.TIME)
    ask, number, has_several = question.ask, len(matches), len(list(found.coverage.videos)) > 1
    each = tally(matches) if query.main.is_activity else _so_many(number, _noun(query, matches))

    def when(match: Match, with_length: bool = True) -> str:
        lasts = with_length and not query.main.change and match.clock_length >= 0.5
        return _when(match, has_several) + f", for {format_length(match.clock_length)}" * lasts

    if found.peak:
        return f"{str(ask).capitalize()} {found.peak}, with {each}."
    if ask is Ask.UNUSUAL:
        return f"{count(number, 'unusual event')}."
    if query.pick and number == 1:
        which = str(query.pick).capitalize()
        return f"{'Yes. ' * (ask is Ask.WHETHER)}{which} {when(matches[0])}."
    if query.pick and ask is not Ask.HOW_LONG:
        return f"The {query.pick}: {', '.join(_when(one, has_several) for one in matches)}."
    if ask is Ask.HOW_LONG:
        total, lengths = format_length(seconds_of(matches)), [one.clock_length for one in matches]
        least, most, mean = map(format_length, (min(lengths), max(lengths), sum(lengths) / number))
        spread = f"{least} each" if least == most else f"{least} to {most}, and {mean} on average"
        return (
            f"{total} in all: {number:,} times of {spread}." if number > 1 else f"{total}, {when(matches[0], False)}."
        )
    if ask is Ask.HOW_OFTEN and number > 1:
        return f"{_times(number).capitalize()}, or about once in {format_length(found.coverage.seconds / number)}."
    if ask is Ask.HOW_MANY and read_objects(query.main.event).is_at_once:
        return f"{each} at once, {when(matches[-1], False)}."
    if ask in (Ask.HOW_MANY_TIMES, Ask.HOW_OFTEN):
        return f"{count(number, 'time')}."
    if ask is Ask.WHO and found.is_cut_short:
        return f"More than {count(number - 1, 'moment')}."
    if ask in (Ask.HOW_MANY, Ask.WHO, Ask.WHAT) or query.main.is_activity:
        return f"{'Yes: ' * (ask is Ask.WHETHER)}{each}."
    if found.is_cut_short:
        told = f"more than {count(number - 1, 'time')}"
    elif number == 1:
        told = when(matches[0])
    else:
        last = _when(matches[-1], has_several)
        told = f"{_times(number)}, first {when(matches[0], False).removesuffix(_day_of(matches[-1]))} and last {last}"
    opening = "Possibly, " if found.is_doubtful else "Yes, "
    return f"{opening}{told}." if ask is Ask.WHETHER else f"{told[0].upper()}{told[1:]}."


def _noun(query: Query, matches: Sequence[Match]) -> str:
    if not all(one.paths for one in matches):
        return "moments"
    return query.question.counted or _OF_CATEGORY.get(category(query.main.event) or "", "times")


def _so_many(number: int, plural: str) -> str:
    noun = plural if is_plural(plural) or plural in _PLURALS.values() else "times"
    return f"{number:,} {singular(noun) if number == 1 else noun}"


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def _when(match: Match, is_among_several: bool) -> str:
    if isinstance(match.recorded_at, datetime):
        return f"at {match.recorded_at:%H:%M:%S}{_day_of(match)}"
    return f"at {format_time(match.start)}" + f" in {match.video.name}" * is_among_several


def _day_of(match: Match) -> str:
    return format_day(match.recorded_at) if isinstance(match.recorded_at, datetime) else ""
