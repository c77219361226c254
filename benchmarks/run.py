"""Runs one benchmark, and saves its tables in `results/`.

python benchmarks/run.py NAME ARGS...    with `--help`, what NAME takes
python benchmarks/run.py render          writes the saved tables into the README and the docs
"""

import ast
import re
import runpy
import sys
from pathlib import Path

GROUPS = "accuracy", "speed", "fit", "papers"
HERE = Path(__file__).parent
BENCHMARKS = {file.stem.replace("_", "-"): file for group in GROUPS for file in sorted((HERE / group).glob("[!_]*.py"))}


def about(file: Path) -> str:
    """Its docstring, without the wait for its imports."""
    return ast.get_docstring(ast.parse(file.read_text(encoding="utf-8"))) or ""


def listing() -> str:
    lines = [__doc__]
    for group in GROUPS:
        own = {name: file for name, file in BENCHMARKS.items() if file.parent.name == group}
        lines += [group, *(f"  {name:18}{about(file).splitlines()[0]}" for name, file in own.items()), ""]
    return "\n".join(lines)


def main(name: str = "--help", *arguments: str) -> int:
    if name in ("-h", "--help"):
        print(listing())
        return 0
    if not (file := (BENCHMARKS | {"render": HERE / "support/render.py"}).get(name)):
        print(f"There is no benchmark {name!r}.\n\n{listing()}", file=sys.stderr)
        return 2
    if {"-h", "--help"} & set(arguments):
        print(about(file))
        return 0
    if not arguments and re.search(rf"run\.py {name} \w", about(file)):
        print(about(file), file=sys.stderr)
        return 2
    sys.argv[1:] = arguments
    runpy.run_module(f"{file.parent.name}.{file.stem}", run_name="__main__", alter_sys=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
