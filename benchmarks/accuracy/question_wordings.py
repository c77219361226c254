"""How many questions in new words are read rightly, and how many wrongly with no word of it.

python benchmarks/run.py question-wordings [QUESTIONS.tsv]

The questions and their readings are model-written. Each reading is in the form that `reading` gives, with "|" between
those that are equally right. "?" means that the right thing is to say that part of it cannot be answered.

Only the first run of a set tells how new wordings fare. Once its misreadings are mended, add it to
tests/query/questions.tsv, and write another.
"""

import sys
from math import inf
from pathlib import Path

from support.results import table

from whenabouts.query.object_query import read_objects
from whenabouts.query.parsing import Query, parse_query
from whenabouts.query.questions.question import Footage
from whenabouts.search.answers.understanding import is_only_pictured

QUESTIONS = Path(__file__).with_suffix(".tsv")
FOOTAGE = Footage(has_dates=True, cameras=("front door", "garage", "garden"), is_all_fixed=True)


def reading(text: str) -> str:
    query = parse_query(text, footage=FOOTAGE)
    question = query.question
    if question.unanswered:
        return "?"
    parts = [f"{question.ask or ''} {question.unit}".strip() + f": {_event(query)}"]
    if period := question.period:
        parts += [
            days.since if days.since == days.until else f"{days.since or ''}..{days.until or ''}"
            for days in period.days
        ]
        parts += ["-".join(map(_clock, hours)) for hours in period.hours]
        parts += [f"weekdays {' '.join(map(str, period.weekdays))}"] * bool(period.weekdays)
    return "; ".join(parts + [f"camera {question.camera}"] * bool(question.camera))


def _clock(hours: float) -> str:
    return "24:00" if hours == 24 else f"{round(60 * hours) // 60 % 24:02}:{round(60 * hours) % 60:02}"


def _event(query: Query) -> str:
    pick = f"{query.pick} " if query.pick else ""
    if link := query.temporal:
        gap = " {:g}-{:g} s".format(*link.gap) if link.gap else ""
        return f"{pick}({_event(query.events[0])} {link.relation}{gap} {' and '.join(map(_event, query.events[1:]))})"
    if query.exclusion:
        return f"{pick}{query.exclusion.wanted} no {' or '.join(query.exclusion.unwanted)}".replace("  ", " ").strip()
    sought = read_objects(query.change.state if query.change else query.event)
    words = [
        query.change and query.change.kind,
        sought.number and "{:g}-{:g}".format(*sought.number),
        sought.looks,
        sought.doing,
        sought.place and " ".join(sought.place),
        sought.seconds != (0, inf) and "{:g}-{:g} s".format(*sought.seconds),
        sought.is_at_once and "at once",
    ]
    return pick + " ".join(filter(None, words))


def _is_quoted_back(text: str) -> bool:
    """The answer then says that the words were only matched as they are."""
    return is_only_pictured(parse_query(text, footage=FOOTAGE).main)


def main(questions: Path = QUESTIONS) -> None:
    lines = questions.read_text("utf-8").splitlines()
    verdicts = []
    for text, wanted in (line.split("\t") for line in lines):
        is_right = (found := reading(text)) in wanted.split(" | ")
        verdicts.append("right" if is_right else "said" if found == "?" or _is_quoted_back(text) else "wrong")
        if not is_right:
            print(f"{text}\n    {found}\n    {wanted}", file=sys.stderr)
    columns = "Questions", "Read rightly", "Not understood, and said so", "Read wrongly"
    with table("question-wordings", *columns) as row:
        row(len(verdicts), *map(verdicts.count, ("right", "said", "wrong")))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
