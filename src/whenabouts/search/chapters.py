"""A video's chapters as matches, so that they are shown and exported as any others are."""

from whenabouts.chapters import find_chapters
from whenabouts.core.types import Moment
from whenabouts.library.library import IndexedVideo
from whenabouts.library.recordings import as_match
from whenabouts.library.screen_texts import ScreenTexts
from whenabouts.library.transcripts import Transcripts
from whenabouts.search.pipeline import Results


def list_chapters(video: IndexedVideo, transcripts: Transcripts | None, texts: ScreenTexts | None) -> Results:
    transcript, text = transcripts.of(video) if transcripts else None, texts.of(video) if texts else None
    encoder = (
        transcripts.load_encoder(transcript.sentence_model) if transcripts and transcript and transcript.lines else None
    )
    chapters = find_chapters(video.track(), transcript, text or (), encoder)
    notes = []
    if transcript is None and text is None:
        notes = ["These chapters follow the picture alone. --ocr finds slides, and --speech topics, with their titles."]
    matches = [as_match(video, one.title, Moment(one.span, 1.0, sources=(one.source,))) for one in chapters]
    return Results(matches, None, 0, notes)
