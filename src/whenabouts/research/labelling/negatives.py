"""Steps for an article that resemble a video's own, and do not occur in it."""

import re
from collections.abc import Sequence

from whenabouts.core.protocols import Video
from whenabouts.core.types import Clip, Span
from whenabouts.query.words import content_stems
from whenabouts.research.datasets.dataset import Row
from whenabouts.research.labelling.attempts import Attempt, LabellingModels, Outcome
from whenabouts.research.labelling.rewriting import labelled_span, seed_for
from whenabouts.search.refining.frame_sampling import IS_SHOWN, sample_clip

_WRITE_STEPS = (
    "These steps happen in a video:\n{steps}\n{speech}List {count} other steps that could belong to such a video but"
    " are not among these. Write them in the same style, one on each line."
)
_MOST_SHOWN_STEPS, _SPEECH_CHARACTERS = 30, 2000
_MOST_NEGATIVES, _TOKENS_A_STEP = 8, 20
_SAME_WORDS = 0.6  # of a step's words, in one that does occur
_SEEN = 0.5  # of the pass mark, to be strict: a negative that does occur teaches a model to miss it


def write_negatives(models: LabellingModels, rows: Sequence[Row], video: Video) -> Outcome:
    """Up to half as many as the video has steps."""
    steps = list(dict.fromkeys(row.query for row in rows if row.target.spans))
    wanted, outcome = min((len(steps) + 1) // 2, _MOST_NEGATIVES), Outcome(rows[0].video)
    speech = " ".join(line.text for line in rows[0].transcript)[:_SPEECH_CHARACTERS]
    prompt = _WRITE_STEPS.format(
        steps="\n".join(f"- {step}" for step in steps[:_MOST_SHOWN_STEPS]),
        speech=f"The narrator says: {speech}\n" if speech else "",
        count=wanted + 1,
    )
    taken = [row.query for row in rows]
    views: list[Clip] = []
    for attempt in range(models.tries):
        if len(outcome.kept) >= wanted:
            break
        reply = models.writer.ask(Clip(), prompt, _TOKENS_A_STEP * (wanted + 1), "-", seed_for(outcome.key, attempt))
        new = []
        for step in _listed(reply):
            new.append(Attempt(step, "like another step" if _repeats(step, taken) else None))
            taken.append(step)
        views = views or _views(rows, video, models.frames)
        _look_for(models, new, views)
        for one in new:
            if len(outcome.kept) < wanted:
                outcome.attempts.append(one)
    return outcome


def _listed(reply: str) -> list[str]:
    lines = [re.sub(r"^\s*(?:[-*•]\s*|\d+[.)]\s*)+", "", line).strip(' *"') for line in reply.splitlines()]
    whole = lines[:-1] if len(lines) > 1 and not lines[-1].endswith(".") else lines  # the last may be cut short
    return [line for line in whole if len(content_stems(line)) > 1 and not line.endswith(":")]


def _repeats(step: str, others: Sequence[str]) -> bool:
    words = content_stems(step)
    return any(len(words & content_stems(other)) > _SAME_WORDS * len(words) for other in others)


def _views(rows: Sequence[Row], video: Video, frames: int) -> list[Clip]:
    """A still of each labelled step, and the whole video."""
    spans = sorted(set(filter(None, (labelled_span(row, video.duration) for row in rows))))
    return [sample_clip(video, Span(0, video.duration), frames), *(sample_clip(video, span, 1) for span in spans)]


def _look_for(models: LabellingModels, attempts: Sequence[Attempt], views: Sequence[Clip]) -> None:
    for view in views:  # outermost, so that each is encoded once
        for attempt in (one for one in attempts if not one.fault):
            question = IS_SHOWN.format(query=attempt.sentence)
            probability = models.verifier.agree(view, question)
            if not attempt.checks or probability is None or probability > (attempt.checks[0][1] or 0):
                attempt.checks = [(question, probability)]
            if probability is None or probability >= _SEEN * models.pass_mark:
                attempt.fault = "the verifier gave no answer" if probability is None else "seen in the video"
