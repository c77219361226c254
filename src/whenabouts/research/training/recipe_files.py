"""Reads a recipe: its YAML file, the files that it extends, and overrides from the command line."""

import difflib
import os
from collections.abc import Iterator, Sequence
from functools import reduce
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError

from whenabouts.core.errors import InputError
from whenabouts.research.datasets.reading import read_text
from whenabouts.research.models.registry import KINDS, kind_of
from whenabouts.research.models.settings import Settings
from whenabouts.research.training.recipe import Recipe, Source

Tree = dict[str, Any]

OWN_DATA = "own"  # the data set that `labels=` and its like describe
_FOLDER = Path(str(files("whenabouts.research.training").joinpath("recipes")))


def built_in() -> dict[str, str]:
    """Each recipe's name, and the comment that it opens with."""
    return {
        path.relative_to(_FOLDER).with_suffix("").as_posix(): read_text(path).partition("\n")[0].lstrip("# ")
        for path in sorted(_FOLDER.rglob("*.yaml"), key=lambda path: (len(path.parts), path))
    }


def read_recipe(name: str, overrides: Sequence[str] = (), settings: Tree | None = None) -> Recipe:
    """`settings` come last, and are as a recipe's file would have them."""
    tree = reduce(_merged, [*map(_override, overrides), _expanded(_plain(settings or {}))], _read(name, Path(), ()))
    try:
        return Recipe.model_validate(tree)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        kind = kind_of(tree.get("model"))
        key = ".".join(map(str, problem["loc"])).removeprefix(f"data.{OWN_DATA}.").replace(f"model.{kind}", "model", 1)
        if problem["type"] != "extra_forbidden":
            raise InputError(
                ": ".join(filter(None, [name, key, problem["msg"].removeprefix("Value error, ")]))
            ) from error
        known = [*(f"model.{one}" for one in _keys(KINDS.get(kind, Settings))), *_keys(Recipe), *Source.model_fields]
        near = [one for one in known if one.endswith(f".{key}")] or difflib.get_close_matches(key, known, 1, 0.75)
        raise InputError(f"{name}: unknown key {key}" + (f"; did you mean {near[0]}?" if near else "")) from error


def _read(name: str, folder: Path, children: tuple[Path, ...]) -> Tree:
    if name in built_in():
        path = _FOLDER / f"{name}.yaml"
    elif not (path := folder / name).is_file():
        raise InputError(f"{path} is no file and no built-in recipe; `whenabouts recipes` lists those")
    if path.resolve() in children:
        raise InputError(f"{path} extends itself")
    tree = _parse(read_text(path), path)
    if not isinstance(tree, dict):
        raise InputError(f"{path} must be a YAML mapping of keys to values")
    tree = _expanded(tree)
    parent = tree.pop("extends", None)
    return _merged(_read(str(parent), path.parent, (*children, path.resolve())), tree) if parent else tree


def _override(text: str) -> Tree:
    key, is_pair, value = text.partition("=")
    if not is_pair or not key:
        raise InputError(f"write an override as KEY=VALUE, such as labels=my.jsonl; not {text!r}")
    # Anything else stays text, so that a file may be called "no" or "1.10"; the recipe's types convert it.
    tree: Any = _parse(value, key) if value == "null" or value.startswith(("[", "{")) else value
    for part in reversed(key.strip().split(".")):
        tree = {part: tree}
    return _expanded(tree)


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(one) for key, one in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _expanded(tree: Tree) -> Tree:
    own = {key: tree.pop(key) for key in Source.model_fields if key in tree}
    return _merged(tree, {"data": {OWN_DATA: own}}) if own else tree


def _merged(base: Any, changes: Any) -> Any:
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}


def _parse(text: str, source: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{source}{line}: {getattr(error, 'problem', error)}") from error


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        """PyYAML would let a repeated key silently replace the first."""
        names = [key.value for key, _ in node.value]
        for at, (key, _) in enumerate(node.value):
            if key.value in names[:at]:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def _keys(section: type[Settings]) -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Settings):
                yield from (f"{name}.{key}" for key in _keys(kind))
