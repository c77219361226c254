"""Builds untrained models, and examples for ED-VTG in the generated world."""

import shutil

import numpy as np
import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download

from whenabouts.core.types import Request, Sample, Span, Target, Task
from whenabouts.indexing.lazy_video import LazyVideo
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.edvtg.model import EdVtg
from whenabouts.research.training.recipe_files import read_recipe

CPU = Compute(torch.device("cpu"))
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs an NVIDIA GPU")
SMALL = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
SMOL_LM = "HuggingFaceTB/SmolLM2-135M-Instruct@12fd25f77366fa6b3b4b768ec3050bf629380bac"
NO_CACHE = "model.video.cache=false"

SINGLE = Sample("", Request(("the circle rises",)), (Target((Span(4, 12),), enriched="the large red circle rises"),))
ARTICLE = Sample(
    "",
    Request(("the cross falls", "the square rises", "the circle falls", "the cross rises"), Task.ARTICLE),
    (
        Target((Span(0, 3), Span(20, 28)), enriched="the small blue cross falls"),
        Target(()),
        Target((Span(8, 8),), enriched="the large green circle falls"),
        Target((Span(12, 16),), enriched="the large white cross rises"),
    ),
)
ABSENT = Sample("", Request(("the triangle advances",)), (Target(()),))


def build(world, *overrides, encoder=None):
    """With its zeros made random, so that every part has an effect and a gradient."""
    torch.manual_seed(0)
    model = EdVtg(read_recipe(str(world / "world.yaml"), [NO_CACHE, *overrides]).model, encoder, CPU)
    for parameter in model.network.parameters():
        if parameter.requires_grad:
            parameter.data += 0.02 * torch.randn_like(parameter)
    return model


def clip(world, number=0):
    return LazyVideo(str(number), world / f"test/{number:05}.mp4", library=None)


def draw(model, world, sample, number=0):
    return model.example(sample, clip(world, number), np.random.default_rng(number))


def losses_and_gradients(model, examples, **options):
    model.network.zero_grad()
    output = model.objective(**options).train()(model.collate(examples))
    output["loss"].sum().backward()
    parameters = [one for one in model.network.parameters() if one.requires_grad]
    return output, torch.cat(
        [(torch.zeros_like(one) if one.grad is None else one.grad).flatten() for one in parameters]
    )


def shaken(model):
    """With its biases and norms made random too, so that a mistake in any weight shows."""
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    return model


def save_tiny_siglip(folder):
    """SigLIP 1 has a tokeniser of its own."""
    torch.manual_seed(0)
    config = transformers.SiglipConfig(text_config=SMALL, vision_config={**SMALL, "image_size": 64})
    shaken(transformers.SiglipModel(config)).save_pretrained(folder)
    transformers.SiglipImageProcessorPil(size={"height": 64, "width": 64}).save_pretrained(folder)
    for name in ("spiece.model", "tokenizer.json", "tokenizer_config.json"):
        shutil.copy(hf_hub_download("google/siglip-base-patch16-224", name), folder)
    return folder
