"""Counts, lists and names, as messages give them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(things: Sequence[object], most: int = 5) -> str:
    more = f" and {len(things) - most:,} more" if len(things) > most else ""
    return ", ".join(map(str, things[:most])) + more


def distinct_names(files: Iterable[Path]) -> dict[Path, str]:
    """Each with as many of its folders as tell it from the others."""
    parts, names, depth = {file: file.absolute().parts for file in files}, dict[Path, str](), 1
    while parts:
        tails = Counter(own[-depth:] for own in set(parts.values()))
        names |= {file: str(Path(*own[-depth:])) for file, own in parts.items() if tails[own[-depth:]] == 1}
        parts, depth = {file: own for file, own in parts.items() if file not in names}, depth + 1
    return names


def format_bytes(size: float) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"
