"""What a detector's classes are: their categories, and the English words that name them."""

import tomllib
from functools import cache, lru_cache
from importlib.resources import files

from whenabouts.query.subjects import category
from whenabouts.query.words import stem, stems_of


@lru_cache(maxsize=1024)
def category_of_class(name: str) -> str | None:
    """A person, a vehicle or an animal. None for what does not move by itself."""
    listed = _table().get(name.lower())
    if listed:
        return None if listed[0] == "thing" else listed[0]
    return None if " " in name else category(name)  # a hot dog, a teddy bear


def group_of_class(name: str) -> str:
    """One for all the classes that a detector takes for each other. A bicycle is seen with its rider or its car."""
    return "two wheels" if name in ("bicycle", "motorcycle") else category_of_class(name) or name


def is_named_by(name: str, noun: str, exactly: bool = False) -> bool:
    """A taxi is a car to the detector, but not `exactly`."""
    _, words = _table().get(name.lower(), ("", ""))
    return stem(noun) in stems_of(words.partition(":")[0] if exactly else words) or stems_of(name) == [stem(noun)]


@cache
def _table() -> dict[str, tuple[str, str]]:
    table = tomllib.loads(files("whenabouts").joinpath("data/object_classes.toml").read_text("utf-8"))
    return {name: (heading, words) for heading, classes in table.items() for name, words in classes.items()}
