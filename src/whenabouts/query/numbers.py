"""Numbers and lengths of time, in words or in digits."""

import re

_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()
_TENS = "twenty thirty forty fifty sixty".split()
_VAGUE = {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "half": 0.5, "couple of": 2, "few": 3}
_SECONDS = {"sec": 1, "min": 60, "hou": 3600, "day": 86400}

NUMBER = rf"(?:\d+(?:\.\d+)?|(?:{'|'.join(_TENS)})(?:[-\ ](?:{'|'.join(_ONES[:9])})\b)?|(?:{'|'.join(_ONES)})\b)"
AMOUNT = rf"(?:{NUMBER}|half(?:\ an?)?|(?:an?\ )?(?:couple\ of|few)|an?\b)"
LENGTH = rf"{AMOUNT}\ (?:sec(?:ond)?|min(?:ute)?|hour|day)s?\b"


def with_plain_lengths(text: str) -> str:
    """With it, "25s or more" becomes "at least 25 seconds"."""
    units = {"s": "seconds", "m": "minutes", "h": "hours"}
    text = re.sub(
        r"\b(\d+) ?(?:(s)|(m)ins?|(h)(?:rs?)?)\b(?<![12]\d\d0s)",
        lambda one: f"{one[1]} {units[one[one.lastindex or 0]]}",
        text,
    )
    return re.sub(
        rf"({LENGTH}) or (more|longer|less)\b",
        lambda one: f"at {'most' if one[2] == 'less' else 'least'} {one[1]}",
        text,
    )


def amount(words: str) -> float:
    words = re.sub(r"^an? (?=\w)", "", words.lower())
    if words in _VAGUE or words[0].isdigit():
        return float(_VAGUE.get(words, words))
    return sum(_ONES.index(one) + 1 if one in _ONES else 10 * _TENS.index(one) + 20 for one in re.split("[- ]", words))


def seconds_in(length: str) -> float:
    number, _, unit = length.lower().rpartition(" ")
    return amount(number) * _SECONDS[unit[:3]]
