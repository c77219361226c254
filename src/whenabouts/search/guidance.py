"""Joins to a search all that its user has shown: examples, verdicts and names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from whenabouts.core.examples import Example, Examples, Feedback, Spot, Verdict
from whenabouts.core.types import Box, Span
from whenabouts.core.wording import listed
from whenabouts.export.text import one_line
from whenabouts.query.names import parse_with_names
from whenabouts.search.naming import named_things
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.pipeline import Pipeline
from whenabouts.search.taking_examples import example_at, feedback_from
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.names import Names
from whenabouts.store.store import Store

_AS_VERDICTS = 3  # an example that was chosen for the purpose says as much as so many verdicts


class PicturePointer(NamedTuple):
    name: str
    example: Example


class MomentPointer(NamedTuple):
    video: IndexedVideo
    span: Span
    box: Box | None = None

    @property
    def name(self) -> str:
        return self.video.path.name


Pointer = PicturePointer | MomentPointer


@dataclass(frozen=True)
class Guidance:
    like: Sequence[Pointer] = ()
    unlike: Sequence[Pointer] = ()
    verdicts: Sequence[Verdict] = ()
    videos: Mapping[Path, IndexedVideo] = field(default_factory=dict)  # of the verdicts, by their real paths


def guided(
    pipeline: Pipeline, sentence: str | None, narrowing: Narrowing, guidance: Guidance, store: Store
) -> tuple[Pipeline, str, Narrowing]:
    """With no sentence, the pipeline looks for the examples alone, and passes over the moments that they are."""
    grounder = pipeline.default.grounder

    def example(one: Pointer) -> Example:
        return one.example if isinstance(one, PicturePointer) else example_at(grounder, *one)

    like, unlike = (tuple(map(example, some)) for some in (guidance.like, guidance.unlike))
    hidden: dict[str, tuple[Verdict, ...]] = {}
    for one in (*guidance.unlike, *(guidance.like if sentence is None else ())):
        if isinstance(one, MomentPointer):
            path = one.video.record.path
            hidden[path] = (*hidden.get(path, ()), Verdict(Spot(Path(path), one.span, one.box), False))
    texts = [sentence or "", *(one.text for one in narrowing.without)]
    things = () if narrowing.literal else named_things(Names(store.folder), grounder.encoder, texts)
    if sentence is None:
        words = one_line(f"like {listed([one.name for one in guidance.like], 3)}")
        narrowing = replace(
            narrowing, literal=True, things=things, feedback=Feedback(verdicts=hidden) if hidden else None
        )
        return pipeline.like(Examples(like, unlike)), words, narrowing
    if not (like or unlike or guidance.verdicts):
        return pipeline, sentence, replace(narrowing, things=things)
    query = parse_with_names(sentence, things, narrowing.literal)
    judged = feedback_from(guidance.verdicts, guidance.videos, query, grounder)
    verdicts = {path: (*judged.verdicts.get(path, ()), *hidden.get(path, ())) for path in (*judged.verdicts, *hidden)}
    examples = judged.examples + Examples(like * _AS_VERDICTS, unlike * _AS_VERDICTS)
    return pipeline, sentence, replace(narrowing, things=things, feedback=Feedback(examples, verdicts))
