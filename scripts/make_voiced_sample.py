"""Makes examples/party.mp4: a title card, and a synthetic voice. It needs ffmpeg and `pip install piper-tts`."""

import subprocess
import tempfile
import wave
from pathlib import Path

from huggingface_hub import hf_hub_download
from piper import PiperVoice

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
WORDS = "Is everybody here? Then let us light the candles. Happy birthday to you!"
TITLE = "Grandma turns ninety"


def main(target: Path) -> None:
    voice = PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", VOICE + ending) for ending in ("", ".json")))
    card = f"color=navy:s=480x360:r=5,drawtext=text={TITLE}:fontcolor=white:fontsize=36:x=(w-tw)/2:y=(h-th)/2"
    with tempfile.NamedTemporaryFile(suffix=".wav") as sound:
        with wave.open(sound.name, "w") as file:
            voice.synthesize_wav(WORDS, file)
        inputs = ["-f", "lavfi", "-i", card, "-i", sound.name, "-af", "adelay=1000,apad", "-t", "8"]
        subprocess.run(
            ["ffmpeg", "-v", "error", "-y", *inputs, "-b:a", "32k", "-pix_fmt", "yuv420p", target], check=True
        )


if __name__ == "__main__":
    main(Path(__file__).parents[1] / "examples" / "party.mp4")
