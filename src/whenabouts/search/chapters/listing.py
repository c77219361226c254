"""A video's chapters as matches, so that they are shown and exported as any others are."""

from collections.abc import Sequence

from whenabouts.core.types import Moment
from whenabouts.encoders.sentence_model import load_sentence_model
from whenabouts.search.chapters.splitting import find_chapters
from whenabouts.search.ranking import Results
from whenabouts.sources.source import Source
from whenabouts.sources.speech.source import SpeechSource
from whenabouts.sources.text.source import TextSource
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.recordings import as_match

CHAPTER_SOURCES = SpeechSource, TextSource  # for topics, and for slides


def list_chapters(video: IndexedVideo, sources: Sequence[Source]) -> Results:
    transcript = next((one.transcripts.of(video) for one in sources if isinstance(one, SpeechSource)), None)
    text = next((one.readable(video) for one in sources if isinstance(one, TextSource)), None)
    encoder = load_sentence_model(transcript.sentence_model) if transcript and transcript.lines else None
    chapters = find_chapters(video.track(), transcript, text or (), encoder)
    notes = []
    if transcript is None and text is None:
        notes = ["These chapters follow the picture alone. --ocr finds slides, and --speech topics, with their titles."]
    matches = [as_match(video, one.title, Moment(one.span, 1.0, sources=(one.source,))) for one in chapters]
    return Results(matches, None, 0, notes)
