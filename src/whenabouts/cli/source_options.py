"""Gives a command the options of each registered source."""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from whenabouts.cli.help_page import SOURCES
from whenabouts.sources.source import Source

Command = Callable[..., None]


def with_sources(command: Command, kinds: Sequence[type[Source]], default: str) -> Command:
    """They take the place of its parameter `asked`, which then gets each source's choice by its keyword."""

    def choices(given: dict[str, Any]) -> dict[str, Any]:
        return {
            kind.option: kind.choice(given[kind.option], **{name: given[name] for name in kind.settings})
            for kind in kinds
        }

    return _expanded(
        command, "asked", [one for kind in kinds for one in (_flag(kind, default), *_settings(kind))], choices
    )


def with_settings(kind: type[Source]) -> Callable[[Command], Command]:
    """For a command that always uses this source. They take the place of its parameter `settings`."""
    return lambda command: _expanded(command, "settings", list(_settings(kind)), dict)


def _expanded(
    command: Command, name: str, options: Sequence[Parameter], gather: Callable[[dict[str, Any]], Any]
) -> Command:
    """With `options` in place of the parameter `name`, which gets what `gather` makes of their values."""

    @wraps(command)
    def run(**given: Any) -> None:
        values = {one.name: given.pop(one.name) for one in options}
        command(**given, **{name: gather(values)})

    own = signature(command)
    parameters = [
        one.replace(kind=Parameter.KEYWORD_ONLY)
        for parameter in own.parameters.values()
        for one in (options if parameter.name == name else [parameter])
    ]
    run.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in parameters}
    return run


def _flag(kind: type[Source], default: str) -> Parameter:
    return _option(
        kind.option, bool | None, f"--{kind.option}/--no-{kind.option}", help=kind.help, show_default=default
    )


def _settings(kind: type[Source]) -> Iterator[Parameter]:
    for name, (metavar, help_, shown) in kind.settings.items():
        yield _option(name, str | None, f"--{name}", metavar=metavar, help=help_, show_default=shown)


def _option(name: str, value: Any, flag: str, **about: Any) -> Parameter:
    option = typer.Option(flag.replace("_", "-"), rich_help_panel=SOURCES, **about)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[value, option])
