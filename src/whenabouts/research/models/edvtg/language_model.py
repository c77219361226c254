"""A frozen causal language model with LoRA, and rows of its own for the new tokens."""

from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoModelForImageTextToText

from whenabouts.core.errors import ModelError
from whenabouts.research.models.cpu_generation import cache_argument
from whenabouts.research.models.edvtg.settings import EdVtgSettings
from whenabouts.research.models.edvtg.vocabulary import TIME_STEPS, New, count_new_tokens
from whenabouts.research.models.pretrained import load_config, load_model

_SAMPLED_ROWS = 4096
_WAVES = 8


class LanguageModel(nn.Module):
    def __init__(self, settings: EdVtgSettings, dtype: torch.dtype) -> None:
        super().__init__()
        model = _load(settings, dtype).requires_grad_(False)
        self.backbone, self.head = model.get_decoder(), model.get_output_embeddings()
        lora = LoraConfig(r=settings.lora_rank, lora_alpha=settings.lora_rank, target_modules="all-linear")
        inject_adapter_in_model(lora, self.backbone)
        for parameter in self.backbone.parameters():
            if parameter.requires_grad:
                parameter.data = parameter.data.float()
        for module in self.backbone.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0  # or MIL would compare the passes' luck
            if isinstance(module, LoraLayer):
                module.cast_input_dtype_enabled = False  # autocast would only cast it back

        # Kept apart from the old rows, so that a checkpoint need not hold a whole embedding.
        embeddings, count = self.backbone.get_input_embeddings(), count_new_tokens(settings)
        self.size: int = embeddings.num_embeddings
        old = embeddings(torch.arange(min(self.size, _SAMPLED_ROWS))).float()
        self.width: int = old.shape[1]
        self.new_embeddings = nn.Parameter(old.mean(0) + old.std(0) * torch.randn(count, self.width))
        self.new_head = nn.Parameter(self.head.weight[:_SAMPLED_ROWS].float().mean(0).repeat(count, 1))

        if settings.times == "tokens":
            self._order_time_tokens(old.std(0))

        self._cache_argument = cache_argument(self.backbone)

    @torch.no_grad()
    def _order_time_tokens(self, spread: Tensor) -> None:
        """Neighbouring times begin alike, or each of the hundred would have to be learnt alone."""
        turns, times = torch.arange(1, _WAVES + 1), torch.arange(TIME_STEPS) * torch.pi / (TIME_STEPS - 1)
        waves = (times[:, None] * turns).cos() / turns
        rows = self.new_embeddings[New.FIRST_TIME :]
        rows.copy_(rows.mean(0) + spread * (waves @ torch.randn(_WAVES, self.width)))
        head_spread = self.head.weight[:_SAMPLED_ROWS].float().std(0)
        self.new_head[New.FIRST_TIME :] += head_spread * (waves @ torch.randn(_WAVES, self.width))

    def merge_lora(self) -> None:
        for parent in list(self.backbone.modules()):
            for name, layer in parent.named_children():
                if isinstance(layer, LoraLayer):
                    layer.merge()
                    setattr(parent, name, layer.get_base_layer())

    def embed(self, ids: Tensor) -> Tensor:
        old = self.backbone.get_input_embeddings()(ids.clamp(0, self.size - 1))
        new = nn.functional.embedding((ids - self.size).clamp(min=0), self.new_embeddings)
        return torch.where((ids >= self.size)[..., None], new.to(old.dtype), old)

    def forward(
        self, embeddings: Tensor, mask: Tensor | None = None, positions: Tensor | None = None, cache: Any = None
    ) -> Tensor:
        """The last hidden states. embeddings: (rows, length, width); mask: (rows, length, length), true to attend."""
        if mask is not None:
            closed = torch.finfo(embeddings.dtype).min
            mask = torch.zeros_like(mask, dtype=embeddings.dtype).masked_fill(~mask, closed)[:, None]
        caching = {"use_cache": False} if cache is None else {"use_cache": True, self._cache_argument: cache}
        output = self.backbone(inputs_embeds=embeddings, attention_mask=mask, position_ids=positions, **caching)
        states: Tensor = output.last_hidden_state
        return states

    def logits(self, states: Tensor) -> Tensor:
        return torch.cat([self.head(states).float(), self.new_logits(states)], dim=-1)

    def new_logits(self, states: Tensor) -> Tensor:
        # In full precision: a score is the small difference of two large logits.
        with torch.autocast(states.device.type, enabled=False):
            return states.float() @ self.new_head.float().T


def _load(settings: EdVtgSettings, dtype: torch.dtype) -> Any:
    config = load_config(settings.language_model)
    text = config.get_text_config()
    if settings.layers:
        if settings.layers > text.num_hidden_layers:
            raise ModelError(f"{settings.language_model} has {text.num_hidden_layers} layers, not {settings.layers}")
        text.num_hidden_layers = settings.layers
        if getattr(text, "layer_types", None):
            text.layer_types = text.layer_types[: settings.layers]
    kind = AutoModelForImageTextToText if hasattr(config, "vision_config") else AutoModelForCausalLM
    return load_model(kind, settings.language_model, config, dtype)
