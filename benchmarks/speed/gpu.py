"""On an NVIDIA GPU: the frame encoder, and steps of the paper's recipes at full size.

python benchmarks/run.py gpu FOLDER

The encoder, the language model and BLIP-2 have the real shapes and random weights, which cost the same time and memory.
They take 16 GB in FOLDER.
"""

import gc
import sys
import time
from contextlib import nullcontext
from itertools import pairwise
from pathlib import Path
from statistics import median

import numpy as np
import torch
import transformers
from PIL import Image
from support.results import table
from world.build import build
from world.parts import make_tokenizer

from whenabouts.core.types import unit
from whenabouts.encoders.checksums import save_checksum
from whenabouts.encoders.conversion.encoder import convert_frames
from whenabouts.encoders.manifest import FrameWeights
from whenabouts.encoders.openvino_runtime import OpenVinoFrames
from whenabouts.encoders.pytorch.frame_tower import TorchFrames
from whenabouts.encoders.runtimes import Runtime
from whenabouts.media.stills import read_stills
from whenabouts.research.training.recipe_files import read_recipe
from whenabouts.research.training.runner import train

VIDEO = Path(__file__).parents[2] / "examples/sample.mp4"
SIDE, PASSES, BATCH, STEPS = 224, 200, 8, 6
SETTINGS = {
    "As it is": [],
    "`micro_batch=4`": ["training.micro_batch=4"],
    "`micro_batch=4`, no gradient checkpointing": ["training.micro_batch=4", "training.gradient_checkpointing=false"],
}


def show_encoder(folder: Path) -> None:
    """The default config is that of the default encoder's frame tower."""
    transformers.SiglipModel(transformers.SiglipConfig()).save_pretrained(folder)
    transformers.SiglipImageProcessorPil().save_pretrained(folder)
    convert_frames(folder, folder, [FrameWeights.FLOAT, FrameWeights.TORCH])
    for file in list(folder.glob("frames-*")):
        save_checksum(file)
    exact, fast = OpenVinoFrames(folder, Runtime.FP32), TorchFrames(folder, "cuda", SIDE)
    stills = [np.array(Image.fromarray(one).resize((SIDE, SIDE))) for one in read_stills(VIDEO, range(16), SIDE)]
    cosines = [unit(a) @ unit(b) for a, b in zip(exact.encode(stills), fast.encode(stills), strict=True)]
    started = time.perf_counter()
    count = len(list(fast.encode(stills * PASSES)))
    with table("gpu-encoder", "Runtime", "Frames a second", "Least cosine to fp32") as row:
        row(
            f"`cuda`, {torch.cuda.get_device_name()}",
            round(count / (time.perf_counter() - started)),
            f"{min(cosines):.5f}",
        )


def make_parts(folder: Path) -> None:
    """The default configs are those of Llama 2 7B, and of BLIP-2's ViT-g and Q-Former."""
    unused = {"model_type": "llama", "hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
    blip = transformers.Blip2Config(text_config=unused, vision_config={"initializer_range": 0.02})
    with torch.device("cuda"):
        transformers.Blip2ForConditionalGeneration(blip).bfloat16().save_pretrained(folder / "blip")
        llama = transformers.AutoModelForCausalLM.from_config(transformers.LlamaConfig(), dtype=torch.bfloat16)
    llama.save_pretrained(folder / "llama")
    transformers.BlipImageProcessorPil().save_pretrained(folder / "blip")
    make_tokenizer().save_pretrained(folder / "llama")


def step_cost(folder: Path, overrides: list[str]) -> tuple[float, float]:
    """Seconds for each sample, and GB at the peak."""
    parts = [f"model.language_model={folder / 'llama'}", f"model.video.encoder={folder / 'blip'}"]
    short = [f"training.batch={BATCH}", f"training.steps={STEPS}", "held_out=0", "training.validations=1"]
    recipe = read_recipe("7b", [*parts, *short, f"labels={folder / 'world/corrupted-queries.jsonl'}", *overrides])
    starts, peaks = [], []

    def on_step(done: int, count: int) -> None:
        starts.append(time.perf_counter())
        peaks.append(torch.cuda.max_memory_allocated())

    gc.collect()
    torch.cuda.reset_peak_memory_stats()
    train(recipe, folder / "model", True, None, lambda _, unit: nullcontext(on_step if unit == "steps" else max))
    return median(end - start for start, end in pairwise(starts[1:])) / BATCH, peaks[-1] / 1e9


def main(folder: Path) -> None:
    show_encoder(folder / "siglip")
    build(folder / "world", training_videos=50, test_videos=1, language_steps=1)
    if not (folder / "llama").exists():
        make_parts(folder)
    with table("gpu-training", "The `7b` recipe", "Seconds for each sample", "GB at the peak") as row:
        for title, overrides in SETTINGS.items():
            seconds, gigabytes = step_cost(folder, overrides)
            row(f"{title}, {torch.cuda.get_device_name()}", f"{seconds:.2f}", gigabytes)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
