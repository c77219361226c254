"""The three parts of figure 2: the video front end, the language model and the interval decoder."""

import torch
from torch import Tensor, nn

from whenabouts.core.imports import import_named
from whenabouts.research.models.edvtg.decoder import DecoderInput, RegressionDecoder
from whenabouts.research.models.edvtg.front_ends import Connector, QFormers, VideoTokens
from whenabouts.research.models.edvtg.intervals import Guesses
from whenabouts.research.models.edvtg.language_model import LanguageModel
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.edvtg.span_decoder import SpanDecoder
from whenabouts.research.models.edvtg.vocabulary import VIDEO, New

_DECODERS = {"regression": RegressionDecoder, "spans": SpanDecoder}


class Network(nn.Module):
    def __init__(self, settings: EdVtgSettings, feature_width: int, frozen_dtype: torch.dtype) -> None:
        super().__init__()
        self.language = LanguageModel(settings, frozen_dtype)
        width = self.language.width
        self.front_end = (
            QFormers(settings.video, feature_width, width, self.language.new_embeddings.detach().std())
            if settings.video.front_end == "qformer"
            else Connector(settings.video, width)
        )
        self.decoder: nn.Module | None = None
        if settings.times == "decoder":
            kind = _DECODERS.get(settings.decoder.kind) or import_named(settings.decoder.kind)
            self.decoder = kind(settings.decoder, width, self.front_end.frame_width)

    def watch(self, features: Tensor) -> VideoTokens:
        video: VideoTokens = self.front_end(features.to(self.language.new_head.dtype))
        return video

    def embed(self, ids: Tensor, tokens: Tensor) -> Tensor:
        """ids: (rows, length), with a `VIDEO` for each of the video tokens (videos, tokens, width), in order."""
        embeddings = self.language.embed(ids)
        return embeddings.masked_scatter((ids == VIDEO)[..., None], tokens.to(embeddings.dtype))

    def presence(self, states: Tensor) -> Tensor:
        """The log odds that the next token says present rather than absent."""
        logits = self.language.new_logits(states)
        return logits[..., New.PRESENT] - logits[..., New.ABSENT]

    def decode(self, given: DecoderInput) -> Guesses:
        # Outside mixed precision, in which neighbouring fractions of a long window would be one number.
        assert self.decoder is not None
        dtype = self.language.new_head.dtype
        with torch.autocast(given.state.device.type, enabled=False):
            return Guesses(*self.decoder(DecoderInput(*(tensor.to(dtype) for tensor in vars(given).values()))))
