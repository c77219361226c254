"""Makes labels with models: ED-VTG's pseudo-labels, and the variants that its ablations need."""

from enum import StrEnum

DEFAULT_VERIFIER = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
PASS_MARK = 0.5
DEFAULT_VERIFIERS_MARK = 0.25  # it leans to no, and at one half fails most sentences that are true
DEFAULT_FRAMES, DEFAULT_TRIES = 4, 3


class Kind(StrEnum):
    ENRICH = "enrich"
    UNCROPPED = "uncropped"
    PARAPHRASE = "paraphrase"
    NEGATIVES = "negatives"
    NARRATION = "narration"
