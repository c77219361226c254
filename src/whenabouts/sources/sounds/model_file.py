"""Finds YAMNet: the file that the user names, or else a download that is checked by its hash."""

import hashlib
import os
import sys
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from whenabouts.core.errors import ModelError
from whenabouts.core.files import write_atomically
from whenabouts.encoders.cache import cache_folder
from whenabouts.encoders.originals import sha256

VARIABLE = "WHENABOUTS_SOUND_MODEL"
URL = (
    "https://raw.githubusercontent.com/tensorflow/tflite-support/dd3362ea685bb7ab1f7268c81ec567d3b720ae57"
    "/tensorflow_lite_support/cc/test/testdata/task/audio/yamnet_audio_classifier_with_metadata.tflite"
)
SHA256, SIZE = "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de", 4_126_810

_TIMEOUT_SECONDS = 60


def model_file() -> Path:
    if named := os.environ.get(VARIABLE):
        if not (file := Path(named).expanduser()).is_file():
            raise ModelError(f"{VARIABLE} names {file}, which is no file")
        return file
    file = cache_folder() / "sound-models" / "yamnet.tflite"
    if not (file.is_file() and sha256(file) == SHA256):
        write_atomically(file, _download())
    return file


def _download() -> bytes:
    print(f"Downloading YAMNet ({SIZE / 1e6:.0f} MB), the model for sounds.", file=sys.stderr, flush=True)
    advice = f"Check the network, or fetch {URL} yourself and name that file in {VARIABLE}"
    try:
        with urlopen(URL, timeout=_TIMEOUT_SECONDS) as reply:
            content: bytes = reply.read(SIZE + 1)
    except (OSError, HTTPException) as error:
        raise ModelError(f"cannot download the model for sounds ({error}). {advice}") from error
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise ModelError(f"the download of the model for sounds is not the expected file. {advice}")
    return content
