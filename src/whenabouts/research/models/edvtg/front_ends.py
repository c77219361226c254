"""Two ways from frozen frame features to the video tokens T_V: the paper's Q-Formers, and a video model's connector."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import Blip2QFormerConfig, Blip2QFormerModel

from whenabouts.core.errors import ModelError
from whenabouts.research.models.edvtg.positions import Positions
from whenabouts.research.models.edvtg.settings import TRACK, QFormerSettings, VideoSettings
from whenabouts.research.models.pretrained import load_config, load_model, load_tensor

_NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


class VideoTokens(NamedTuple):
    tokens: Tensor  # (videos, tokens, the language model's width)
    frames: Tensor  # (videos, frames, the front end's `frame_width`)


class QFormer(nn.Module):
    """Learned queries that read a set of tokens."""

    def __init__(self, model: Any, queries: Tensor) -> None:
        super().__init__()
        self.model, self.queries = model, nn.Parameter(queries)

    @classmethod
    def untrained(cls, size: QFormerSettings, input_width: int) -> "QFormer":
        config = Blip2QFormerConfig(
            hidden_size=size.width,
            num_hidden_layers=size.layers,
            num_attention_heads=size.heads,
            intermediate_size=4 * size.width,
            encoder_hidden_size=input_width,
            cross_attention_frequency=1,
            initializer_range=0.55 / size.width**0.5,  # BERT's 0.02 at its width; less would starve a narrow one
            **_NO_DROPOUT,
        )
        model = Blip2QFormerModel(config)
        # So that what is read outweighs the queries from the start, or training settles on ignoring the video.
        for layer in model.encoder.layer:
            nn.init.normal_(layer.crossattention.attention.value.weight, std=input_width**-0.5)
            nn.init.normal_(layer.crossattention.output.dense.weight, std=2 * size.width**-0.5)
        return cls(model, torch.randn(size.queries, size.width))

    @classmethod
    def from_blip2(cls, name: str, size: QFormerSettings) -> "QFormer":
        """Its first `size.layers` layers."""
        whole = load_config(name)
        config = whole.qformer_config
        theirs = whole.num_query_tokens, config.hidden_size, config.num_attention_heads
        if (size.queries, size.width, size.heads) != theirs or size.layers > config.num_hidden_layers:
            raise ModelError(
                "the Q-Former of {} has {} queries, a width of {}, {} heads and {} layers;"
                " set model.video.image_qformer to fit".format(name, *theirs, config.num_hidden_layers)
            )
        config.update({"num_hidden_layers": size.layers, "use_qformer_text_input": False, **_NO_DROPOUT})
        model = load_model(Blip2QFormerModel, name, config, torch.float32, prefix="qformer")
        return cls(model, load_tensor(name, "query_tokens", (size.queries, size.width)))

    def forward(self, tokens: Tensor, is_real: Tensor | None = None) -> Tensor:
        queries = self.queries.expand(len(tokens), -1, -1)
        output = self.model(query_embeds=queries, encoder_hidden_states=tokens, encoder_attention_mask=is_real)
        read: Tensor = output.last_hidden_state
        return read


class QFormers(nn.Module):
    """An image Q-Former on each frame, a video Q-Former sliding over the frames, and a linear map."""

    def __init__(self, settings: VideoSettings, feature_width: int, language_width: int, word_size: Tensor) -> None:
        super().__init__()
        self._window, image = settings.window, settings.image_qformer
        self.image: QFormer | None = None
        if image and settings.encoder != TRACK and load_config(settings.encoder).model_type == "blip-2":
            self.image = QFormer.from_blip2(settings.encoder, image)
        elif image:
            self.image = QFormer.untrained(image, feature_width)
        self.frame_width = image.width if image else feature_width
        # A Q-Former is blind to order, so as in Video-LLaMA each frame gets its place in the window.
        self.places = nn.Parameter(0.02 * torch.randn(settings.window, self.frame_width))
        self.positions = Positions(self.frame_width) if settings.positions else None
        self.video = QFormer.untrained(settings.video_qformer, self.frame_width)
        self.to_language = nn.Linear(settings.video_qformer.width, language_width)
        for parameter in self.to_language.parameters():
            parameter.data *= 2 * word_size  # tokens much larger than a word's would pass through the layers unread
        self._starts = range(0, max(settings.frames - settings.window, 0) + settings.stride, settings.stride)
        self.token_count = len(self._starts) * settings.video_qformer.queries
        self.token_times = nn.Parameter(torch.zeros(language_width)) if settings.token_times else None

    def forward(self, features: Tensor) -> VideoTokens:
        # features: (videos, frames, patches, width)
        videos, count = features.shape[:2]
        frames = self.image(features.flatten(0, 1)).unflatten(0, (videos, count)) if self.image else features
        placed = frames + self.positions.evenly(count)[:, None] if self.positions else frames

        starts = torch.tensor(self._starts, device=frames.device)
        members = starts[:, None] + torch.arange(self._window, device=frames.device)  # (windows, window)
        windows = placed[:, members.clamp(max=count - 1)] + self.places[:, None]
        is_real = (members < count).repeat_interleave(frames.shape[2], dim=1).repeat(videos, 1)
        is_partial = self._starts[-1] + self._window > count
        read = self.video(windows.flatten(0, 1).flatten(1, 2), is_real if is_partial else None)
        tokens = self.to_language(read.reshape(videos, -1, read.shape[-1]))
        if self.token_times is not None:
            tokens = tokens + torch.linspace(-1, 1, self.token_count, device=tokens.device)[:, None] * self.token_times
        return VideoTokens(tokens, frames.mean(dim=2))


class Connector(nn.Module):
    """The features have been through the model's own connector. What is added here starts at zero."""

    def __init__(self, settings: VideoSettings, language_width: int) -> None:
        super().__init__()
        self.frame_width, self.token_count = language_width, settings.frames * settings.tokens_per_frame
        self.adjust = nn.Linear(language_width, language_width)
        self.positions = Positions(language_width) if settings.positions else None
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> VideoTokens:
        frames = features + self.adjust(nn.functional.layer_norm(features, features.shape[-1:]))
        placed = frames + self.positions.evenly(frames.shape[1])[:, None] if self.positions else frames
        return VideoTokens(placed.flatten(1, 2), frames.mean(dim=2))
