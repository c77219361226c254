"""Draws a training example from a sample: its window, its instruction, and the answers that MIL chooses among."""

from dataclasses import dataclass, replace

import numpy as np

from whenabouts.core.protocols import Video
from whenabouts.core.types import Sample, Span, Target
from whenabouts.research.models.edvtg.inputs import InputBuilder, WindowInput, as_fractions, as_seconds
from whenabouts.research.models.edvtg.prompts import INSTRUCTIONS
from whenabouts.research.models.edvtg.proposals import Proposals
from whenabouts.research.models.edvtg.settings import EdVtgSettings, WindowSettings
from whenabouts.research.models.edvtg.vocabulary import Ids, Vocabulary
from whenabouts.search.refining.windows import mostly_in, window_around

_WINDOWS_ON_TRUTH = 0.7  # the rest are any of the candidates, which are often empty
_JITTER = 1 / 8  # of a window


@dataclass(frozen=True)
class Pass:
    """One teacher-forced reply."""

    answers: tuple[Ids, ...]  # for each query
    enriched: float  # the share of the queries that could be enriched and are; NaN if none could


@dataclass(frozen=True)
class Example:
    view: WindowInput
    wording: int  # of the instruction
    prompt: Ids
    spans: tuple[Span | None, ...]  # in fractions of the window; None for a query that is not there
    passes: tuple[Pass, ...]  # of equally good ones, MIL takes the first

    def __len__(self) -> int:
        return len(self.prompt) + sum(len(answer) for one in self.passes for answer in one.answers)


def draw_example(
    sample: Sample,
    video: Video,
    rng: np.random.Generator,
    settings: EdVtgSettings,
    input_builder: InputBuilder,
    vocabulary: Vocabulary,
    neighbour: Example | None = None,
) -> Example:
    """It takes a `neighbour`'s instruction, and its window if that suits, so that the two share a prefix."""
    request, targets = sample.request, sample.targets
    if settings.enrichment == "offline":  # as augmentation, since no pseudo-label is there at test time
        pairs = zip(request.queries, targets, strict=True)
        request = replace(request, queries=tuple((rng.random() < 0.5 and one.enriched) or q for q, one in pairs))

    # Always of the query as asked: a pseudo-label has seen the answer.
    all_proposals, window = input_builder.propose(video, request), Span(0, video.duration)
    if settings.windows and all_proposals[0] and input_builder.uses_windows(video.duration):
        window = _draw_window(targets[0], all_proposals[0], video.duration, settings.windows, rng)
        shared = neighbour.view.window if neighbour else None
        if shared and shared.end <= video.duration and _suits(shared, targets[0], all_proposals[0], settings.windows):
            window = shared
    spans = tuple(_target_in(window, target, rng) for target in targets)

    view = input_builder.view(video, window, all_proposals)
    plain = [vocabulary.query(query) for query in request.queries]
    enriched = {
        index: text
        for index, (target, span) in enumerate(zip(targets, spans, strict=True))
        if settings.enriches
        and span
        and target.enriched
        and mostly_in(as_seconds(span, window), view.seen)  # or it would learn to describe what it cannot see
        and (text := vocabulary.query(target.enriched)) != plain[index]
    }
    passes = []
    for subset in _draw_subsets(list(enriched), settings, rng):
        texts = [enriched[index] if index in subset else text for index, text in enumerate(plain)]
        answers = tuple(vocabulary.answer(text, span) for text, span in zip(texts, spans, strict=True))
        passes.append(Pass(answers, len(subset) / len(enriched) if enriched else np.nan))

    wording = neighbour.wording if neighbour else int(rng.integers(len(INSTRUCTIONS[request.task])))
    prompt = vocabulary.prompt(request, window, wording)
    return Example(view, wording, prompt, spans, tuple(passes))


def _draw_subsets(queries: list[int], settings: EdVtgSettings, rng: np.random.Generator) -> list[frozenset[int]]:
    """Which queries each pass enriches, most first: equation 6 gives a tie to the enriched answer."""
    if settings.enrichment != "mil" or not queries:
        return [frozenset(queries)]
    subsets: dict[frozenset[int], None] = {}
    while len(subsets) < min(settings.mil_passes, 2 ** len(queries)):
        size = rng.integers(len(queries) + 1)
        subsets[frozenset(rng.choice(queries, size, replace=False).tolist())] = None
    return sorted(subsets, key=len, reverse=True)


def _draw_window(
    target: Target, proposals: Proposals, duration: float, settings: WindowSettings, rng: np.random.Generator
) -> Span:
    """Like those that a search looks through, so that their scores learn to rank them."""
    windows = proposals.windows(duration, settings)
    if target.spans and rng.random() < _WINDOWS_ON_TRUTH:
        truth = target.spans[rng.integers(len(target.spans))]
        if not (windows := [window for window in windows if mostly_in(truth, window)]):
            shift = rng.uniform(-0.5, 0.5) * max(settings.seconds - truth.length, 0)
            return window_around(Span(truth.start + shift, truth.end + shift), duration, settings.seconds)
    window = windows[rng.integers(len(windows))]
    shift = np.clip(rng.uniform(-_JITTER, _JITTER) * window.length, -window.start, duration - window.end)
    return Span(window.start + float(shift), window.end + float(shift))


def _suits(window: Span, target: Target, proposals: Proposals, settings: WindowSettings) -> bool:
    """Whether it shows the event or a candidate. Any other window would teach nothing."""
    candidates = (moment.span for moment in proposals.moments[: settings.candidates])
    return any(mostly_in(span, window) for span in (*target.spans, *candidates))


def _target_in(window: Span, target: Target, rng: np.random.Generator) -> Span | None:
    """The longest occurrence in the window, or one annotator's span."""
    spans = [target.votes[rng.integers(len(target.votes))]] if target.votes else target.spans
    shown = [as_fractions(span, window) for span in spans if mostly_in(span, window)]
    return max(shown, key=lambda span: span.length, default=None)
