"""The model that compares the meanings of two texts."""

import os
from functools import lru_cache
from pathlib import Path

from whenabouts.encoders.converted_models import converted
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.manifest import Role

DEFAULT_SENTENCE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def sentence_model_name() -> str:
    name = os.environ.get("WHENABOUTS_SENTENCE_MODEL") or DEFAULT_SENTENCE_MODEL
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def load_sentence_model(name: str) -> Encoder:
    return _load(name, converted(name, Role.SENTENCES))


_load = lru_cache(maxsize=2)(Encoder)
