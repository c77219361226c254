"""What runs on an NVIDIA GPU: the frame encoder, and a training step and a generation of the `7b` recipe.

python benchmarks/run.py gpu FOLDER [--tiny]

It needs no network. The encoder, the language model and BLIP-2 have the real shapes and random weights, which cost the
same time and memory. They take 16 GB in FOLDER. With `--tiny` they are small, and it runs on a CPU too.
"""

import argparse
import gc
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image
from support.results import table
from world.build import build
from world.parts import make_tokenizer

from whenabouts.core.types import Request, unit
from whenabouts.encoders.checksums import save_checksum
from whenabouts.encoders.conversion.encoder import convert_frames
from whenabouts.encoders.manifest import FrameWeights
from whenabouts.encoders.openvino_runtime import OpenVinoFrames
from whenabouts.encoders.pytorch.frame_tower import TorchFrames
from whenabouts.encoders.runtimes import Runtime
from whenabouts.indexing.lazy_video import LazyVideo
from whenabouts.media.stills import read_stills
from whenabouts.research.models.compute import choose_compute
from whenabouts.research.models.opening import open_checkpoint
from whenabouts.research.training.recipe_files import read_recipe
from whenabouts.research.training.runner import train

VIDEO = Path(__file__).parents[2] / "examples/sample.mp4"
SIDE = 224
SETTINGS = {
    "as it is": [],
    "`precision=fp16`": ["training.precision=fp16"],
    "`micro_batch=4`, no gradient checkpointing": ["training.micro_batch=4", "training.gradient_checkpointing=false"],
}


@dataclass(frozen=True)
class Size:
    part: dict[str, int]  # changes to each transformer's default config, which is that of the real model
    overrides: tuple[str, ...]
    passes: int  # over 16 stills
    batch: int
    steps: int


REAL = Size({}, (), passes=200, batch=8, steps=5)
_NARROW = "{layers: 1, width: 32, heads: 2}"
TINY = Size(
    {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2},
    (f"model.video={{frames: 4, image_qformer: {_NARROW}, video_qformer: {_NARROW}}}", f"model.decoder={_NARROW}"),
    passes=1,
    batch=4,
    steps=3,
)
DEVICE = choose_compute().device.type
IS_CUDA = DEVICE == "cuda"


def peak_gigabytes(work: Callable[[], Any]) -> tuple[Any, str]:
    """Beside the work's result. Only a GPU's memory is measured."""
    gc.collect()
    if not IS_CUDA:
        return work(), ""
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    return work(), f"{torch.cuda.max_memory_allocated() / 1e9:.1f}"


def encode(folder: Path, size: Size) -> tuple[float, float]:
    """Seconds for each frame, and the least cosine to the CPU's fp32."""
    config = transformers.SiglipConfig(text_config=size.part, vision_config=size.part)
    transformers.SiglipModel(config).save_pretrained(folder)
    transformers.SiglipImageProcessorPil().save_pretrained(folder)
    convert_frames(folder, folder, [FrameWeights.FLOAT, FrameWeights.TORCH])
    for file in list(folder.glob("frames-*")):
        save_checksum(file)
    exact, fast = OpenVinoFrames(folder, Runtime.FP32), TorchFrames(folder, DEVICE, SIDE)
    stills = [np.array(Image.fromarray(one).resize((SIDE, SIDE))) for one in read_stills(VIDEO, range(16), SIDE)]
    cosines = [unit(a) @ unit(b) for a, b in zip(exact.encode(stills), fast.encode(stills), strict=True)]
    started = time.perf_counter()
    count = len(list(fast.encode(stills * size.passes)))
    return (time.perf_counter() - started) / count, min(cosines)


def make_parts(folder: Path, size: Size) -> None:
    """Llama 2 7B, and BLIP-2's ViT-g and Q-Former."""
    unused = {"model_type": "llama", "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
    vision = size.part | {"initializer_range": 0.02}
    blip = transformers.Blip2Config(text_config=unused, vision_config=vision, qformer_config=size.part)
    with torch.device(DEVICE):
        transformers.Blip2ForConditionalGeneration(blip).bfloat16().save_pretrained(folder / "blip")
        config = transformers.LlamaConfig(**size.part)
        transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder / "llama")
    transformers.BlipImageProcessorPil().save_pretrained(folder / "blip")
    make_tokenizer().save_pretrained(folder / "llama")


def train_steps(folder: Path, size: Size, overrides: list[str]) -> float:
    """Seconds for each sample, with the decoding and encoding of its frames."""
    parts = [f"model.language_model={folder / 'llama'}", f"model.video.encoder={folder / 'blip'}", *size.overrides]
    parts.append("model.video.video_llama=null")
    short = [f"training.batch={size.batch}", f"training.steps={size.steps}", "held_out=0", "training.validations=1"]
    recipe = read_recipe("7b", [*parts, *short, f"labels={folder / 'world/corrupted-queries.jsonl'}", *overrides])
    starts: list[float] = []

    def progress(title: str, unit: str):
        return nullcontext((lambda *_: starts.append(time.perf_counter())) if unit == "steps" else max)

    train(recipe, folder / "model", True, None, progress)
    return median(end - start for start, end in pairwise(starts[1:])) / size.batch


def generate(folder: Path) -> float:
    """Seconds for a query in a new video. Random weights never end an enrichment, so it is as long as any may be."""
    grounder, seconds = open_checkpoint(folder / "model", None).grounder(), []
    for path in sorted((folder / "world/train").iterdir())[:3]:
        started = time.perf_counter()
        (answer,) = grounder.ground(video := LazyVideo(path.stem, path, None), Request(("the circle rises",)))
        seconds.append(time.perf_counter() - started)
        assert 0 <= answer.moments[0].span.start <= answer.moments[0].span.end <= video.duration
    return median(seconds)


def main(folder: Path, size: Size) -> None:
    build(folder / "world", training_videos=50, test_videos=1, pretraining_steps=1)
    if not (folder / "llama").exists():
        make_parts(folder, size)
    name = torch.cuda.get_device_name() if IS_CUDA else DEVICE
    with table("gpu", f"On {name}", "Seconds", "GB at the peak", is_saved=size is REAL) as row:
        (seconds, cosine), gigabytes = peak_gigabytes(lambda: encode(folder / "siglip", size))
        assert cosine > 0.999, f"the encoder's cosine to fp32 is {cosine}"
        row("Encoding an hour of frames, without decoding", 3600 * seconds, gigabytes)
        for title, overrides in SETTINGS.items():
            if IS_CUDA or "fp16" not in title:
                seconds, gigabytes = peak_gigabytes(lambda overrides=overrides: train_steps(folder, size, overrides))
                row(f"Training `7b` on a sample, {title}", f"{seconds:.2f}", gigabytes)
        seconds, gigabytes = peak_gigabytes(lambda: generate(folder))
        row("Grounding a query with `7b`", f"{seconds:.2f}", gigabytes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tiny", action="store_true")
    arguments = parser.parse_args()
    if not (IS_CUDA or arguments.tiny):
        parser.error("PyTorch finds no NVIDIA GPU; --tiny runs without one")
    main(arguments.folder.resolve(), TINY if arguments.tiny else REAL)
