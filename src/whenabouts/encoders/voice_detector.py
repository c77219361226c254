"""Silero's voice detector, which comes with faster-whisper."""

import numpy as np
from faster_whisper.vad import get_vad_model

from whenabouts.core.types import Floats

FRAME = 512  # samples at 16 kHz


def voice_chances(samples: Floats) -> Floats:
    """For each frame."""
    return np.ravel(get_vad_model()(samples, FRAME))
