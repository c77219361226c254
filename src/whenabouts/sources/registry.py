"""The sources beside the picture. One from another package is listed under the entry point `whenabouts.sources`."""

from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from whenabouts.core.errors import ModelError
from whenabouts.core.types import SEEN
from whenabouts.sources.sounds.source import SoundSource
from whenabouts.sources.source import OnProgress, Source
from whenabouts.sources.speech.source import SpeechSource
from whenabouts.sources.text.source import TextSource
from whenabouts.store.store import Store

# By a source's keyword: true to index it, None to use what is stored, and false to leave it out.
Options = Mapping[str, Any]

_BUILT_IN: tuple[type[Source], ...] = (SpeechSource, TextSource, SoundSource)


@cache
def registered() -> tuple[type[Source], ...]:
    kinds = list(_BUILT_IN)
    for entry in entry_points(group="whenabouts.sources"):
        try:
            kind = entry.load()
            is_taken = kind.name == SEEN or any(kind.name == one.name or kind.option == one.option for one in kinds)
        except (ImportError, AttributeError) as error:
            raise ModelError(f"cannot load the source {entry.value}: {error}") from error
        if is_taken:
            raise ModelError(f"cannot load the source {entry.value}: another has its name or its option")
        kinds.append(kind)
    return tuple(kinds)


def source_names() -> list[str]:
    return [SEEN, *(kind.name for kind in registered())]


def source_named(name: str) -> type[Source] | None:
    return next((kind for kind in registered() if kind.name == name), None)


def check_options(options: Options) -> None:
    if unknown := set(options) - {kind.option for kind in registered()}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def open_sources(
    store: Store, options: Options, on_progress: OnProgress | None = None, may_be_read_only: bool = False
) -> list[Source]:
    """All that are not left out."""
    chosen = ((kind, options.get(kind.option)) for kind in registered())
    return [kind(store, asked, on_progress, may_be_read_only) for kind, asked in chosen if asked is not False]


def stored_only(options: Options) -> Options:
    """What is left out stays so, and nothing is indexed."""
    return {option: False for option, asked in options.items() if asked is False}
