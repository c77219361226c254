"""The generated world's two pretrained parts. They are stored, since training them takes two minutes.

After a change to the prompts or their training, run `PYTHONPATH=benchmarks python tests/support/world_parts.py`.
"""

from pathlib import Path

from safetensors.torch import load_file, save_file
from world import parts

FOLDER = Path(__file__).with_name("pretrained")


def make(folder, frame_steps=800, language_steps=700):
    parts.make_frame_encoder(folder / "frame-encoder", frame_steps)
    parts.make_language_model(folder / "language-model", language_steps)
    for file in folder.glob("*/model.safetensors"):
        halved = {name: weights.half() for name, weights in load_file(file).items()}
        save_file(halved, file, {"format": "pt"})


if __name__ == "__main__":
    make(FOLDER)
