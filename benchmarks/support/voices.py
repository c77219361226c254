"""Synthetic voices, and videos of them."""

import wave
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from support.common import run

RATE = 22_050
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
NOISE_DB = -20  # against the voice


@cache
def piper_voice() -> Callable[[str], np.ndarray]:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", VOICE + ending) for ending in ("", ".json")))
    return lambda text: np.concatenate([chunk.audio_int16_array for chunk in voice.synthesize(text)])


def write_wave(path: Path, samples: np.ndarray) -> None:
    with wave.open(str(path), "w") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.clip(-32768, 32767).astype(np.int16).tobytes())


def write_video(path: Path, samples: np.ndarray) -> None:
    """With noise, over a plain picture."""
    noise = np.random.default_rng(0).normal(0, samples.std() * 10 ** (NOISE_DB / 20), len(samples))
    write_wave(sound := path.with_suffix(".wav"), samples + noise)
    picture = f"color=gray:s=160x90:r=2:d={len(samples) / RATE}"
    run("ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-i", picture, "-i", sound, "-pix_fmt", "yuv420p", path)
    sound.unlink()
