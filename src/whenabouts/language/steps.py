"""Reads a recipe or a script as people type it: numbered, bulleted, or a step to a line."""

import re
from dataclasses import dataclass

_NUMBER = re.compile(
    r"""(?:\#+\s*)? [*_]*
    (?: step \s* \d+ \s* [.:)\u2013\u2014-]*
      | \(? \d+ (?:\.\d+)* (?: \.?\) | [.:](?!\d) | \s+[\u2013\u2014-]\s | (?=\t) ) )
    [*_]* \s*""",
    re.IGNORECASE | re.VERBOSE,
)
_LETTER = re.compile(r"\(?(?:[a-z]|[ivx]+)[.)]\s+", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*+\u2013\u2014]\s+|-(?=[^\W\d])|[•◦▪▫‣·●○■□☐☑✓→\uf0b7]\s*)(?:\[[ xX]\]\s*)?|\[[ xX]\]\s*")
_RULE = re.compile(r"([-=*_])\1{2,}")
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{2}[.!?])(?<!Mr\.)(?<!Mrs\.)\s+(?=[A-Z])")


@dataclass(frozen=True)
class Steps:
    steps: list[str]
    skipped: list[str]  # titles, headings, and a list of ingredients above numbered steps


def parse_steps(text: str) -> Steps:
    lines = [line.strip() for line in text.splitlines()]
    for marker in (_NUMBER, _BULLET, _LETTER):
        if sum(bool(marker.match(line)) for line in lines) >= min(2, sum(map(bool, lines))):
            return _marked(lines, marker)
    return _unmarked(lines)


def _marked(lines: list[str], marker: re.Pattern[str]) -> Steps:
    """A step runs from its mark to the next mark, heading or blank line."""
    steps: list[str] = []
    skipped = []
    is_open = False
    for line in lines:
        if mark := marker.match(line):
            steps.append(line[mark.end() :])
            is_open = True
        elif not line or _RULE.fullmatch(line):
            is_open = is_open and not steps[-1]  # "Step 1" may stand on a line of its own
        elif is_open and not _is_heading(line):
            steps[-1] += " " + _without_mark(line)
        else:
            skipped.append(line)
            is_open = False
    return Steps([_plain(step) for step in steps if _plain(step)], skipped)


def _unmarked(lines: list[str]) -> Steps:
    filled = [at for at, line in enumerate(lines) if line and not _RULE.fullmatch(line)]
    headings = {at for at in filled if _is_heading(lines[at]) or _RULE.fullmatch("".join(lines[at + 1 : at + 2]))}
    # A first line set apart from a block of lines is its title.
    if len(filled) > 2 and filled[1] - filled[0] > filled[2] - filled[1]:
        headings.add(filled[0])
    steps = [_plain(_without_mark(lines[at])) for at in filled if at not in headings]
    return Steps(_SENTENCE_END.split(steps[0]) if len(steps) == 1 else steps, [lines[at] for at in sorted(headings)])


def _is_heading(line: str) -> bool:
    return line.startswith("#") or line.rstrip("*_").endswith(":")


def _without_mark(line: str) -> str:
    mark = _NUMBER.match(line) or _BULLET.match(line)
    return line[mark.end() :] if mark else line


def _plain(step: str) -> str:
    return " ".join(step.replace("**", "").split())
