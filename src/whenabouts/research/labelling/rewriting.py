"""Rewrites one label's sentence, trying again until a rewrite holds."""

import zlib
from collections.abc import Callable

from whenabouts.core.protocols import Video
from whenabouts.core.types import Clip, Span
from whenabouts.query.words import content_stems
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.labelling.attempts import Attempt, LabellingModels, Outcome
from whenabouts.research.labelling.verifying import verify
from whenabouts.search.refining.frame_sampling import sample_clip
from whenabouts.search.refining.rewrites import ENRICH, SENTENCE_TOKENS, fault, first_sentence

_PARAPHRASE = 'Say this again in one fuller sentence, with the same action and no other: "{query}"'
_NARRATION = (
    'A narrator says this over the frames: "{query}". In one plain sentence, describe what is seen that the narrator'
    " is talking about."
)
_INSTANT_REACH = 2.0  # seconds on each side of a label that is one timestamp


def labelled_span(row: Row, duration: float) -> Span | None:
    """The longest occurrence that the video has."""
    inside = [Span(max(one.start, 0), min(one.end, duration)) for one in row.target.spans]
    span = max((one for one in inside if one.length >= 0), key=lambda one: one.length, default=None)
    if span is None or span.length:
        return span
    return Span(max(span.start - _INSTANT_REACH, 0), min(span.end + _INSTANT_REACH, duration))


def enrich(models: LabellingModels, row: Row, clip: Clip) -> Outcome:
    def judge(sentence: str) -> Attempt:
        problem = fault(row.query, sentence)
        return Attempt(sentence, problem) if problem else verify(models, clip, sentence)

    prompt = ENRICH.format(query=row.query)
    return _until_one_holds(
        models, row, lambda seed: models.captioner.ask(clip, prompt, SENTENCE_TOKENS, seed=seed), judge
    )


def paraphrase(models: LabellingModels, row: Row) -> Outcome:
    prompt = _PARAPHRASE.format(query=row.query)
    return _until_one_holds(
        models,
        row,
        lambda seed: models.writer.ask(Clip(), prompt, SENTENCE_TOKENS, seed=seed),
        lambda sentence: Attempt(sentence, fault(row.query, sentence)),
    )


def from_narration(models: LabellingModels, row: Row, video: Video, span: Span) -> Outcome:
    """Much narration is about nothing on screen, and gives no query."""
    clip, prompt = sample_clip(video, span, models.frames), _NARRATION.format(query=row.query)

    def judge(sentence: str) -> Attempt:
        if not content_stems(sentence) & content_stems(row.query):
            return Attempt(sentence, "not about the narration" if sentence else "empty reply")
        return verify(models, clip, sentence)

    return _until_one_holds(
        models, row, lambda seed: models.captioner.ask(clip, prompt, SENTENCE_TOKENS, seed=seed), judge
    )


def seed_for(key: str, attempt: int) -> int | None:
    """The first try is the likeliest reply. Later ones are sampled, the same in every run."""
    return zlib.crc32(f"{key}:{attempt}".encode()) >> 1 if attempt else None


def _until_one_holds(
    models: LabellingModels, row: Row, write: Callable[[int | None], str], judge: Callable[[str], Attempt]
) -> Outcome:
    outcome = Outcome(row.target.id)
    for attempt in range(models.tries):
        sentence = first_sentence(write(seed_for(row.target.id, attempt)))
        if sentence not in (earlier.sentence for earlier in outcome.attempts):
            outcome.attempts.append(judge(sentence))
        if outcome.kept:
            break
    return outcome
