"""Turns the period and the camera that a sentence names into filters."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta

from whenabouts.core.errors import InputError
from whenabouts.query.dates import read_period
from whenabouts.query.parsing import Query
from whenabouts.query.questions.periods import Days, Hours, Period
from whenabouts.query.questions.question import Unanswered
from whenabouts.search.filters import Filters, real_paths
from whenabouts.store.indexed_video import IndexedVideo

WEEK = timedelta(days=7)

_MUCH_SECONDS = 12 * 3600
_ROUGHLY = 0.3


def narrowed(query: Query, filters: Filters, videos: Sequence[IndexedVideo]) -> tuple[Query, Filters]:
    """What the sentence says holds as well as the `filters` do. A time that cannot be read is left unanswered."""
    if camera := query.question.camera:
        if filters.cameras:
            allowed, _ = Filters(cameras=filters.cameras, only=filters.only).choose(videos)
            filters = replace(filters, only=real_paths(allowed))
        filters = replace(filters, cameras=(camera,))
    if not (period := query.question.period):
        return query, filters
    try:
        return query, within(period, filters)
    except InputError as error:
        unanswered = *query.question.unanswered, Unanswered(period.phrases[0], str(error))
        question = replace(query.question, period=None, unanswered=unanswered)
        return replace(query, question=question), replace(filters, only=())


def within(period: Period, filters: Filters) -> Filters:
    days = (_with_its_night(*_ends(one), period.hours) for one in period.days)
    starts, ends = zip(*days, (filters.since, filters.until), strict=True)
    since, until = max(filter(None, starts), default=None), min(filter(None, ends), default=None)
    return replace(filters, since=since, until=until, hours=period.hours, weekdays=period.weekdays)


def or_the_last_week(filters: Filters, videos: Sequence[IndexedVideo]) -> Filters:
    """For a list of all that happened, where no start is given."""
    fixed = [one for one in filters.choose(videos)[0] if one.has_objects]
    starts = [one.capture.start for one in fixed if one.capture.start]
    is_little = sum(one.duration for one in fixed) < _MUCH_SECONDS
    if filters.since or is_little or not starts or max(starts) - min(starts) <= WEEK:
        return filters
    end = max(starts).astimezone().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
    return replace(filters, since=end - WEEK, until=min(end, filters.until or end))


def _with_its_night(
    start: datetime | None, end: datetime | None, hours: Sequence[Hours]
) -> tuple[datetime | None, datetime | None]:
    """The small hours of "Monday after 10pm" are Tuesday's."""
    if start and end and start.time() == end.time() == time.min and (over := max([0, *(one[1] - 24 for one in hours)])):
        return start + timedelta(hours=over), end + timedelta(hours=over)
    return start, end


def _ends(days: Days) -> tuple[datetime | None, datetime | None]:
    if days.is_exclusive:
        return read_period(days.until, days.since)[::-1]
    if days.since == days.until:  # read apart, since an end with no day would follow the start
        start, end = read_period(days.since, None)[0], read_period(None, days.until)[1]
        if start and end and end - start < timedelta(seconds=1):  # "ten minutes ago"
            slack = _ROUGHLY * (datetime.now().astimezone() - start)
            return start - slack, end + slack
        return start, end
    return read_period(days.since, days.until)
