"""A video's words, in lines for reading."""

from itertools import groupby

from whenabouts.core.errors import InputError
from whenabouts.core.protocols import Video
from whenabouts.core.types import Line
from whenabouts.library.screen_texts import ScreenTexts
from whenabouts.library.transcripts import Transcripts
from whenabouts.ocr.paragraphs import paragraphs
from whenabouts.speech.sentences import joined, sentences

_CUE_WORDS = 14  # about two rows of a subtitle


def said_lines(video: Video, transcripts: Transcripts, name: str) -> list[Line]:
    """Subtitles stay as they were. Whisper's words are joined into lines of that length."""
    if not (transcript := transcripts.of(video)):
        raise InputError(f"{name} has no transcript; --speech makes one")
    lines = transcript.lines
    if any(" " in line.text for line in lines):
        return lines
    return [joined(lines, own) for own in sentences(lines, _CUE_WORDS)]


def written_lines(video: Video, texts: ScreenTexts, name: str) -> list[Line]:
    """A line for each paragraph, or for each part of one that comes later."""
    if (lines := texts.of(video)) is None:
        raise InputError(f"{name} has no text read from the screen; --ocr adds that")
    parts = (pair for paragraph in paragraphs(lines) for pair in groupby(paragraph, lambda line: line.span))
    return sorted(
        (Line(span, " ".join(line.text for line in own)) for span, own in parts), key=lambda one: one.span.start
    )
