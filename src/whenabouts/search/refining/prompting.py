"""The paper's baseline: a video language model off the shelf is shown timed frames, and asked for the span."""

import logging
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from whenabouts.combining.nms import nms
from whenabouts.core.protocols import Grounder, Shortlist, Video, VisionLanguageModel
from whenabouts.core.times import even_times
from whenabouts.core.types import Answer, Clip, Moment, Request, Span, Task
from whenabouts.search.refining.frame_sampling import IS_SHOWN, SIDE
from whenabouts.search.refining.validation import ask
from whenabouts.search.refining.windows import candidate_windows
from whenabouts.search.refining.written_spans import read_span

log = logging.getLogger(__name__)

_WHEN = (
    "These frames are from a video of {length:.1f} seconds, and each follows its time. {question}"
    ' Reply with the start and the end in seconds, as "START to END seconds".'
)
_EVENT, _QUESTION = 'When does this happen: "{query}"?', 'When is the answer to this seen: "{query}"'
_REPLY_TOKENS = 96
_WINDOWS, _WINDOW_SECONDS = 3, 64.0
_FRAMES_A_SECOND = 2


class PromptingGrounder:
    shortlist = Shortlist(videos=5, keeps_rest=False)

    def __init__(self, model: VisionLanguageModel, proposer: Grounder, frames: int) -> None:
        """`proposer` narrows a long video to a few windows."""
        self._model, self._proposer, self._frames = model, proposer, frames
        self._shown: tuple[Video, dict[Span, Clip]] | None = None

    def ground(self, video: Video, request: Request) -> list[Answer]:
        windows = [[Span(0, video.duration)]] * len(request.queries)
        if video.duration > 2 * _WINDOW_SECONDS:
            proposed = ask(self._proposer, video, replace(request, candidates=()))
            windows = [candidate_windows(one.moments, video.duration, _WINDOW_SECONDS, _WINDOWS) for one in proposed]
        form = _QUESTION if request.task is Task.QUESTION else _EVENT
        with ThreadPoolExecutor(self._model.concurrency) as pool:
            return [
                self._answer(query, list(pool.map(partial(self._ask, video, query, form), own)))
                for query, own in zip(request.queries, windows, strict=True)
            ]

    def _ask(self, video: Video, query: str, form: str, window: Span) -> Moment | str:
        clip = self._clip(video, window)
        prompt = _WHEN.format(length=window.length, question=form.format(query=query))
        reply = self._model.ask(clip, prompt, _REPLY_TOKENS)
        if not (span := read_span(reply, window.length)):
            return reply
        probability = self._model.agree(clip, IS_SHOWN.format(query=query))
        placed = Span(round(window.start + span.start, 3), round(window.start + span.end, 3))
        return Moment(placed, 0.5 if probability is None else round(probability, 6))

    def _clip(self, video: Video, window: Span) -> Clip:
        """Times count from the window's start, since such models were trained on videos that begin at 0."""
        if not self._shown or self._shown[0] is not video or len(self._shown[1]) > 2 * _WINDOWS:
            self._shown = video, {}
        clips = self._shown[1]
        if window not in clips:
            times = even_times(window, min(self._frames, math.ceil(_FRAMES_A_SECOND * window.length)))
            clips[window] = Clip(tuple(video.frames(times, SIDE)), tuple(time - window.start for time in times))
        return clips[window]

    def _answer(self, query: str, replies: list[Moment | str]) -> Answer:
        if moments := nms(one for one in replies if isinstance(one, Moment)):
            return Answer(tuple(moments))
        log.warning("%s gave no span for %r; it said %r", self._model.name, query, str(replies[0])[:200])
        return Answer((), unparsed=str(replies[0]))
