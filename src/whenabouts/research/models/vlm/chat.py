"""Turns frames and a prompt into a model's input, as its processor would if that did not need torchvision."""

from typing import Any

import torch
from PIL import Image
from torch import Tensor

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Clip
from whenabouts.research.models.pretrained import load_image_processor, load_tokenizer
from whenabouts.research.models.vlm import QWEN_TYPES, SMOL_TYPES, time_label

_PROMPT = "\ue000"  # holds the prompt's place in the template


class Chat:
    def __init__(self, name: str, config: Any) -> None:
        self._name, self._config = name, config
        self.tokenizer = load_tokenizer(name)
        if not self.tokenizer.chat_template:
            raise ModelError(f"{name} has no chat template; name a model that was tuned on instructions")
        self._images: Any = None
        if config.model_type in SMOL_TYPES:
            size = {"longest_edge": config.vision_config.image_size}
            self._images = load_image_processor(name, do_image_splitting=False, size=size)
        elif config.model_type in QWEN_TYPES:
            self._images = load_image_processor(name)
        elif hasattr(config, "vision_config"):
            raise ModelError(
                f"{name} is a {config.model_type} model. Only SmolVLM and Qwen-VL models run in this process;"
                " serve it with vLLM or llama.cpp, and name it as MODEL@URL"
            )

    def opening(self, clip: Clip) -> tuple[list[int], dict[str, Tensor]]:
        """The ids that come before any prompt, and the pictures among them."""
        head, _ = self._around_prompt(clip)
        if not clip.frames:
            return self._ids(head.rstrip(" ")), {}
        pictures = dict(self._images([Image.fromarray(one) for one in clip.frames], return_tensors="pt"))
        token = self.tokenizer.convert_ids_to_tokens(self._config.image_token_id)
        if self._config.model_type in QWEN_TYPES:
            counts = pictures["image_grid_thw"].prod(dim=1) // self._images.merge_size**2
            runs = [token * int(count) for count in counts]
        else:
            vision = self._config.vision_config
            count = (vision.image_size // vision.patch_size // self._config.scale_factor) ** 2
            runs = [f"<fake_token_around_image><global-img>{token * count}<fake_token_around_image>"] * len(clip.frames)
            pictures = {"pixel_values": pictures["pixel_values"]}
        ids = self._ids("".join(text + run for text, run in zip(head.split(token), [*runs, ""], strict=True)))
        if self._config.model_type in QWEN_TYPES:
            pictures["mm_token_type_ids"] = (torch.tensor([ids]) == self._config.image_token_id).int()
        return ids, pictures

    def rest(self, clip: Clip, prompt: str, reply: str) -> list[int]:
        """The ids from the prompt to the beginning of the reply."""
        head, tail = self._around_prompt(clip)
        spaced = " " + reply if reply and not tail[-1].isspace() else reply
        return self._words(" " * head.endswith(" ") + prompt) + self._ids(tail) + self._words(spaced)

    def first_tokens(self, word: str) -> list[int]:
        return sorted({self._words(space + form)[0] for space in ("", " ") for form in (word, word.title())})

    def _around_prompt(self, clip: Clip) -> tuple[str, str]:
        if clip.frames and not self._images:
            raise ModelError(f"{self._name} reads only text, and this needs a model that sees")
        parts: list[dict[str, str]] = []
        for at in range(len(clip.frames)):
            parts += [{"type": "text", "text": time_label(time)} for time in clip.times[at : at + 1]]
            parts.append({"type": "image"})
        content = [*parts, {"type": "text", "text": _PROMPT}] if self._images else _PROMPT
        text = self.tokenizer.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        head, _, tail = text.partition(_PROMPT)
        return head, tail

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def _words(self, text: str) -> list[int]:
        """A user's "<image>" stays text."""
        return list(self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))
