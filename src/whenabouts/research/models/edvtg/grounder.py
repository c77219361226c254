"""ED-VTG as a grounder: enrich, then detect, in the whole video or in each candidate window."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from whenabouts.combining.nms import nms
from whenabouts.core.protocols import Video
from whenabouts.core.types import Answer, Moment, Request, Span, Task
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.edvtg.decoder import DecoderInput
from whenabouts.research.models.edvtg.front_ends import VideoTokens
from whenabouts.research.models.edvtg.generation import ConstrainedGeneration, Generated, generate_freely
from whenabouts.research.models.edvtg.inputs import InputBuilder, WindowInput, as_seconds
from whenabouts.research.models.edvtg.network import Network
from whenabouts.research.models.edvtg.packing import spread_video
from whenabouts.research.models.edvtg.proposals import Proposals
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.edvtg.span_decoder import SpanDecoder
from whenabouts.research.models.edvtg.token_buffer import TokenBuffer
from whenabouts.research.models.edvtg.vocabulary import Vocabulary


class EdVtgGrounder:
    def __init__(
        self,
        network: Network,
        input_builder: InputBuilder,
        vocabulary: Vocabulary,
        settings: EdVtgSettings,
        compute: Compute,
    ) -> None:
        self.network, self._input_builder, self._vocabulary = network, input_builder, vocabulary
        self._settings, self._compute = settings, compute

    def ground(self, video: Video, request: Request) -> list[Answer]:
        all_proposals = self._input_builder.propose(video, request)
        if self._answers_as_default and all(all_proposals):
            return [Answer(proposals.moments) for proposals in all_proposals if proposals]
        if self._input_builder.uses_windows(video.duration):
            return [
                self._through_windows(video, one_query(request, index), proposals)
                for index, proposals in enumerate(all_proposals)
            ]
        answers = []
        for group in self._vocabulary.groups(request.queries):
            view = self._input_builder.view(video, Span(0, video.duration), all_proposals[group])
            moments = self._moments(view, replace(request, queries=request.queries[group]))
            answers += [self._answer([one], made) for one, made in zip(moments, all_proposals[group], strict=True)]
        return answers

    @property
    def _answers_as_default(self) -> bool:
        """An untrained decoder would only blur those answers. So a run that keeps step 0 makes no search worse."""
        decoder = self.network.decoder
        return self._settings.score == "default" and isinstance(decoder, SpanDecoder) and decoder.is_untrained

    def _through_windows(self, video: Video, request: Request, proposals: Proposals | None) -> Answer:
        assert proposals and self._settings.windows
        windows = proposals.windows(video.duration, self._settings.windows)
        views = [self._input_builder.view(video, window, [proposals]) for window in windows]
        enriches_all = self._settings.windows.enrich == "all" or len(views) == 1
        moments = [self._moments(view, request, enriches_all)[0] for view in views]
        if self._settings.enriches and not enriches_all:
            best = max(range(len(views)), key=lambda at: moments[at].score)
            moments[best] = replace(self._moments(views[best], request)[0], score=moments[best].score)
        return self._answer(nms(moments), proposals)

    def _answer(self, moments: Sequence[Moment], proposals: Proposals | None) -> Answer:
        if self._settings.score == "default" and proposals:
            factor = proposals.moments[0].score / max(moments[0].score, 1e-6)
            moments = [replace(one, score=round(max(one.score, 1e-6) * factor, 6)) for one in moments]
        return Answer(tuple(moments))

    @torch.no_grad()
    def _moments(self, view: WindowInput, request: Request, may_enrich: bool = True) -> list[Moment]:
        network, vocabulary = self.network.eval(), self._vocabulary
        queries = [vocabulary.query(query) for query in request.queries]
        with self._compute.autocast():
            video = network.watch(view.features[None].to(self._compute.device))
            generated = self._generate(view, video, request, may_enrich)
        return [
            Moment(
                as_seconds(span, view.window),
                round(one.score, 6),
                enriched=None if one.text == query else vocabulary.text(one.text) or None,
            )
            for query, one, span in zip(queries, generated, self._spans(generated, video, view), strict=True)
        ]

    def _generate(self, view: WindowInput, video: VideoTokens, request: Request, may_enrich: bool) -> list[Generated]:
        network, vocabulary = self.network, self._vocabulary
        queries = [vocabulary.query(query) for query in request.queries]
        prompt = spread_video(vocabulary.prompt(request, view.window), video.tokens.shape[1])
        embeddings = network.embed(torch.tensor([prompt], device=self._compute.device), video.tokens)[0]
        buffer = TokenBuffer(network.language, embeddings)
        if not self._settings.constrained:
            return generate_freely(network, vocabulary, buffer, queries)
        generation = ConstrainedGeneration(network, vocabulary, self._settings, buffer, may_enrich)
        return [generation.answer(*pair) for pair in zip(queries, view.log_odds.tolist(), strict=True)]

    def _spans(self, generated: Sequence[Generated], video: VideoTokens, view: WindowInput) -> list[Span]:
        spans = [one.when if isinstance(one.when, Span) else Span(0, 1) for one in generated]
        if states := {row: one.when for row, one in enumerate(generated) if isinstance(one.when, torch.Tensor)}:
            rows, device = list(states), self._compute.device
            tokens, frames, edges = (
                one.expand(len(rows), *one.shape[1:]) for one in (*video, view.edges[None].to(device))
            )
            own = view.cues[rows].to(device), view.starts[rows].to(device)
            guesses = self.network.decode(DecoderInput(torch.stack(list(states.values())), tokens, frames, edges, *own))
            for row, (centre, width) in zip(rows, guesses.best().tolist(), strict=True):
                reach = 0 if generated[row].is_instant else width / 2
                spans[row] = Span(centre - reach, centre + reach)
        return spans


def one_query(request: Request, index: int) -> Request:
    """The queries of a long video lie in different windows, so each is asked alone."""
    task = Task.QUESTION if request.task is Task.QUESTION else Task.QUERY
    return replace(request, queries=request.queries[index : index + 1], task=task)
