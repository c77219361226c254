"""A transcript as one safetensors file beside the video's tracks. docs/architecture.md gives the format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from whenabouts.core.types import Floats, Line, Span
from whenabouts.sources.speech.sentences import joined
from whenabouts.store.checked_file import CheckedFormat

NAME = "speech"  # in place of an encoder's id

_FORMAT = CheckedFormat(version=1, header_key="transcript", tensor_names=("vectors",))


@dataclass(frozen=True)
class Choice:
    """What was there to choose from, and what was asked for."""

    sidecars: dict[str, str]  # the fingerprint of each subtitle file beside the video, by its name
    language: str | None


@dataclass(frozen=True, eq=False)
class Transcript:
    lines: list[Line]  # words from Whisper, or a subtitle's lines
    sentences: list[range]  # of lines
    vectors: Floats  # (sentences, width)
    source: str  # what it was made from, so that a change is noticed
    sentence_model: str
    choice: Choice | None = None  # not every stored transcript has it
    beside: str | None = None  # the path of the video at which its subtitle file lay

    def sentence_spans(self) -> list[Span]:
        return [joined(self.lines, one).span for one in self.sentences]

    def sentence_texts(self) -> list[str]:
        return [joined(self.lines, one).text for one in self.sentences]


def write_transcript(path: Path, transcript: Transcript) -> None:
    header = {
        "lines": [[line.span.start, line.span.end, line.text] for line in transcript.lines],
        "sentences": [[one.start, one.stop] for one in transcript.sentences],
        "source": transcript.source,
        "sentence_model": transcript.sentence_model,
        "choice": transcript.choice and vars(transcript.choice),
        "beside": transcript.beside,
    }
    _FORMAT.write(path, header, {"vectors": transcript.vectors.astype(np.float16)})


def read_transcript(path: Path) -> Transcript | None:
    """None if the file is missing or damaged."""
    if not (stored := _FORMAT.read(path)):
        return None
    header, tensors = stored
    lines = [Line(Span(start, end), text) for start, end, text in header["lines"]]
    sentences = [range(*ends) for ends in header["sentences"]]
    choice = Choice(**header["choice"]) if header.get("choice") else None
    origin = header["source"], header["sentence_model"], choice, header.get("beside")
    return Transcript(lines, sentences, tensors["vectors"].astype(np.float32), *origin)


def read_vectors(path: Path) -> Floats | None:
    """The sentences' vectors alone and unchecked, which is many times quicker. None if they cannot be read."""
    try:
        with safe_open(path, "numpy") as file:
            return np.asarray(file.get_tensor("vectors"), np.float32)
    except (OSError, SafetensorError):
        return None
