"""Gives a command the options of each registered source."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import Annotated, Any

import typer

from whenabouts.cli.help_page import SOURCES
from whenabouts.sources.source import Source


def with_sources(command: Callable[..., None], kinds: Sequence[type[Source]], default: str) -> Callable[..., None]:
    """They take the place of its parameter `asked`, which then gets each source's choice by its keyword."""

    @wraps(command)
    def run(**given: Any) -> None:
        def choice(kind: type[Source]) -> Any:
            return kind.choice(given.pop(kind.option), **{name: given.pop(name) for name in kind.settings})

        asked = {kind.option: choice(kind) for kind in kinds}
        command(**given, asked=asked)

    signature = inspect.signature(command)
    parameters = [
        one.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for own in signature.parameters.values()
        for one in (_parameters(kinds, default) if own.name == "asked" else [own])
    ]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run


def _parameters(kinds: Sequence[type[Source]], default: str) -> Iterator[inspect.Parameter]:
    def parameter(name: str, value: Any, flag: str, **about: Any) -> inspect.Parameter:
        option = typer.Option(flag.replace("_", "-"), rich_help_panel=SOURCES, **about)
        return inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[value, option]
        )

    for kind in kinds:
        flags = f"--{kind.option}/--no-{kind.option}"
        yield parameter(kind.option, bool | None, flags, help=kind.help, show_default=default)
        for name, (metavar, help_, shown) in kind.settings.items():
            yield parameter(name, str | None, f"--{name}", metavar=metavar, help=help_, show_default=shown)
