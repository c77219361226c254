"""Stand-ins for the paper's pretrained parts, tiny and briefly pre-trained. Neither sees a video or a time."""

import random
import re
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from whenabouts.models.edvtg import prompts
from world.scenes import ACTIONS, COLOURS, SHAPES, SIZES, any_backdrop, any_events, paint

_WORD = r"\n|\d|[A-Za-z]+|[^\w\s]"
_ATTRIBUTES = {"shape": SHAPES, "action": ACTIONS, "colour": COLOURS, "size": SIZES}
_SIDE, _WIDTH, _BATCH = 32, 64, 64


def make_frame_encoder(folder: Path, steps: int = 1500) -> None:
    """A CLIP vision tower that has learnt to name what a still shows."""
    torch.manual_seed(0)
    chance = random.Random(0)
    size = {"hidden_size": _WIDTH, "intermediate_size": 2 * _WIDTH, "num_hidden_layers": 2, "num_attention_heads": 4}
    unused_text = {"vocab_size": 3, "bos_token_id": 0, "eos_token_id": 1, "num_hidden_layers": 1}
    vision = size | {"image_size": _SIDE, "patch_size": 8}
    model = transformers.CLIPModel(transformers.CLIPConfig(text_config=size | unused_text, vision_config=vision))

    events = [any_events(chance, 1)[0] for _ in range(4 * steps + _BATCH)]
    stills = [Image.fromarray(paint(event, chance.random(), any_backdrop(chance))) for event in events]
    pixels = torch.tensor(np.array([one.resize((_SIDE, _SIDE)) for one in stills])).permute(0, 3, 1, 2) / 127.5 - 1
    truth = torch.tensor(
        [[getattr(one, name) == value for name, values in _ATTRIBUTES.items() for value in values] for one in events]
    )
    head = torch.nn.Sequential(torch.nn.LayerNorm(_WIDTH), torch.nn.Linear(_WIDTH, truth.shape[1]))

    def loss() -> torch.Tensor:
        drawn = torch.randint(len(events), [_BATCH])
        noisy = pixels[drawn] + 0.05 * torch.randn_like(pixels[drawn])
        logits = head(model.vision_model(pixel_values=noisy).last_hidden_state).mean(dim=1)
        return torch.nn.functional.binary_cross_entropy_with_logits(logits, truth[drawn].float())

    _fit([*model.vision_model.parameters(), *head.parameters()], loss, steps)
    model.save_pretrained(folder)
    transformers.CLIPImageProcessorPil(image_mean=[0.5] * 3, image_std=[0.5] * 3).save_pretrained(folder)


def make_language_model(folder: Path, steps: int = 300) -> None:
    """A Llama that has read lists in which the world's sentences recur."""
    torch.manual_seed(0)
    chance, tokenizer = random.Random(0), _tokenizer()
    size = {"hidden_size": 96, "intermediate_size": 192, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.06, eos_token_id=1, **size)
    model = transformers.LlamaForCausalLM(config)

    def passage() -> list[int]:
        lines = [chance.choice([one.vague, one.detailed]) for one in any_events(chance, 4)]
        return tokenizer.encode("\n".join(lines * 3))[:40]

    def loss() -> torch.Tensor:
        ids = torch.tensor([passage() for _ in range(_BATCH // 2)])
        return model(ids, labels=ids).loss

    # The head stays as it is, or it would learn never to say the words that these lists lack.
    _fit(list(model.model.parameters()), loss, steps)
    model.model.norm.weight.data *= 2
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _tokenizer() -> transformers.PreTrainedTokenizerFast:
    asked = [one for wordings in prompts.INSTRUCTIONS.values() for one in wordings]
    said = [prompts.OPENING, prompts.OCCURS, prompts.NEVER_OCCURS, prompts.TRANSCRIPT_TITLE, "a to\n0123456789"]
    seen = [value for values in _ATTRIBUTES.values() for value in values]
    words = ["<unk>", "</s>", *sorted(set(re.findall(_WORD, " ".join(asked + said + seen))))]
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_WORD), "removed", invert=True)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="<unk>", eos_token="</s>")


def _fit(parameters: list, loss, steps: int) -> None:
    optimiser = torch.optim.AdamW(parameters)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 3e-3 * min((step + 1) / 30, 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
