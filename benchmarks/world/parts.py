"""Stand-ins for the paper's pretrained parts, tiny and briefly pre-trained. Neither sees a video or a time."""

import random
import re
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from whenabouts.models.edvtg import prompts
from world.scenes import ACTIONS, COLOURS, SHAPES, SIZES, any_backdrop, any_events, paint

_WORD = r"\n|\d|[A-Za-z]+|[^\w\s]"
_FACTS = [*SHAPES, *ACTIONS, *COLOURS, *SIZES]
_SIDE, _WIDTH, _BATCH = 32, 64, 64
_BLENDS, _READ = 10, 26  # tokens of each kind in a passage


def make_frame_encoder(folder: Path, steps: int = 800) -> None:
    """A BLIP-2 whose vision tower and Q-Former have learnt to tell what a still shows."""
    torch.manual_seed(0)
    chance = random.Random(0)
    size = {"hidden_size": _WIDTH, "intermediate_size": 2 * _WIDTH, "num_attention_heads": 4, "initializer_range": 0.05}
    config = transformers.Blip2Config(
        vision_config=size | {"num_hidden_layers": 2, "image_size": _SIDE, "patch_size": 8},
        qformer_config=size | {"num_hidden_layers": 1},
        text_config=size | {"model_type": "llama", "num_hidden_layers": 1, "vocab_size": 3},  # not used
        num_query_tokens=1,
    )
    model, head = transformers.Blip2ForConditionalGeneration(config).eval(), torch.nn.Linear(_WIDTH, len(_FACTS))

    events = [any_events(chance, 1)[0] if chance.random() < 0.9 else None for _ in range(5000)]
    stills = [Image.fromarray(paint(event, chance.random(), any_backdrop(chance))) for event in events]
    pixels = torch.tensor(np.array([one.resize((_SIDE, _SIDE)) for one in stills])).permute(0, 3, 1, 2) / 127.5 - 1
    truth = torch.tensor([_facts(event.detailed if event else "") for event in events])

    def loss() -> torch.Tensor:
        drawn = torch.randint(len(events), [_BATCH])
        patches = model.vision_model(pixels[drawn] + 0.05 * torch.randn_like(pixels[drawn])).last_hidden_state
        read = model.qformer(query_embeds=model.query_tokens.expand(_BATCH, -1, -1), encoder_hidden_states=patches)
        return binary_cross_entropy_with_logits(head(read.last_hidden_state[:, 0]), truth[drawn])

    _fit([*model.parameters(), *head.parameters()], loss, steps)
    model.save_pretrained(folder)
    transformers.BlipImageProcessorPil(image_mean=[0.5] * 3, image_std=[0.5] * 3).save_pretrained(folder)


def make_language_model(folder: Path, steps: int = 700) -> None:
    """A Llama that keeps the latest sentence in mind, and can look it up among tokens that each blend a few words.

    It stands for a model that was pre-trained on captions, as the paper's is.
    """
    torch.manual_seed(0)
    chance, tokenizer = random.Random(0), _tokenizer()
    size = {"hidden_size": 96, "intermediate_size": 192, "num_hidden_layers": 3, "num_attention_heads": 4}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.06, eos_token_id=1, **size)
    model, head = transformers.LlamaForCausalLM(config), torch.nn.Linear(config.hidden_size, len(_FACTS) + 1)
    embed, fact_ids = model.model.embed_tokens, torch.tensor(tokenizer.convert_tokens_to_ids(_FACTS))
    others = sorted(set(tokenizer.get_vocab().values()) - set(fact_ids.tolist()))

    def passage() -> tuple[list, list, list]:
        events, ids, in_mind = any_events(chance, 6), [], []
        shown = events[:4]
        while len(ids) < _READ:
            event = chance.choice(events)
            line = event.detailed if chance.random() < 0.25 else event.vague
            said, between = tokenizer.encode(line), chance.choices(others, k=chance.randint(1, 4))
            in_mind += [[*_facts(" ".join(line.split()[:at])), 0] for at in range(1, len(said))]
            in_mind += [[*_facts(event.detailed if event in shown else line), event in shown]] * (1 + len(between))
            ids += said + between
        blends = chance.sample([_facts(one.detailed) for one in shown] * 2 + [_facts("")] * 2, _BLENDS)
        return blends, ids[:_READ], in_mind[:_READ]

    passages = [torch.tensor(part) for part in zip(*(passage() for _ in range(12 * steps)), strict=True)]

    def loss() -> torch.Tensor:
        drawn = torch.randint(len(passages[0]), [_BATCH // 2])
        blends, ids, in_mind = (part[drawn] for part in passages)
        seen = blends @ embed(fact_ids) + 0.05 * torch.randn(*blends.shape[:2], config.hidden_size)
        states = model.model(inputs_embeds=torch.cat([seen, embed(ids)], dim=1)).last_hidden_state[:, _BLENDS:]
        words = cross_entropy(model.lm_head(states[:, :-1]).mT, ids[:, 1:])
        return words + 20 * binary_cross_entropy_with_logits(head(states), in_mind)

    _fit([*model.model.parameters(), *head.parameters()], loss, steps)
    model.model.norm.weight.data *= 2  # LoRA cannot, and the head could not be sure of a word without it
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _facts(sentence: str) -> list[float]:
    return [float(fact in sentence.split()) for fact in _FACTS]


def _tokenizer() -> transformers.PreTrainedTokenizerFast:
    asked = [one for wordings in prompts.INSTRUCTIONS.values() for one in wordings]
    said = [prompts.OPENING, prompts.OCCURS, prompts.NEVER_OCCURS, prompts.TRANSCRIPT_TITLE, "a to\n0123456789"]
    words = ["<unk>", "</s>", *sorted(set(re.findall(_WORD, " ".join(asked + said + _FACTS))))]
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
