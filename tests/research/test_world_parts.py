"""The stored parts of the generated world are of the kind that its code makes today."""

import json

import world_parts
from safetensors.torch import load_file


def outline(folder):
    shapes = {
        (file.parent.name, name): weights.shape
        for file in folder.glob("*/model.safetensors")
        for name, weights in load_file(file).items()
    }
    return shapes, json.loads((folder / "language-model/tokenizer.json").read_bytes())["model"]["vocab"]


def test_they_have_the_same_shapes_and_words(tmp_path):
    world_parts.make(tmp_path, frame_steps=1, language_steps=4)
    assert outline(world_parts.FOLDER) == outline(tmp_path), world_parts.__doc__
