"""Builds the model that a config describes, and fills it from a checkpoint."""

from pathlib import Path

from whenabouts.core.errors import ModelError
from whenabouts.encoders.encoder import Encoder
from whenabouts.research.models.checkpoint import WEIGHTS, read_config
from whenabouts.research.models.compute import Compute, choose_compute, with_cpu_fallback
from whenabouts.research.models.trainable import Trainable, build_model
from whenabouts.research.models.weights import read_weights, set_weights


def open_checkpoint(folder: Path, encoder: Encoder | None) -> Trainable:
    config = read_config(folder)
    config.model.check_trusted(folder)
    if encoder and config.encoder and encoder.id != config.encoder.id:
        raise ModelError(
            f"{folder} was trained on the vectors of {config.encoder.name}, and {encoder.name} makes others"
        )
    trained = read_weights(folder / WEIGHTS)

    def load(compute: Compute) -> Trainable:
        model = build_model(config.model, encoder, compute)
        set_weights(model.network.to(compute.device), trained, folder)
        model.freeze()
        return model

    return with_cpu_fallback(load, choose_compute(), str(folder))
