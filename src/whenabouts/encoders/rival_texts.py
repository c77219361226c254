"""What else a frame could be of: everyday words and sentences, which a query must fit it better than."""

from functools import cache
from importlib.resources import files

import numpy as np

from whenabouts.core.types import Floats, unit
from whenabouts.encoders.background_sentences import background_sentences, data_lines


@cache
def rival_words() -> dict[str, str]:
    """Each with the broader words that are true of it, as "animal" is of "dog"."""
    groups = (line.split(":") for line in data_lines("rival_words.txt") if not line.startswith("#"))
    return {word.strip(): broader for broader, words in groups for word in words.split(",")}


@cache
def rival_texts() -> list[str]:
    """The words come first."""
    return [*rival_words(), *background_sentences(), *data_lines("rival_sentences.txt")]


def default_rival_vectors() -> Floats:
    """As the default encoder gives them, which would take it a minute. `scripts/encode_rivals.py` writes the file."""
    with files("whenabouts").joinpath("data/rival_vectors.npy").open("rb") as file:
        return unit(np.load(file).astype(np.float32))
