"""Lists the public surface: a line for each thing that the user docs show, and that a program may rely on.

At a release, add what is new: python tests/support/public_surface.py
"""

import dataclasses
import enum
import inspect
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import get_args

import httpx
import pydantic
import typer

import whenabouts
from whenabouts import cli
from whenabouts.research.training.recipe import Recipe
from whenabouts.research.training.recipe_files import built_in
from whenabouts.sources.registry import registered

PROJECT = Path(__file__).parents[2]
RELEASED = PROJECT / "tests/stored/public-surface.txt"


def python_names():
    for name in whenabouts.__all__:
        yield f"python {name}"
        value = getattr(whenabouts, name)
        if not inspect.isclass(value):
            yield from arguments(name, value)
            continue
        yield from (
            f"python {name} is a {base.__name__}" for base in value.__mro__[1:] if base.__name__ in whenabouts.__all__
        )
        if issubclass(value, enum.Enum):
            yield from (f"python {name}.{member.name} = {member.value}" for member in value)
        elif dataclasses.is_dataclass(value):
            yield from arguments(name, value)
        for member, defined in vars(value).items():
            if not member.startswith("_") and (isinstance(defined, property) or inspect.isfunction(defined)):
                yield f"python {name}.{member}"
                yield from arguments(f"{name}.{member}", defined) if inspect.isfunction(defined) else ()


def arguments(name, function):
    parameters = inspect.signature(function).parameters.values()
    needed = [one.name for one in parameters if one.default is one.empty and one.kind is not one.VAR_KEYWORD]
    yield f"python {name} needs ({', '.join(needed)})"
    for place, one in enumerate(parameters):
        if one.kind is one.VAR_KEYWORD:
            yield from (f"python {name} takes {kind.option}" for kind in registered())
        elif one.name != "self":
            yield f"python {name} takes {one.name}" + ("" if one.kind is one.KEYWORD_ONLY else f" in place {place}")


def commands():
    group = typer.main.get_command(cli.create_app())
    for name, command in {"": group, **group.commands}.items():
        called = f"command whenabouts {name}".strip()
        yield f"{called} needs ({', '.join(one.name for one in command.params if one.required)})"
        for one in command.params:
            yield from (f"{called} {flag}" for flag in [*one.opts, *one.secondary_opts] if flag[0] == "-")


def recipes():
    yield from (f"recipe {name}" for name in built_in())
    yield from (f"recipe key {key}" for key in keys(Recipe))


def keys(kind):
    if inspect.isclass(kind) and issubclass(kind, pydantic.BaseModel):
        for name, field in kind.model_fields.items():
            yield name
            yield from (f"{name}.{key}" for key in keys(field.annotation))
    else:
        yield from (key for part in get_args(kind) for key in keys(part))


def routes(schema):
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            parameters = operation.get("parameters", [])
            yield f"{route} needs ({', '.join(one['name'] for one in parameters if one.get('required'))})"
            yield from (f"{route} takes {one['name']}" for one in parameters)
            yield from (f"{route} takes {field}" for field in fields(operation.get("requestBody", {}), schema))
            yield from (f"{route} gives {field}" for field in fields(operation["responses"]["200"], schema))


def fields(part, schema):
    if isinstance(part, list):
        yield from (field for one in part for field in fields(one, schema))
    elif isinstance(part, dict) and "$ref" in part:
        yield from fields(schema["components"]["schemas"][part["$ref"].rpartition("/")[2]], schema)
    elif isinstance(part, dict) and "properties" in part:
        for name, inner in part["properties"].items():
            yield name
            yield from (f"{name}.{field}" for field in fields(inner, schema))
    elif isinstance(part, dict):
        yield from (f"={value}" for value in part.get("enum", ()))
        yield from fields(list(part.values()), schema)


def variables():
    sources = (path.read_text(encoding="utf-8") for path in Path(whenabouts.__file__).parent.rglob("*.py"))
    return (f"variable {name}" for text in sources for name in re.findall(r'"(WHENABOUTS_[A-Z_]+)"', text))


def served_schema():
    sample = PROJECT / "examples/sample.mp4"
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "whenabouts", "serve", sample, "--port", "0", "--index", folder]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                return httpx.get(f"{server.stdout.readline().strip()}openapi.json", timeout=120, trust_env=False).json()
            finally:
                server.terminate()


def surface():
    """All that the code offers, shown or not."""
    return {*python_names(), *commands(), *recipes(), *routes(served_schema()), *variables()}


def user_docs():
    pages = [PROJECT / "README.md", *PROJECT.glob("docs/**/*.md")]
    return [page.read_text(encoding="utf-8") for page in pages if page.name != "architecture.md"]


def shown(lines, pages):
    """The lines whose every name is set as code in the docs. A route's must be on a page that shows the JSON API."""
    anywhere, of_routes = names_in_code(pages), names_in_code(page for page in pages if "/api" in page)

    def is_shown(line):
        kind, rest = line.split(" ", 1)
        rest = re.sub(r"\{\w+\}| needs \(.*| in place \d+| is a | takes | gives | = .*|^key ", " ", rest)
        if kind == "recipe" and "/" in rest:  # the docs name the family, and `recipes` lists its members
            rest = rest.partition("/")[0]
        # The fields inside a reply's moments are described with those of the exports.
        return names(rest) <= anywhere and (kind != "route" or names(rest.partition(".")[0]) <= of_routes)

    return set(filter(is_shown, lines))


def names_in_code(pages):
    code = r"^```.*?^```|^    [^\n]*|`[^`\n]+`"
    return {
        name for page in pages for piece in re.findall(code, page, re.MULTILINE | re.DOTALL) for name in names(piece)
    }


def names(text):
    return set(re.findall(r"[\w-]+", text))


def released():
    return set(RELEASED.read_text(encoding="utf-8").splitlines())


if __name__ == "__main__":
    lines = sorted(released() | shown(surface(), user_docs()))
    RELEASED.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")
