"""Turns a checkpoint into a grounder."""

import os
from collections.abc import Callable
from pathlib import Path

from whenabouts.core.errors import ModelError
from whenabouts.encoders.encoder import Encoder
from whenabouts.models.checkpoint import WEIGHTS, read_config
from whenabouts.models.compute import choose_compute
from whenabouts.models.edvtg.model import EdVtg
from whenabouts.models.edvtg.settings import DECODERS
from whenabouts.models.weights import read_weights, set_weights

TRUSTED_DECODER = "WHENABOUTS_TRUSTED_DECODER"


def open_checkpoint(folder: Path, load_encoder: Callable[[], Encoder]) -> EdVtg:
    config = read_config(folder)
    decoder = config.model.decoder.kind
    if decoder not in DECODERS and os.environ.get(TRUSTED_DECODER) != decoder:
        raise ModelError(f"{folder} runs the code {decoder}; if you trust that, set {TRUSTED_DECODER}={decoder}")
    encoder = load_encoder() if config.model.uses_track else None
    if encoder and config.encoder and encoder.id != config.encoder.id:
        raise ModelError(
            f"{folder} was trained on the vectors of {config.encoder.name}, and {encoder.name} makes others"
        )
    trained, compute = read_weights(folder / WEIGHTS), choose_compute()
    model = EdVtg(config.model, encoder, compute)
    set_weights(model.network.to(compute.device), trained, folder)
    return model
