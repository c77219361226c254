"""Finds the period in a sentence: "last night", "between 2 and 4", "on Mondays after 6pm"."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from whenabouts.query.dates import PARTS_OF_DAY, WEEKDAYS
from whenabouts.query.numbers import AMOUNT, NUMBER, amount

Hours = tuple[float, float]  # since midnight; the end may be past 24


class Days(NamedTuple):
    """As `--since` and `--until` take them."""

    since: str | None
    until: str | None
    is_exclusive: bool = False  # as "after Monday" is of Monday


@dataclass(frozen=True)
class Period:
    phrases: tuple[str, ...] = ()  # as they were written
    days: tuple[Days, ...] = ()  # all of them hold
    hours: tuple[Hours, ...] = ()  # on each day, any of them
    weekdays: tuple[int, ...] = ()
    may_describe: bool = True  # it may only tell what the scene looks like, as "at night" may


_PARTS: dict[str, Hours] = PARTS_OF_DAY | {
    "day": (6, 18),
    "daytime": (6, 18),
    "lunchtime": (12, 14),
    "dark": (18, 30),
    "hours": (0, 6),
}
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_UNIT = "(?:min(?:ute)?|hour|day|night|week|month|year)s?"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_DAY = rf"""(?: (?:the\ )?day\ before\ yesterday | (?:the\ )?night\ before\ last | (?:earlier\ )?(?:today|tonight)
    | yesterday | overnight | (?:earlier\ )?this\ (?:morning|afternoon|evening)
    | (?<!the\ )(?:last|this)\ (?:night|evening|weekend|week|month|year) | (?:(?:last|this)\ )?{_WEEKDAY}
    | the\ weekend | {AMOUNT}\ {_UNIT}\ ago | (?:the\ (?:last|past)|past)\ (?:{AMOUNT}\ )?{_UNIT}
    | last\ {AMOUNT}\ {_UNIT}
    | \d{{4}}-\d\d-\d\d | \d\d?[/.]\d\d?[/.]\d{{2,4}}
    | (?:(?:the\ )?{_NTH}(?:\ of)?\ {_MONTH} | {_MONTH}\ (?:the\ )?{_NTH})(?:,?\ \d{{4}})?
    | {_MONTH}\ \d{{4}} | (?:(?<=in\ )|(?<=since\ ))(?:{_MONTH}|(?:19|20)\d\d) )(?:'s)?"""
_PART = r"""(?: (?:the\ |that\ )?(?:morning|afternoon|evening|night(?:-?\ ?time)?|daytime|lunch\ ?time)s?
    | the\ (?:early|small)\ hours | (?<=during\ )the\ day | (?<=after\ )dark )"""
_EACH_WEEK = rf"(?:{_WEEKDAY}s|weekends|weekdays)"
_HALF = r"(?:\ ?[ap]\.?m\b\.?|\ o'?clock)"
_CLEAR_CLOCK = rf"""(?: noon | midday | midnight | \d\d?:\d\d(?::\d\d)?{_HALF}? | (?:\d\d?\.\d\d|{NUMBER}){_HALF}
    | (?:half\ past|(?:a\ )?quarter\ (?:past|to))\ {NUMBER}{_HALF}? )"""
_ENDS_A_PHRASE = r"""(?= $ | [,.?!] | \ ?[-\u2013]
    | \ (?:and|to|until|till|in|on|at|did|was|were|who|how|last|this|tonight|\w+day)\b )"""
_BARE_CLOCK = rf"{NUMBER}{_ENDS_A_PHRASE}"
_ATOM = rf"(?:{_EACH_WEEK}|{_DAY}|{_PART}|{_CLEAR_CLOCK})(?![\w:])"
_POINT = rf"(?:(?:about|around)\ )?(?:(?:,?\ (?:(?:on|at|in|of)\ )?)??(?:{_ATOM}|{_BARE_CLOCK}))+"
_PLAIN = rf"(?=\w)(?:(?:,?\ (?:(?:on|at|in|of)\ )?)??{_ATOM})+"
_FLAGS = re.IGNORECASE | re.VERBOSE
_PHRASE = rf"""(?<![\w'-])(?:(?:some|any)\ ?time\ )?(?:
      (?:(?:between|from)\ |(?={_CLEAR_CLOCK}\ ?(?:[-\u2013]|to\ )))(?P<first>{_POINT})
        (?:\ (?:and|to|until|till)\ |\ ?[-\u2013]\ ?)(?P<last>{_POINT})
    | (?P<word>past(?=\ {_CLEAR_CLOCK})|up\ (?:to|until)|from(?=\ [\w:.\ ]+\ on(?:wards?)?(?:$|[?.,]))
        |since|after|later\ than|before|earlier\ than|until|till|at
        |(?:around|about|by)(?=\ (?:{_CLEAR_CLOCK}|{NUMBER}|lunch)))\ (?P<point>{_POINT})(?:\ onwards?|\ on(?=$|[?.,]))?
    | (?:(?P<during>on(?!\ (?:to(?:day|night)|yesterday|last|this|over))
        |during|within|throughout|from|of|all|for|(?:in|over)(?=\ (?:the\ |{_MONTH}|\d{{4}}\b)))\ )?
        (?P<plain>{_PLAIN})
    | (?P<now>(?:right\ |just\ )?now|currently|at\ the\ moment) )(?![\w-])"""
_ATOMS = rf"""(?<!\w)(?:(?P<weekly>{_EACH_WEEK})|(?P<day>{_DAY})
    |(?P<part>{_PART})|(?P<clock>{_CLEAR_CLOCK}|{NUMBER}))(?!\w)"""
# Those two take a tenth of a second to compile, so they wait for a sentence that may need them.
_MAY_HAVE_ONE = re.compile(
    rf"""\d | day | night | noon | morning | evening | week | month | year | hour | min | lunch | dark | now | current
    | moment | clock | half | quarter | \b[ap]\.?m\b | (?:in|since)\ {_MONTH}
    | (?:between|from|after|than|before|until|till|at|around|about|by|to)\ {NUMBER}""",
    _FLAGS,
)
_IS_A_TOPIC = re.compile(r"\b(?:about|mention(?:s|ed)?|discuss(?:es|ed)?|says?|said|an?|good)\s+$", re.IGNORECASE)
_AFTER = "after", "later than", "past", "from"
_BEFORE = "before", "earlier than", "until", "till", "by", "up to", "up until"
_NOW = "past 5 minutes"
_NIGHT_ENDS = PARTS_OF_DAY["night"][1]


def take_period(sentence: str, is_question: bool) -> tuple[str, Period | None]:
    """The sentence without it. A description has one only at either end, and only if it names a day or a time."""
    found = re.finditer(_PHRASE, sentence, _FLAGS) if _MAY_HAVE_ONE.search(sentence) else ()
    matches = [one for one in found if _is_period(one, is_question)]
    rest = sentence
    for match in reversed(matches):
        rest = f"{rest[: match.start()].rstrip(' ,')} {rest[match.end() :].lstrip(' ,')}"
    rest = re.sub(r" (?=[?.!]*$)", "", rest.strip())
    if not matches:
        return sentence, None
    period = Period(tuple(one[0] for one in matches))
    part = next((name for name in _PARTS if re.search(rf"(?:\b|to|over){name}s?\b", _words(matches, name))), None)
    for match in matches:
        period = _with_phrase(period, match, _PARTS.get(part or ""))
    if not is_question and (period.may_describe or not re.search(r"\w", rest) or not _is_at_an_end(sentence, rest)):
        return sentence, None
    return rest, period


def _words(matches: list[re.Match[str]], part: str) -> str:
    """The words "day" and "hours" name a part of the day only in a phrase."""
    text = " ".join(one[0] for one in matches).lower()
    return text if re.search({"day": "during the day", "hours": "(?:early|small) hours"}.get(part, ""), text) else ""


def _is_at_an_end(sentence: str, rest: str) -> bool:
    return rest.strip("?.! ") in sentence


def _is_period(match: re.Match[str], is_question: bool) -> bool:
    if _IS_A_TOPIC.search(match.string[: match.start()]):
        return False
    if match["now"]:
        return is_question
    atoms = list(re.finditer(_ATOMS, match[0], _FLAGS))
    if (
        match["plain"]
        and not (match["during"] or match[0].lower().startswith("that "))
        and all(one["part"] or one["clock"] for one in atoms)
    ):
        return False  # "the morning post", "high noon"
    if match["plain"] and not match["during"] and re.match(_WEEKDAY, match[0], _FLAGS):
        return is_question  # "black friday"
    return is_question or not all(one["clock"] and re.fullmatch(NUMBER, one[0], _FLAGS) for one in atoms)


def _with_phrase(period: Period, match: re.Match[str], part: Hours | None) -> Period:
    if match["now"]:
        return replace(period, days=(*period.days, Days(_NOW, None)), may_describe=False)
    points = [_atoms(match, name) for name in ("first", "last", "point", "plain") if match[name]]
    word, atoms = (match["word"] or "").lower(), {name: one for point in points for name, one in point.items()}
    is_after, is_before = word in _AFTER, word in _BEFORE
    is_vague = set(atoms) <= {"part"} or (set(atoms) == {"clock"} and atoms["clock"] in ("noon", "midday", "midnight"))
    period = replace(period, may_describe=period.may_describe and is_vague)
    if word == "since" or (points[1:] and all("day" in one for one in points)):
        days = Days(_as_when(points[0]), _as_when(points[1]) if points[1:] else None)
        return replace(period, days=(*period.days, days))
    if "weekly" in atoms:
        name = atoms["weekly"]
        chosen = {"weekends": (5, 6), "weekdays": (0, 1, 2, 3, 4)}.get(name) or (WEEKDAYS.index(name[:-1]),)
        period = replace(period, weekdays=(*period.weekdays, *chosen))
    if "day" in atoms:
        day = _as_when({name: atoms[name] for name in ("day", "part") if atoms.get(name) and _is_named(atoms, name)})
        is_edge = "clock" not in atoms
        days = Days(None if is_before and is_edge else day, None if is_after and is_edge else day)
        period = replace(
            period, days=(*period.days, days._replace(is_exclusive=is_edge and word in ("after", "before")))
        )
    clocks = [one["clock"] for one in points if "clock" in one]
    if clocks:
        is_rough = bool(re.search(r"\b(?:about|around)\b", match[0], re.IGNORECASE))
        return replace(period, hours=_hours(clocks, is_after, is_before, is_rough, part))
    if part and "part" in atoms and not period.hours and not ("day" in atoms and _is_named(atoms, "part")):
        if atoms["part"] != "dark" and (is_after or is_before):
            part = (part[1], max(24, part[1])) if is_after else (0, part[0])
        return replace(period, hours=(part,))
    return period


def _atoms(match: re.Match[str], group: str) -> dict[str, str]:
    found = re.compile(_ATOMS, _FLAGS).finditer(match.string, *match.span(group))
    return {str(one.lastgroup): one[0].lower() for one in found}


def _is_named(atoms: dict[str, str], name: str) -> bool:
    """Whether `--since` knows it."""
    return name == "day" or atoms[name].removeprefix("the ") in PARTS_OF_DAY


def _as_when(point: dict[str, str]) -> str:
    day = re.sub(r"^earlier |'s$", "", point.get("day", "")).replace("overnight", "night")
    day = re.sub(rf"\b{AMOUNT}(?=\ {_UNIT})", lambda one: f"{amount(one[0]):g}", day, flags=_FLAGS)
    day = re.sub(
        r"^the last (?=\D+$)", "past ", re.sub(r"0\.5 hour", "30 minutes", re.sub(r"\bmins?\b", "minutes", day))
    )
    day = "night" if day == "past night" else day
    if "clock" not in point:
        return f"{day} {point.get('part', '')}".strip()
    hours = _PARTS.get(point.get("part", "").removeprefix("the ")) or (_PARTS["night"] if "night" in day else None)
    minutes = round(60 * _likeliest(_readings(point["clock"]), hours or (7, 19))) % (24 * 60)
    return f"{day} {point.get('part', '')} {minutes // 60:02}:{minutes % 60:02}".strip()


def _hours(clocks: list[str], is_after: bool, is_before: bool, is_rough: bool, part: Hours | None) -> tuple[Hours, ...]:
    """An hour with no am or pm is the one in the part of the day that was named, or else the likelier, or else both."""
    starts = _readings(clocks[0])
    if clocks[1:]:
        ends = _readings(clocks[1])
        spans = [(start, start + min((end - start) % 24 or 24 for end in ends)) for start in starts]
        shortest = min(end - start for start, end in spans)
        spans = [one for one in spans if one[1] - one[0] < shortest + 1e-6]
        return tuple(one for one in spans if not part or one[0] == _likeliest([own[0] for own in spans], part) % 24)
    if is_after:
        start = _likeliest(starts, part or (12, 24))
        is_late = start >= _PARTS["night"][0] or start < _NIGHT_ENDS - 24
        return ((start, part[1] if part and part[1] > start else _NIGHT_ENDS - 24 * (start < 6) if is_late else 24),)
    if is_before:
        end = _likeliest(starts, part or (6, 18)) or 24
        return ((part[0] if part and part[0] < end else 0, end),)
    has_minutes = bool(re.search(r"\d[:.]\d|half|quarter", clocks[0])) and starts[0] % 1
    before, after = ((5, 6) if is_rough else (0, 1)) if has_minutes else (30, 30) if is_rough else (15, 15)
    starts = [_likeliest(starts, part)] if part else starts
    return tuple((one - before / 60, one + after / 60) for one in starts)


def _readings(clock: str) -> list[float]:
    if clock in ("noon", "midday", "midnight"):
        return [12.0 * (clock != "midnight")]
    shift = 0.5 * clock.startswith("half") + 0.25 * ("quarter past" in clock) - 0.25 * ("quarter to" in clock)
    digits = re.search(rf"(\d\d?)[:.](\d\d)(?::(\d\d))?|({NUMBER})", re.sub(r".*\b(?:past|to) ", "", clock), _FLAGS)
    assert digits
    hour = amount(digits[1] or digits[4])
    rest = shift + int(digits[2] or 0) / 60 + int(digits[3] or 0) / 3600
    if half := re.search(r"([ap])\.?m\.?$", clock):
        return [hour % 12 + 12 * (half[1] == "p") + rest]
    return [hour + rest] if hour > 12 or clock.startswith("0") else [hour % 12 + rest, hour % 12 + 12 + rest]


def _likeliest(readings: list[float], hours: Hours) -> float:
    """The small hours of a night are past 24."""
    choices = [one + day for one in readings for day in ((0, 24) if hours[1] > 24 else (0,))]
    return min(choices, key=lambda one: (not hours[0] <= one < hours[1], abs(one - sum(hours) / 2)))
