"""Writes data/rival_vectors.npy. Run it after a change to the rival words or sentences."""

from importlib.resources import files

import numpy as np

from whenabouts.encoders import DEFAULT_ENCODER
from whenabouts.encoders.rival_texts import rival_texts
from whenabouts.loading import load_encoder

vectors = load_encoder(DEFAULT_ENCODER).encode_text(rival_texts())
codes = np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
np.save(str(files("whenabouts").joinpath("data/rival_vectors.npy")), codes)
