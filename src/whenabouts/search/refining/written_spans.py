"""Reads a span from a language model's reply, in the ways that models write one."""

import re

from whenabouts.core.types import Span

_UNIT = r"(?:\s*(?:seconds?|secs?|s)\b)?"
_TIME = rf"""(?<![\w.:])(?<!\D\s-)(?<!^-)
    (?: \d+(?::\d\d?){{1,2}}(?:\.\d+)?
      | \d+(?:\.\d+)?\s*(?:minutes?|mins?|m)(?![a-z])(?:\s*(?:and\s+)?\d+(?:\.\d+)?\s*(?:seconds?|secs?|s)\b)?
      | \d+(?:\.\d+)? ){_UNIT}(?!\d|[.:]\d|\s*%)"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_NAMED = re.compile(
    rf"(?:start|begin)[^\d\n]{{0,24}}?[ :=\"<]({_TIME})\D{{0,60}}?(?:end|finish|stop)[^\d\n]{{0,24}}?[ :=\"<]({_TIME})",
    _FLAGS,
)
_JOINED = re.compile(
    rf"({_TIME})[\s\"'>]*(?:-+>?|→|\N{{EN DASH}}|\N{{EM DASH}}|~|to|until|through|and|,)[\s\"'<]*({_TIME})", _FLAGS
)
_NOT_A_TIME = re.compile(r"(?:frames?|images?|pictures?|steps?)\s*$", re.IGNORECASE)
_SLACK_SECONDS = 1.0  # a model may round past an end


def read_span(reply: str, duration: float) -> Span | None:
    """None unless the reply gives two times, in order, that lie in the video."""
    answer = re.sub(r"<think>.*?(?:</think>|$)", "", reply, flags=re.DOTALL)
    answer = answer.rpartition("<answer>")[2].replace("*", "")
    for match in (*_NAMED.finditer(answer), *_JOINED.finditer(answer)):
        is_list = re.match(r"\s*,\s*\d", answer[match.end() :]) and "," in match[0]
        if is_list or _NOT_A_TIME.search(answer[: match.start()]):
            return None
        start, end = _seconds(match[1]), _seconds(match[2])
        is_inside = start <= end <= duration + _SLACK_SECONDS and start < duration
        return Span(start, min(end, duration)) if is_inside else None
    return None


def _seconds(text: str) -> float:
    numbers = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", text)]
    if "m" in text.lower():
        return 60 * numbers[0] + sum(numbers[1:])
    return sum(number * 60.0**place for place, number in enumerate(reversed(numbers)))
