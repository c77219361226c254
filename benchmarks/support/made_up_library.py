"""A library of any size, from the reels' vectors and captions. Its files are not videos, so no search may open one.

Each video is six minutes of random stretches of the reels. Every stretch is moved by a random vector, so that it is a
scene like its source and no copy of it. A transcript is random captions of `reels-train`, timed word by word.
"""

from functools import cached_property
from pathlib import Path

import numpy as np

from whenabouts.core.types import Floats, Line, Span, Track, unit
from whenabouts.encoders.sentence_model import DEFAULT_SENTENCE_MODEL, load_sentence_model
from whenabouts.indexing.library import Library
from whenabouts.loading import load_encoder
from whenabouts.research.datasets.formats import read_dataset
from whenabouts.sources.speech import transcript_file
from whenabouts.sources.speech.transcript_file import Transcript, write_transcript
from whenabouts.store.store import Store
from whenabouts.store.track_file import write_track

VIDEO_SECONDS, WORD_SECONDS = 360, 0.4
SCENE_SHIFT, FRAME_NOISE, SENTENCE_NOISE = 0.3, 0.1, 0.3  # lengths, beside a unit vector
SILENT, SPOKEN = "index", "index-with-speech"


class MadeUpLibrary:
    def __init__(self, sets: Path) -> None:
        self._sets = sets

    def build(self, folder: Path, hours: int) -> None:
        """Two indexes of the same videos, which share their tracks. What is already there is kept."""
        silent, spoken, encoder = Store(folder / SILENT), Store(folder / SPOKEN), load_encoder()
        silent.note_named(folder / "videos")
        for number in range(hours * 3600 // VIDEO_SECONDS):
            video, rng = folder / f"videos/{number // 100:03}/{number:05}.mp4", np.random.default_rng(number)
            if not video.exists():
                video.parent.mkdir(parents=True, exist_ok=True)
                video.write_text(str(number))
                record = silent.look_at(video)
                write_track(silent.track_path(record, encoder.id), self._track(rng), encoder.name)
                write_transcript(spoken.track_path(record, transcript_file.NAME), self._transcript(rng))
                spoken.track_path(record, encoder.id).hardlink_to(silent.track_path(record, encoder.id))
                silent.remember(record)
                spoken.remember(record)

    @cached_property
    def _reels(self) -> list[Track]:
        library = Library(Store(), load_encoder())
        return [library.video(path).track() for path in sorted(self._sets.glob("reels*/*.mp4"))]

    @cached_property
    def _captions(self) -> tuple[list[str], Floats]:
        captions = [row.query for row in read_dataset(self._sets / "reels-train/captions.jsonl").rows]
        return captions, load_sentence_model(DEFAULT_SENTENCE_MODEL).encode_text(captions)

    def _track(self, rng: np.random.Generator) -> Track:
        vectors, lengths = [], []
        while sum(lengths) < VIDEO_SECONDS:
            reel = self._reels[rng.integers(len(self._reels))]
            first = rng.integers(len(reel.times) - 1)
            rows = slice(first, first + rng.integers(10, 60))
            noise = unit(rng.standard_normal((len(reel.vectors[rows]) + 1, reel.vectors.shape[1]), np.float32))
            vectors.append(unit(reel.vectors[rows] + SCENE_SHIFT * noise[0] + FRAME_NOISE * noise[1:]))
            lengths += np.diff(reel.edges)[rows].tolist()
        times = np.cumsum([0, *lengths[:-1]])
        kept = times < VIDEO_SECONDS - 0.1
        return Track(times[kept], np.concatenate(vectors)[kept], VIDEO_SECONDS, self._reels[0].encoder)

    def _transcript(self, rng: np.random.Generator) -> Transcript:
        (captions, vectors), words, sentences, chosen = self._captions, [], [], []
        for at in rng.permutation(len(captions)):
            more = captions[at].split()
            if (len(words) + len(more)) * WORD_SECONDS > VIDEO_SECONDS:
                break
            sentences.append(range(len(words), len(words) + len(more)))
            words += more
            chosen.append(at)
        times = (WORD_SECONDS * np.arange(len(words) + 1)).round(2).tolist()
        lines = [Line(Span(*times[at : at + 2]), word) for at, word in enumerate(words)]
        noise = SENTENCE_NOISE * unit(rng.standard_normal(vectors[chosen].shape, np.float32))
        return Transcript(lines, sentences, unit(vectors[chosen] + noise), "base auto", DEFAULT_SENTENCE_MODEL)
