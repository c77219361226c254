"""Tells two things of one sort apart, by the directions in which sentences about their looks differ.

A crop's vector also tells of pose and background, which outweigh who it is. Those directions leave most of that out.
"""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np

from whenabouts.core.types import Floats
from whenabouts.encoders.encoder import Encoder

_DIRECTIONS = 64


@cache
def looks_basis(encoder: Encoder, category: str | None) -> Floats:
    """(width, directions), scaled so that distances are alike for each category."""
    table = tomllib.loads(files("whenabouts").joinpath("data/looks.toml").read_text("utf-8"))
    sentences = dict.fromkeys(one.format(colour) for one in table[category or "thing"] for colour in table["colours"])
    vectors = encoder.kept_vectors(list(sentences))
    _, spreads, directions = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    weights = np.sqrt(spreads[:_DIRECTIONS])
    return np.asarray(directions[:_DIRECTIONS].T * weights / np.linalg.norm(weights), np.float32)
