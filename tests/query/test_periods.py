"""Periods as people type them."""

from datetime import date, datetime

import pytest

from whenabouts import InputError
from whenabouts.query.dates import read_period

pytestmark = pytest.mark.usefixtures("in_berlin")

NOW = datetime(2026, 12, 30, 10)  # a Wednesday


def period(since, until, now=NOW):
    return " to ".join(f"{time:%m-%d %H:%M}" for time in read_period(since, until, now))


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        (" Yesterday ", "12-29 00:00", "12-30 00:00"),
        ("yesterday 2am", "12-29 02:00", None),
        ("yesterday 14.30", "12-29 14:30", None),
        ("last night", "12-29 18:00", "12-30 06:00"),
        ("last night at 2am", "12-30 02:00", None),
        ("2:30 last night", "12-30 02:30", None),
        ("last night at 11", "12-29 23:00", None),
        ("last night at midnight", "12-30 00:00", None),
        ("monday night", "12-28 18:00", "12-29 06:00"),
        ("2 nights ago", "12-28 18:00", "12-29 06:00"),
        ("the night before last", "12-28 18:00", "12-29 06:00"),
        ("yesterday evening at 8", "12-29 20:00", None),
        ("this morning", "12-30 05:00", "12-30 12:00"),
        ("last weekend", "12-26 00:00", "12-28 00:00"),
        ("last wednesday", "12-23 00:00", "12-24 00:00"),
        ("last week", "12-21 00:00", "12-28 00:00"),
        ("the last 3 days", "12-27 10:00", "12-30 10:00"),
        ("2h ago", "12-30 08:00", None),
        ("22:00", "12-29 22:00", None),
        ("2026-12-29 14.01", "12-29 14:01", None),
        ("2026-12-29T14.01.30", "12-29 14:01", None),
        ("25.12.2026 14h30", "12-25 14:30", None),
        ("2026-03-04", "03-04 00:00", "03-05 00:00"),
        ("2026/03/04 2pm", "03-04 14:00", None),
        ("25/04/2026", "04-25 00:00", "04-26 00:00"),
        ("December 2025", "12-01 00:00", "01-01 00:00"),
        ("2026-07-01T10:00Z", "07-01 12:00", None),
        ("2026-07-01 10:00 UTC", "07-01 12:00", None),
        (date(2026, 3, 4), "03-04 00:00", "03-05 00:00"),
    ],
)
def test_one_end(text, start, end):
    first, last = read_period(text, None, NOW)[0], read_period(None, text, NOW)[1]
    assert (f"{first:%m-%d %H:%M}", f"{last:%m-%d %H:%M}") == (start, end or start)


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        ("22:00", "06:00", "12-29 22:00 to 12-30 06:00"),
        ("9am", "5pm", "12-30 09:00 to 12-30 17:00"),
        ("2026-03-01 14:00", "14:10", "03-01 14:00 to 03-01 14:10"),
        ("2026-03-28 22:00", "6am", "03-28 22:00 to 03-29 06:00"),  # summer time begins in between
        ("2026-03-01T22:00+09:00", "06:00", "03-01 14:00 to 03-01 22:00"),
        ("yesterday 6pm", "midnight", "12-29 18:00 to 12-30 00:00"),
        ("22:00", "yesterday 6am", "12-28 22:00 to 12-29 06:00"),
        ("22:00", "today", "12-29 22:00 to 12-31 00:00"),
        ("monday", "friday", "12-28 00:00 to 01-02 00:00"),
        ("1 december", "monday", "12-01 00:00 to 12-29 00:00"),
    ],
)
def test_an_end_with_no_day_follows_the_other(since, until, expected):
    assert period(since, until) == expected


def test_a_night_or_a_weekend_that_has_not_ended():
    small_hours = datetime(2026, 12, 27, 1, 30)  # of a Sunday
    for night in ("last night", "tonight"):
        assert period(night, night, small_hours) == "12-26 18:00 to 12-27 06:00"
    assert period("this weekend", "this weekend", small_hours) == "12-26 00:00 to 12-28 00:00"
    assert period("last weekend", "last weekend", small_hours) == "12-19 00:00 to 12-21 00:00"


@pytest.mark.parametrize(
    "text", ["", "banana", "5", "03/04/2026", "14.01", "2026-13-01", "yesterday 25:00", "yesterday 2", "March 2pm"]
)
def test_an_unclear_time_is_refused(text):
    with pytest.raises(InputError, match="write"):
        read_period(text, None)
