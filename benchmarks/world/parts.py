"""Stand-ins for the paper's pretrained parts, tiny and briefly pre-trained. Neither sees a video."""

import random
from collections.abc import Iterable
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image
from tokenizers import Regex, Tokenizer, models, pre_tokenizers
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, l1_loss
from torch.nn.utils.rnn import pad_sequence

from whenabouts.core.types import Task
from whenabouts.research.models.compute import choose_compute
from whenabouts.research.models.edvtg import prompts
from world.passages import BLANK, BLENDS, END, FACTS, WORD, InMind, any_passage, facts, words_of
from world.scenes import any_backdrop, any_events, to_rgb

_SIDE, _WIDTH, _BATCH = 32, 64, 64
_NUMBER_SIZE = 0.3
_TASKS = [(Task.QUERY, 32), (Task.ARTICLE, 16), (Task.PARAGRAPH, 16), (Task.ARTICLE, 16)]  # passages in a step


def make_frame_encoder(folder: Path, steps: int = 800) -> None:
    """A BLIP-2 whose vision tower and Q-Former have learnt to tell what a still shows."""
    torch.manual_seed(0)
    rng = random.Random(0)
    size = {"hidden_size": _WIDTH, "intermediate_size": 2 * _WIDTH, "num_attention_heads": 4, "initializer_range": 0.05}
    config = transformers.Blip2Config(
        vision_config=size | {"num_hidden_layers": 2, "image_size": _SIDE, "patch_size": 8},
        qformer_config=size | {"num_hidden_layers": 1},
        text_config=size | {"model_type": "llama", "num_hidden_layers": 1, "vocab_size": 3},  # not used
        num_query_tokens=1,
    )
    model, head = transformers.Blip2ForConditionalGeneration(config).eval(), torch.nn.Linear(_WIDTH, len(FACTS))

    events = [any_events(rng, 1)[0] if rng.random() < 0.9 else None for _ in range(5000)]
    stills = [Image.fromarray(to_rgb(event, rng.random(), any_backdrop(rng))) for event in events]
    pixels = torch.tensor(np.array([one.resize((_SIDE, _SIDE)) for one in stills])).permute(0, 3, 1, 2) / 127.5 - 1
    truth = torch.tensor([facts(event.detailed if event else "") for event in events])

    def loss() -> torch.Tensor:
        drawn = torch.randint(len(events), [_BATCH])
        patches = model.vision_model(pixels[drawn] + 0.05 * torch.randn_like(pixels[drawn])).last_hidden_state
        read = model.qformer(query_embeds=model.query_tokens.expand(_BATCH, -1, -1), encoder_hidden_states=patches)
        return binary_cross_entropy_with_logits(head(read.last_hidden_state[:, 0]), truth[drawn])

    fit([*model.parameters(), *head.parameters()], loss, steps)
    model.save_pretrained(folder)
    transformers.BlipImageProcessorPil(image_mean=[0.5] * 3, image_std=[0.5] * 3).save_pretrained(folder)


def make_language_model(folder: Path, steps: int) -> None:
    """A Llama that has learnt from `passages`. It stands for one that describes and follows instructions."""
    torch.manual_seed(0)
    rng, tokenizer = random.Random(0), make_tokenizer()
    size = {"hidden_size": 96, "intermediate_size": 192, "num_hidden_layers": 4, "num_attention_heads": 4}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.06, eos_token_id=1, **size)
    model, head = transformers.LlamaForCausalLM(config), torch.nn.Linear(config.hidden_size, len(InMind().as_numbers()))
    device = choose_compute().device
    model, head = model.to(device), head.to(device)
    embed, id_of = model.model.embed_tokens, tokenizer.get_vocab()
    fact_ids, tasks = torch.tensor([id_of[fact] for fact in FACTS], device=device), cycle(_TASKS)
    blend, thought = cache(lambda text: np.float32(facts(text))), lambda one: np.float32(one.as_numbers())
    number_axis = _NUMBER_SIZE * torch.randn(config.hidden_size, device=device)

    def padded(rows: Iterable[list]) -> torch.Tensor:
        return pad_sequence([torch.from_numpy(np.array(row)) for row in rows], batch_first=True).to(device)

    def loss() -> torch.Tensor:
        task, count = next(tasks)
        batch = [any_passage(rng, task) for _ in range(count)]
        ids = padded([id_of[word] for word in one.words] for one in batch)
        in_mind = padded(list(map(thought, one.in_mind)) for one in batch)
        seen = padded(list(map(blend, one.blends)) for one in batch) @ embed(fact_ids)
        seen = seen + (padded(np.float32(one.numbers) for one in batch)[..., None] - 0.5) * number_axis
        is_blank = ids == id_of[BLANK]
        read = torch.cat([seen + 0.05 * torch.randn_like(seen), embed(ids)], dim=1)
        read[:, BLENDS:][is_blank] = 0.08 * torch.randn(int(is_blank.sum()), config.hidden_size, device=device)
        states = model.model(inputs_embeds=read).last_hidden_state[:, BLENDS:]

        is_answer = padded([at >= one.answers_from for at in range(len(one.words))] for one in batch)
        taught = (is_answer & ~is_blank)[:, 1:]
        words = cross_entropy(model.lm_head(states[:, :-1][taught]), ids[:, 1:][taught])
        told, meant = head(states[ids > 0]), in_mind[ids > 0]
        is_shown = meant[:, len(FACTS)] > 0
        numbers = l1_loss(told[is_shown, -2:], meant[is_shown, -2:] - 0.5)
        return 2 * words + 20 * binary_cross_entropy_with_logits(told[:, :-2], meant[:, :-2]) + 6 * numbers

    fit([*model.parameters(), *head.parameters()], loss, steps)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def make_tokenizer() -> transformers.PreTrainedTokenizerFast:
    asked = [one for wordings in prompts.INSTRUCTIONS.values() for one in wordings]
    said = [prompts.OPENING, prompts.OCCURS, prompts.NEVER_OCCURS, prompts.TRANSCRIPT_TITLE, "a to\n0123456789", BLANK]
    words = ["<unk>", END, *sorted(set(words_of(" ".join(asked + said + FACTS))))]
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(WORD), "removed", invert=True)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="<unk>", eos_token=END)


def fit(parameters: list, loss, steps: int) -> None:
    optimiser = torch.optim.AdamW(parameters)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 3e-3 * min((step + 1) / 30, 1 - step / steps)
        optimiser.zero_grad()
        loss().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        optimiser.step()
