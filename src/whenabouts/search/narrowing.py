"""Limits a search to some videos or sources, to part of the picture, or to the times when something is not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from whenabouts.core.errors import InputError
from whenabouts.core.examples import Feedback, NamedThing
from whenabouts.core.limits import check_text
from whenabouts.core.types import Box
from whenabouts.query.parsing import Query, parse_query
from whenabouts.query.spots import parse_region
from whenabouts.search.filters import Filters
from whenabouts.sources.registry import source_names

MOST_EXCLUSIONS = 10


@dataclass(frozen=True)
class Narrowing:
    region: Box | None = None
    without: tuple[Query, ...] = ()
    sources: tuple[str, ...] = ()  # with none, all
    filters: Filters = field(default_factory=Filters)
    literal: bool = False  # the sentence, and what is left out, are plain descriptions
    things: tuple[NamedThing, ...] = ()  # whose names they may use
    feedback: Feedback | None = None

    @classmethod
    def of(
        cls,
        region: str | Sequence[float] | None,
        without: str | Sequence[str],
        sources: str | Sequence[str] = (),
        filters: Filters | None = None,
        literal: bool = False,
    ) -> "Narrowing":
        texts = (without,) if isinstance(without, str) else tuple(without)
        if len(texts) > MOST_EXCLUSIONS:
            raise InputError(f"at most {MOST_EXCLUSIONS} things can be left out, not {len(texts)}")
        for text in texts:
            check_text(text, "what to leave out")
        box = None if region is None else parse_region(region)
        unwanted = tuple(parse_query(text, literal) for text in texts)
        return cls(box, unwanted, parse_sources(sources), filters or Filters(), literal)

    def check(self, is_default: bool) -> None:
        if self.region and not is_default:
            raise InputError("a region can be searched only for a sentence, and only by the default grounder")


def parse_sources(given: str | Sequence[str]) -> tuple[str, ...]:
    names = (given if isinstance(given, str) else ",".join(given)).lower().replace(",", " ").split()
    if not set(names) <= set(source_names()) or (isinstance(given, str) and not names):
        raise InputError(f"the sources are any of {','.join(source_names())}; not {given!r}")
    return tuple(names)
