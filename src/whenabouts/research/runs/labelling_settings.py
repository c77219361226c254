"""Which models make labels, and how."""

from dataclasses import dataclass

from whenabouts.research.labelling import DEFAULT_FRAMES, DEFAULT_TRIES, DEFAULT_VERIFIER
from whenabouts.research.models.vlm import DEFAULT_CONCURRENCY, DEFAULT_VLM


@dataclass(frozen=True)
class Labelling:
    captioner: str = DEFAULT_VLM
    writer: str | None = None  # the captioner
    verifier: str = DEFAULT_VERIFIER
    pass_mark: float | None = None  # what suits the verifier
    frames: int = DEFAULT_FRAMES
    tries: int = DEFAULT_TRIES
    concurrency: int = DEFAULT_CONCURRENCY
