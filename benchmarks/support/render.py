"""Writes the tables in `results/` into the README and the docs.

python benchmarks/run.py render

A table goes between `<!-- results: NAME -->` and `<!-- end -->`. `NAME | Column | Column` shows only those columns.
"""

import json
import re
from pathlib import Path

from support.results import FOLDER, markdown_row

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md"))]
MARKED = re.compile(r"<!-- results: (?P<choice>.*?) -->\n.*?<!-- end -->", re.DOTALL)


def rendered(page: str) -> str:
    return MARKED.sub(lambda found: f"<!-- results: {found['choice']} -->\n{_table(found['choice'])}<!-- end -->", page)


def _table(choice: str) -> str:
    name, *chosen = choice.split(" | ")
    result = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    places = [result["columns"].index(column) for column in chosen or result["columns"]]
    titles, *rows = ([row[at] for at in places] for row in (result["columns"], *result["rows"]))
    lines = "\n".join([markdown_row(titles), "|---" * len(places) + "|", *map(markdown_row, rows)])
    return f"{lines}\n\nFrom `{result['command']}`, on {result['processor']}.\n"


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(rendered(path.read_text(encoding="utf-8")), encoding="utf-8")
