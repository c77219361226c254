"""Refuses queries, steps and options that are past their limits, before any model is loaded."""

import os
import re
from collections.abc import Sequence

from whenabouts.core.errors import InputError

MAX_STEPS = 500
MAX_PADDING = 3600.0  # seconds
MAX_QUERY_CHARACTERS = 2000  # far past any encoder's token limit

_SURROGATE = re.compile("[\ud800-\udfff]")  # what bytes that are not UTF-8 become


def check_search(query: str | os.PathLike[str] | None, top: int, min_score: float | None) -> None:
    if isinstance(query, str):
        check_text(query, "the query")
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}")
    if min_score is not None:
        check_min_score(min_score)


def check_steps(steps: Sequence[str]) -> None:
    if not 1 <= len(steps) <= MAX_STEPS:
        raise InputError(f"there must be from 1 to {MAX_STEPS} steps, not {len(steps)}")
    for number, step in enumerate(steps, 1):
        check_text(step, f"step {number}")


def check_min_score(min_score: float) -> None:
    if not 0 <= min_score <= 1:
        raise InputError(f"the minimum score must be from 0 to 1, not {min_score}")


def valid_text(text: str) -> str:
    """A validator for pydantic."""
    if _SURROGATE.search(text):
        raise ValueError("it holds half of a character, so it is not valid text")
    return text


def check_text(text: str, name: str) -> None:
    if not text.strip():
        raise InputError(f'{name} is empty; describe what to look for, such as "a red car"')
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"{name} is too long: {len(text)} characters. Describe the event in one sentence")
    if _SURROGATE.search(text):
        raise InputError(f"{name} is not valid text; set the terminal's encoding to UTF-8")
