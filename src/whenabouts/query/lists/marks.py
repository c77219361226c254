"""The marks that begin the items of a list, and items that share a line."""

import re
from collections.abc import Iterator
from itertools import pairwise

from whenabouts.query.lists.headings import Topic, topic_of

_STEP_WORD = r"(?:step|item|schritt|[eé]tape|paso|passo|stap)"
NUMBER = re.compile(
    rf"""(?:\#+\s*)? [*_]*
    (?: {_STEP_WORD} \s* \#? \d+ (?:\.\d+)* (?:\s+of\s+\d+)? [*_]* \s* [.:)\u2013\u2014-]*
      | step \s+ (?:one|two|three|four|five|six|seven|eight|nine|ten) [*_]* \s* (?:[.:)\u2013\u2014-]+|$)
      | [(\[]? (?P<number> \d+ (?:\.\d+)* )
        (?: \.?[)\]] | [.:](?!\d) | \s+[\u2013\u2014-]\s | (?=\t) | [\u3001\uff0e\uff09] | \ufe0f?\u20e3 )
      | (?<=\#) \d+ \s | [\u2460-\u2473\u2776-\u277f] )
    [*_]* \s*""",
    re.IGNORECASE | re.VERBOSE,
)
# "2.1 Remove the lid" and "3 Serve". These could be amounts, so they count only in a sequence.
BARE_NUMBER = re.compile(r"(?:#+\s*)?(?P<number>\d{1,3}(?:\.\d{1,2})*)(?:\s+(?=[A-ZÀ-Þ])|$)")
_NOON = r"(?i:\s?[ap]\.?m\b\.?)"
_CLOCK = (
    rf"(?:\d\d?(?:[:h][0-5]\d){{1,2}}{_NOON}?|\d\d?(?:\.[0-5]\d)?{_NOON}|\d\d?\.[0-5]\d(?=\s*[\u2013\u2014-]|\s+[A-Z]))"
)
TIME = re.compile(
    rf"[*_(\[]*(?:(?:{_CLOCK}|\d\d?)\s*(?:[\u2013\u2014-]|to)\s*)?{_CLOCK}[*_)\]]*(?:\s*[:|\u2013\u2014-][*_]*\s+|\s+|$)"
)
LETTER = re.compile(r"\(?(?:[a-z]|[ivx]+)[.)]\s+", re.IGNORECASE)
_DOTS = "•◦▪▫‣·●○■□☐☑✓✔▢►▶➤→\uf0b7"
BULLET = re.compile(rf"(?:[-*+\u2013\u2014]\s+|-(?=[^\W\d])|[{_DOTS}]\s*)(?:\[[ xX]\]\s*)?|\[[ xX]\]\s*")

_INLINE = re.compile(
    rf"(?<!\S)(?:(?i:{_STEP_WORD}) ?(\d{{1,3}})\b|\(?(\d{{1,3}}|[a-z])\)(?=\s)|(\d{{1,3}})\.(?=\s|[^\W\d]))"
)
_LABEL = re.compile(r"(?:^|(?<=[.;!] ))[*_]*([^\W\d][\w' ]{2,30})[*_]*:[*_]*\s")
_CLAUSE_ENDS = tuple(".!?;,:")


def number_of(line: str) -> int | None:
    digits = (mark := NUMBER.match(line)) and re.search(r"\d{1,6}", mark[0])
    return int(digits[0]) if digits else None


def split_items(line: str, next_number: int | None, is_only_list: bool) -> Iterator[str]:
    """A line for each item, where a heading and its items, or several items, were pasted as one line.

    `next_number` begins the next numbered line. Unless `is_only_list`, an item must follow a punctuation mark.
    """
    for part in _cut(line, _heading_cuts(line)):
        for piece in _cut(part, _number_cuts(part, next_number, is_only_list) or _mark_cuts(part, is_only_list)):
            yield piece.rstrip(";,") if len(piece) < len(line) else piece


def _cut(line: str, places: list[int]) -> list[str]:
    pieces = (line[first:stop].strip() for first, stop in pairwise([0, *places, len(line)]))
    return [piece for piece in pieces if piece] or [line]


def _heading_cuts(line: str) -> list[int]:
    """Around the "Method:" in "Ingredients: eggs. Method: boil them"."""
    if NUMBER.match(line) or BULLET.match(line):
        return []
    cuts = []
    for label in _LABEL.finditer(line):
        topic = topic_of(label[1])
        cuts += [label.start(), label.end()] if topic is Topic.STEPS else [label.start()] if topic else []
    return cuts


def _number_cuts(line: str, next_number: int | None, is_only_list: bool) -> list[int]:
    """Before marks of one style that count up. The 2 in "1. Heat to gas mark 2. Wait" is none, if a "2." follows."""
    places: dict[tuple[int | None, int], list[int]] = {}  # by style and value
    for mark in _INLINE.finditer(line):
        value = mark[mark.lastindex or 0]
        places.setdefault((mark.lastindex, int(value) if value.isdigit() else 1000 + ord(value)), []).append(
            mark.start()
        )

    def follows_a_clause(place: int) -> bool:
        return line[max(place - 8, 0) : place].rstrip().endswith(_CLAUSE_ENDS)

    for (style, value), (first, *_) in places.items():
        if first and not (value in (1, 1000 + ord("a")) and follows_a_clause(first) and not NUMBER.match(line)):
            continue
        cuts = [first]
        while (value := value + 1) != next_number:
            later = [place for place in places.get((style, value), ()) if place > cuts[-1]]
            if not (later := [*filter(follows_a_clause, later), *(later if is_only_list else ())]):
                break
            cuts.append(later[0])
        if len(cuts) > 1:
            return cuts
    return []


def _mark_cuts(line: str, is_only_list: bool) -> list[int]:
    """Before bullets, or the times of an agenda."""
    if TIME.match(line):
        return [gap.end() for gap in re.finditer(r"[.,;|] +(?=\d)", line) if TIME.match(line, gap.end())]
    if dot := re.search(rf"(?:^|: {{0,8}})([{_DOTS}])", line):
        return [one.start() for one in re.finditer(dot[1], line)]
    if is_only_list and (dash := re.match(r"([-*]) ", line)):
        return [one.start() for one in re.finditer(rf"(?<=[.;!] )[{dash[1]}] ", line)]
    return []
