"""Tells what each line of a recipe, a manual or an agenda is: a heading, a marked item, a remark or plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby, pairwise

from whenabouts.query.lists import marks
from whenabouts.query.lists.headings import Topic, is_remark, topic_of


class Kind(Enum):
    NUMBER = auto()
    TIME = auto()
    BULLET = auto()
    LETTER = auto()
    PLAIN = auto()
    HEADING = auto()
    REMARK = auto()


@dataclass(eq=False)
class TextLine:
    kind: Kind
    text: str  # without its mark
    written: str
    indent: int = 0
    is_after_blank: bool = False
    number: str = ""  # such as "2.1"


MARKS = {
    Kind.TIME: marks.TIME,
    Kind.NUMBER: marks.NUMBER,
    Kind.BULLET: marks.BULLET,
    Kind.LETTER: marks.LETTER,
}
_RULE = re.compile(r"([-=*_~])\1{2,}")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\u200b\u2060\ufeff]")  # a terminal's colours, and marks of no width
_BOLD = re.compile(r"(\*\*|__)[^*_]+\1")
_HEADING_WORDS = 6


def read_lines(text: str) -> list[TextLine]:
    """Without blank lines and rules."""
    lines, is_after_blank = list[TextLine](), False
    for written, indent in _one_item_a_line(list(_without_tables(_UNSEEN.sub("", text).splitlines()))):
        if written and not _RULE.fullmatch(written):
            lines.append(_line(written, indent, is_after_blank))
        elif written and lines and not is_after_blank and lines[-1].kind is Kind.PLAIN:
            lines[-1].kind = Kind.HEADING  # underlined
        is_after_blank = not written or bool(_RULE.fullmatch(written))
    _find_bare_numbers(lines)
    _find_bare_headings(lines)
    return lines


def _without_tables(lines: list[str]) -> Iterator[str]:
    """A Markdown table becomes a list of its wordiest column, under its header."""
    for is_table, group in groupby(lines, key=lambda line: line.lstrip().startswith("|")):
        if not is_table:
            yield from group
            continue
        rows = list(group)
        if len(rows) > 1 and _TABLE_RULE.fullmatch(rows[1]):
            yield f"# {rows.pop(0)}"
        cells = [row.strip().strip("|").split("|") for row in rows if not _TABLE_RULE.fullmatch(row)]
        letters: dict[int, int] = {}
        for column, cell in (pair for row in cells for pair in enumerate(row)):
            letters[column] = letters.get(column, 0) + sum(map(str.isalpha, cell))
        wordiest = max(letters, key=letters.__getitem__, default=0)
        yield from (f"- {row[min(wordiest, len(row) - 1)].strip()}" for row in cells)


def _one_item_a_line(lines: list[str]) -> Iterator[tuple[str, int]]:
    """Each with its indent."""
    numbers = [marks.number_of(line.strip()) for line in lines]
    numbered = sum(number is not None for number in numbers)
    following: list[int | None] = [None] * (len(lines) + 1)
    for at in reversed(range(len(lines))):
        following[at] = following[at + 1] if numbers[at] is None else numbers[at]
    for line, next_number in zip(lines, following[1:], strict=True):
        indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        yield from ((item, indent) for item in marks.split_items(line.strip(), next_number, numbered <= 1))


def _line(written: str, indent: int, is_after_blank: bool) -> TextLine:
    for kind, pattern in MARKS.items():
        if mark := pattern.match(written):
            text = written[mark.end() :]
            if time := marks.TIME.match(text):  # "1. 9:00 Welcome"
                text = text[time.end() :]
            return TextLine(kind, text, written, indent, is_after_blank, mark.groupdict().get("number") or "")
    if written.startswith("#") or written.rstrip("*_").endswith((":", "\uff1a")):
        kind = Kind.HEADING
    else:
        kind = Kind.REMARK if is_remark(written) else Kind.PLAIN
    return TextLine(kind, written, written, indent, is_after_blank)


def _find_bare_numbers(lines: list[TextLine]) -> None:
    marked = [(line, mark) for line in lines if (mark := marks.BARE_NUMBER.match(line.written))]
    for pair in pairwise((line, mark) for line, mark in marked if line.kind is not Kind.TIME or "." in mark[0]):
        (*head, last), (*next_head, next_last) = (mark["number"].split(".") for _, mark in pair)
        is_next = (head, int(last) + 1) == (next_head, int(next_last))
        if is_next or (next_head and next_last == "1"):
            for line, mark in pair:
                line.kind, line.text, line.number = Kind.NUMBER, line.written[mark.end() :], mark["number"]
    for line, below in pairwise(lines):  # "2. Cooking" above "2.1 Boil", and "1. Tools" above its bullets
        is_parent = bool(line.number) and below.number.startswith(f"{line.number}.")
        if is_parent or (line.number and below.kind is Kind.BULLET and topic_of(line.text) is Topic.SUPPLIES):
            line.kind = Kind.HEADING


def _find_bare_headings(lines: list[TextLine]) -> None:
    """With no colon and no #. In "Introduction, Method, Results", a line each, none is one."""
    plain = [line for line in lines if line.kind is Kind.PLAIN]
    topics = {line: topic_of(line.text) for line in plain if len(line.text.split()) <= _HEADING_WORDS}
    is_recipe = any(topics.get(line) and line.text.lower().lstrip("*_").startswith(("ingr", "zutat")) for line in lines)
    stands_out = {line for line in topics if line.text.isupper() or _BOLD.fullmatch(line.text)}
    if 2 * len(stands_out) > len(lines):  # that is how all of it is written
        stands_out = set()
    is_one_list = len(plain) == len(lines) and len({line.is_after_blank for line in lines[1:]}) == 1
    for above, line, below in zip([None, *lines], lines, lines[1:], strict=False):
        if line not in topics or (above and not above.text):  # "Step 1" may stand on a line of its own
            continue
        if above:
            is_set_apart = above.kind is not Kind.PLAIN or (line.is_after_blank and not below.is_after_blank)
        else:
            is_set_apart = not is_one_list or topics[line] is Topic.STEPS or line in stands_out
        is_known = topics[line] and (is_recipe or line in stands_out)
        is_placed = is_set_apart or below.kind is not Kind.PLAIN
        if is_known or (topics[line] and is_placed) or (line in stands_out and (is_placed or len(stands_out) > 1)):
            line.kind = Kind.HEADING
