"""Finds the steps in a recipe, a manual, an agenda or a script, as people write and paste them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from whenabouts.core.errors import InputError
from whenabouts.core.limits import MAX_STEPS
from whenabouts.core.wording import count, listed
from whenabouts.query.actions import is_verb
from whenabouts.query.lists.headings import Topic, topic_of
from whenabouts.query.lists.lines import MARKS, Kind, TextLine, read_lines

_NO_STEPS = (Topic.SUPPLIES, Topic.ASIDE)
_ORDERED = (Kind.NUMBER, Kind.TIME)
_AMOUNT = re.compile(r"[\d¼½¾⅓⅔⅛]|an? (?:pinch|handful|dash|knob|bunch|splash) of", re.IGNORECASE)
_ABBREVIATIONS = "mr mrs ms dr prof st approx ca no fig vs tsp tbsp oz lb lbs e.g i.e".split()
_SENTENCE_END = re.compile(
    "".join(rf"(?<!\b{re.escape(one)}\.)" for one in _ABBREVIATIONS)
    + r"(?<!\s[a-z]\.)(?<!^[a-z]\.)(?<!\.\.)(?<=[.!?])\s+|(?<=[\u3002\uff01])(?=.)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(";|->|=>|→")
_STOPS = (".", "!", "?", "\u3002")
_WRAPPED_CHARACTERS = 40  # a shorter line was not broken for its length
_MOST_WORDS = 50  # about what an encoder reads, so a longer paragraph is split
_SHOWN_LINES, _SHOWN_CHARACTERS = 12, 60


@dataclass(frozen=True)
class Steps:
    steps: list[str]
    skipped: list[str]  # titles, headings, ingredients, notes

    @property
    def summary(self) -> str:
        quoted = [f'"{line[:_SHOWN_CHARACTERS]}{"..." * (len(line) > _SHOWN_CHARACTERS)}"' for line in self.skipped]
        others = f" Not taken as steps: {listed(quoted, _SHOWN_LINES)}" if quoted else ""
        return f"Took {count(len(self.steps), 'step')}.{others}"


@dataclass
class _Section:
    heading: TextLine | None
    topic: Topic | None
    lines: list[TextLine] = field(default_factory=list)
    mark: Kind | None = None  # of its steps


Step = tuple[str, list[TextLine]]  # with the lines that it was read from


def parse_steps(text: str) -> Steps:
    _check_length(sum(bool(line.strip()) for line in text.splitlines()))
    lines = read_lines(text)
    _check_length(len(lines))  # one line may have held many items
    sections = [one for one in _without_supplies(_sections(lines)) if one.lines and one.topic not in _NO_STEPS]
    _choose_marks(sections)
    found = [step for section in _with_steps(sections) for step in (_marked if section.mark else _unmarked)(section)]
    found = [(words, own) for text, own in found or _headings_as_steps(lines) if (words := _plain(text))]
    taken = {line for _, own in found for line in own}
    return Steps([words for words, _ in found], [line.written for line in lines if line not in taken])


def _check_length(lines: int) -> None:
    if lines > 20 * MAX_STEPS:
        raise InputError(f"there must be from 1 to {MAX_STEPS} steps, and this text has {lines:,} lines or items")


def _sections(lines: list[TextLine]) -> list[_Section]:
    """Split at headings, and where steps begin with none."""
    sections = [_Section(None, None)]
    for line in lines:
        if line.kind is Kind.HEADING:
            sections.append(_Section(line, topic_of(line.text)))
        elif line.kind is not Kind.REMARK:
            sections[-1].lines.append(line)
    first_steps = next((at for at, one in enumerate(sections) if one.topic is Topic.STEPS), 0)
    sections = sections[first_steps:]  # all above "Method" is introduction
    _carry_on_topics(sections)
    parts, awaits_steps = list[_Section](), not first_steps
    for section, below in zip(sections, [*sections[1:], None], strict=True):
        is_last = not below or below.topic in (None, Topic.ASIDE)
        parts += _split_at_steps(section, awaits_steps and is_last) if section.topic in _NO_STEPS else [section]
        awaits_steps &= len(parts) == 1 or parts[-1].topic in _NO_STEPS
    return parts


def _carry_on_topics(sections: list[_Section]) -> None:
    """A heading such as "For the sauce:" is about whatever the heading above it is."""
    for above, section in pairwise(sections):
        if section.topic or not section.heading:
            continue
        is_part = not above.lines or section.heading.text.lstrip("#*_ ").lower().startswith("for ")
        if above.topic in (Topic.STEPS, Topic.STAGE):
            section.topic = Topic.STAGE
        elif above.topic is Topic.SUPPLIES and is_part and not _begins_in_order(section):
            section.topic = Topic.SUPPLIES


def _begins_in_order(section: _Section) -> bool:
    return bool(section.lines) and section.lines[0].kind in _ORDERED


def _split_at_steps(section: _Section, awaits_steps: bool) -> list[_Section]:
    """Steps may follow ingredients or a note with no heading of their own."""
    lines = section.lines
    is_spaced = all(line.is_after_blank for line in lines[1:]) and len(lines) > 2
    for at, (above, line) in enumerate(pairwise(lines), 1):
        begins_numbers = line.kind in _ORDERED and (line.kind is not lines[0].kind or line.number == "1")
        is_apart = (line.is_after_blank and not is_spaced) or (line.kind is not above.kind and not line.indent)
        if begins_numbers or (awaits_steps and is_apart and not _AMOUNT.match(line.text)):
            return [_Section(section.heading, section.topic, lines[:at]), _Section(None, Topic.STAGE, lines[at:])]
    return [section]


def _without_supplies(sections: list[_Section]) -> list[_Section]:
    """Ingredients with no heading that we know: a block of amounts, or of short names above instructions."""
    blocks = [(section, block) for section in sections if section.topic not in _NO_STEPS for block in _blocks(section)]
    later = [_is_instruction(line) for _, block in blocks for line in block]
    lines_left, instructions_left = len(later), sum(later)
    for section, block in blocks[:-1]:
        lines_left -= len(block)
        instructions_left -= sum(map(_is_instruction, block))
        if section.topic or block[0].kind is Kind.TIME or len(block) < 2:
            continue
        if any(line.text.endswith(_STOPS) for line in block) or block[0].kind is Kind.NUMBER:
            break
        are_amounts = 2 * sum(bool(_AMOUNT.match(line.text)) for line in block) >= len(block)
        are_names = all(len(line.text.split()) <= 3 and not _is_instruction(line) for line in block)
        if are_amounts or (are_names and 2 * instructions_left >= lines_left > 1):
            section.lines = section.lines[section.lines.index(block[-1]) + 1 :]
    return sections


def _blocks(section: _Section) -> list[list[TextLine]]:
    """Runs of lines of one kind, with no blank line between them."""
    blocks = [section.lines[:1]] if section.lines else []
    for above, line in pairwise(section.lines):
        if line.is_after_blank or line.kind is not above.kind:
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _is_instruction(line: TextLine) -> bool:
    return is_verb(line.text.partition(" ")[0]) or line.text.endswith(_STOPS)


def _choose_marks(sections: list[_Section]) -> None:
    """One marked line makes a list only if it begins its section, and is alone or has its like elsewhere."""
    overall = Counter(line.kind for section in sections for line in section.lines)
    for section in sections:
        own, first = Counter(line.kind for line in section.lines), section.lines[0].kind
        is_enough = overall[first] > 1 or len(section.lines) == 1
        marks = [kind for kind in MARKS if own[kind] > 1 or (kind is first and is_enough)]
        section.mark = next(iter(marks), None)


def _with_steps(sections: list[_Section]) -> list[_Section]:
    """Beside a numbered list, other text counts only under a heading of steps. An introduction never does."""
    marks = {section.mark for section in sections}

    def has_steps(section: _Section) -> bool:
        if section.mark in _ORDERED or len(sections) == 1:
            return True
        if not marks.isdisjoint(_ORDERED):
            return section.topic is Topic.STAGE or (section.topic is Topic.STEPS and bool(section.mark))
        if section.mark or section is not sections[0] or section.topic:
            return True
        is_under_title = not section.heading or section.heading.written.startswith("# ")
        return not (is_under_title and (any(marks) or len(section.lines) == 1 or sections[1].topic))

    return list(filter(has_steps, sections))


def _marked(section: _Section) -> Iterator[Step]:
    """A step runs from its mark to the next mark or blank line."""
    steps: list[list[TextLine]] = []
    is_open = False
    for line in section.lines:
        if line.kind is section.mark:
            steps.append([line])
            is_open = True
            continue
        # "Step 1" may stand on a line of its own.
        is_apart = line.is_after_blank and is_open and any(one.text for one in steps[-1][:2])
        if is_open := is_open and not is_apart and line.indent >= steps[-1][0].indent * (line.kind in MARKS):
            steps[-1].append(line)
    return ((" ".join(line.text for line in step), step) for step in steps)


def _unmarked(section: _Section) -> Iterator[Step]:
    """A step to a line. A paragraph that stands alone, or is very long, is split into its sentences."""
    lines = (
        section.lines[1:] if not section.heading and not section.topic and _has_title(section.lines) else section.lines
    )
    paragraphs = [lines[:1]]
    has_sentences = any(line.text.endswith(_STOPS) for line in lines)
    for above, line in pairwise(lines):
        is_wrapped = len(above.written) >= _WRAPPED_CHARACTERS and not above.text.endswith(_STOPS)
        if not (has_sentences and is_wrapped and line.text[:1].islower() and not line.is_after_blank):
            paragraphs.append([])
        paragraphs[-1].append(line)
    for paragraph in paragraphs:
        parts = [text := " ".join(line.text for line in paragraph)]
        if len(paragraphs) == 1 or len(text.split()) > _MOST_WORDS:
            parts = _SENTENCE_END.split(text)
        if len(paragraphs) == len(parts) == 1:
            parts = _CLAUSE_END.split(text)
        yield from ((part, paragraph) for part in parts)


def _has_title(lines: list[TextLine]) -> bool:
    """A first line that is set apart from a block of lines, or from sentences."""
    if len(lines) < 2 or not lines[1].is_after_blank:
        return False
    is_above_sentences = not lines[0].text.endswith(_STOPS) and all(line.text.endswith(_STOPS) for line in lines[1:])
    return is_above_sentences or (len(lines) > 2 and not lines[2].is_after_blank)


def _headings_as_steps(lines: list[TextLine]) -> list[Step]:
    """An outline may be nothing but headings, under one title."""
    headings = [line for line in lines if line.kind is Kind.HEADING and not topic_of(line.text)]
    lower = [line for line in headings if not line.written.startswith("# ")]
    return [(line.text.strip("#: "), [line]) for line in lower or headings] if len(headings) > 1 else []


def _plain(step: str) -> str:
    return " ".join(step.replace("**", "").split())
