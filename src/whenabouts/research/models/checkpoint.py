"""A checkpoint's config: the versioned half of a folder whose other half is `model.safetensors`."""

import json
from pathlib import Path

from whenabouts.core.errors import InputError, ModelError
from whenabouts.core.files import write_atomically
from whenabouts.research.datasets.reading import parse, read_json
from whenabouts.research.models.registry import AnyModelSettings
from whenabouts.research.models.settings import Settings

FORMAT_VERSION = 1
CONFIG, WEIGHTS = "config.json", "model.safetensors"


class TrackEncoder(Settings):
    name: str
    id: str  # of its weights, whatever it is called


class CheckpointConfig(Settings):
    whenabouts_checkpoint: int = FORMAT_VERSION
    model: AnyModelSettings
    encoder: TrackEncoder | None = None  # None if the model reads no tracks, or features whose maker it never calls

    @property
    def needs_encoder(self) -> bool:
        return self.encoder is not None if self.model.takes_any_features else self.model.uses_track

    def save(self, folder: Path) -> None:
        write_atomically(folder / CONFIG, self.model_dump_json(indent=2).encode())


def read_config(folder: Path) -> CheckpointConfig:
    try:
        fields = read_json(folder / CONFIG, dict[str, object])
        version = fields.get("whenabouts_checkpoint")
        if not isinstance(version, int):
            raise ModelError(f"{folder} is not a checkpoint made by `whenabouts train`")
        if version > FORMAT_VERSION:
            raise ModelError(f"{folder} is a checkpoint of format {version}; upgrade Whenabouts to load it")
        return parse(json.dumps(fields), CheckpointConfig, str(folder / CONFIG), is_json=True)
    except InputError as error:
        raise ModelError(str(error)) from error
