"""A stand-in for Video-LLaMA: a video Q-Former and a linear map whose tokens the world's language model can read.

Like the real one, it has learnt to say what a clip shows, and nothing of when.
"""

import random
from pathlib import Path

import numpy as np
import torch

from whenabouts.research.models.compute import Compute
from whenabouts.research.models.edvtg.model import EdVtg
from whenabouts.research.models.edvtg.towers import Tower
from whenabouts.research.training.recipe_files import read_recipe
from world.parts import fit
from world.passages import FACTS, facts
from world.scenes import any_backdrop, any_events, to_rgb

_STILLS, _BATCH, _STEPS = 4000, 64, 800
_ITS_NAMES = {
    "video.model.layernorm": "video_Qformer.bert.embeddings.LayerNorm",
    "video.model": "video_Qformer.bert",
    "attention.attention": "attention.self",
    "video.queries": "video_query_tokens",
    "places": "video_frame_position_embedding.weight",
    "to_language": "llama_proj",
}


def make_video_llama(file: Path, recipe: Path) -> Path:
    """Each query of a window learns to tell of its own part of the window. A file that is there is kept."""
    if file.exists():
        return file
    torch.manual_seed(0)
    rng, cpu = random.Random(0), Compute(torch.device("cpu"))
    settings = read_recipe(str(recipe), ["model.video.positions=false"]).model
    model, video = EdVtg(settings, None, cpu), settings.video
    front_end, queries = model.network.front_end, video.video_qformer.queries

    events = [any_events(rng, 1)[0] if rng.random() < 0.85 else None for _ in range(_STILLS)]
    stills = [to_rgb(event, rng.random(), any_backdrop(rng)) for event in events]
    with torch.no_grad():
        frames = front_end.image(Tower(settings, cpu).encode(stills).float())
        words = model.network.language.embed(torch.tensor([model.vocabulary.query(fact)[0] for fact in FACTS]))
    blends = torch.tensor(np.float32([facts(event.detailed if event else "") for event in events])) @ words

    def loss() -> torch.Tensor:
        drawn = torch.randint(_STILLS, (_BATCH, video.window))
        read = front_end.video((frames[drawn] + front_end.places[:, None]).flatten(1, 2))
        wanted = blends[drawn].unflatten(1, (queries, -1)).mean(dim=2)
        return (front_end.to_language(read) - wanted).square().sum(dim=-1).mean()

    weights = {name: one for name, one in front_end.named_parameters() if not name.startswith("image.")}
    front_end.places.data.normal_(std=0.5)
    fit(list(weights.values()), loss, _STEPS)
    saved = {_its_name(name): (one[None] if name == "video.queries" else one).detach() for name, one in weights.items()}
    torch.save({"model": saved}, file)
    return file


def _its_name(name: str) -> str:
    for ours, theirs in _ITS_NAMES.items():
        name = name.replace(ours, theirs)
    return name
