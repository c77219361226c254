"""MLLC as a grounder: each moment scores as its best pair does, and comes with that pair's context."""

from collections.abc import Iterator, Sequence

import torch

from whenabouts.combining.nms import nms
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Moment, Request, Span
from whenabouts.research.models.mllc import segments
from whenabouts.research.models.mllc.examples import stack
from whenabouts.research.models.mllc.inputs import InputBuilder
from whenabouts.research.models.mllc.network import Network
from whenabouts.research.models.mllc.sentence_reader import Reader
from whenabouts.research.models.mllc.settings import MllcSettings

_NUMBERS_AT_ONCE = 1 << 22  # in the pairs' embeddings, so that memory does not grow with the video
_KEPT = 24  # moments of a window; enough for DiDeMo's 21


class MllcGrounder:
    def __init__(self, network: Network, input_builder: InputBuilder, reader: Reader, settings: MllcSettings) -> None:
        self._network, self._input_builder, self._reader, self._settings = network, input_builder, reader, settings
        self._count = settings.segments.count

    def ground(self, video: Video, request: Request) -> list[Answer]:
        windows = segments.windows(video.duration, request, self._settings.segments)
        if given := request.context:
            most = max(window.overlap(given) for window in windows)
            windows = [window for window in windows if window.overlap(given) >= most - 1e-6]
        answers = []
        for query in request.queries:
            moments = list(self._moments(video, windows, query, request.context))
            answers.append(Answer(tuple(moments if request.candidates else nms(moments))))
        return answers

    @torch.no_grad()
    def _moments(self, video: Video, windows: Sequence[Span], query: str, given: Span | None) -> Iterator[Moment]:
        network, device = self._network.eval(), self._network.fusion.device
        words = self._reader.read(query).to(device)
        sentences = network.read(words[None], torch.tensor([len(words)], device=device))
        at_once = max(1, _NUMBERS_AT_ONCE // (len(segments.runs(self._count)) ** 2 * self._settings.width))
        for first in range(0, len(windows), at_once):
            some = windows[first : first + at_once]
            pairs = network(stack([self._input_builder.view(video, one, query) for one in some], device), sentences)
            for window, own in zip(some, pairs.unbind(dim=1), strict=True):
                yield from self._ranked(window, own, given)

    def _ranked(self, window: Span, pairs: torch.Tensor, given: Span | None) -> Iterator[Moment]:
        """pairs: (streams, bases, contexts)."""
        if given and self._settings.contexts == "latent":
            true = int(segments.ious(given, window, self._count).argmax())
            pairs = pairs.masked_fill(torch.arange(pairs.shape[-1], device=pairs.device) != true, -1e9)
        scores, contexts = self._network.fuse(pairs.amax(dim=-1)), self._network.fuse(pairs).argmax(dim=-1).tolist()
        slope, offset = self._network.calibration.tolist()
        probabilities = (slope * scores.cpu().double() + offset).sigmoid().tolist()
        for base in scores.argsort(descending=True, stable=True)[:_KEPT].tolist():
            span = segments.as_span(base, window, self._count)
            yield Moment(span, probabilities[base], self._context(contexts[base], span, window))

    def _context(self, moment: int, base: Span, window: Span) -> Span:
        if self._settings.contexts == "latent":
            return segments.as_span(moment, window, self._count)
        if self._settings.contexts == "global":
            return window
        step = window.length / self._count
        return Span(max(base.start - step, window.start), min(base.end + step, window.end))
