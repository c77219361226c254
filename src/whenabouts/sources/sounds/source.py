"""What is heard, as a source."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whenabouts.core.addresses import file_of
from whenabouts.core.protocols import Video
from whenabouts.core.types import Box, Line, Moment, Span
from whenabouts.core.wording import listed
from whenabouts.encoders.sentence_model import load_sentence_model, sentence_model_name
from whenabouts.query.parsing import Query
from whenabouts.sources.sounds import sound_file
from whenabouts.sources.sounds.events import all_heard, occurrences
from whenabouts.sources.sounds.meaning import Meaning, SoundClasses
from whenabouts.sources.sounds.sound_file import Sounds
from whenabouts.sources.sounds.wording import event_of, sound_words
from whenabouts.sources.stored_source import StoredSource
from whenabouts.store.indexed_video import IndexedVideo

if TYPE_CHECKING:
    from whenabouts.sources.sounds.tagger import Tagger

_WEAKEST = 0.02


class SoundSource(StoredSource[Sounds]):
    name, option, help = "heard", "sounds", "Listen for sounds, such as a bark or applause, and match them."
    title, product, work, state = "What is heard", "sounds indexed", "Listening to", "listening"
    file_name = sound_file.NAME

    @classmethod
    def download(cls, asked: Any) -> list[str]:
        _classes(_tagger().classes, sentence_model_name())
        return ["YAMNet", sentence_model_name()]

    def make(self, path: Path, duration: float, report: Callable[[float], None]) -> Sounds:
        sounds = _tagger().tag(path, report) if file_of(path) == path else Sounds.joined([])  # a file's are told once
        if sounds.length:
            _classes(sounds.classes, sentence_model_name())  # now, so that a search needs no network
        return sounds

    def write(self, file: Path, content: Sounds) -> None:
        sound_file.write_sounds(file, content)

    def read(self, file: Path) -> Sounds | None:
        return sound_file.read_sounds(file)

    def moments(self, video: Video, query: Query, region: Box | None) -> Sequence[Moment]:
        if region or not (asked := self._asked_in(video, query)):
            return ()
        sounds, meaning = asked
        moments = (
            Moment(_inside(span, video), round(chance * meaning.chance, 6), details=((self.name, label),))
            for span, chance, label in occurrences(sounds, meaning.weights, meaning.floor)
            if chance * meaning.chance >= _WEAKEST and span.start < video.duration
        )
        return sorted(moments, key=lambda moment: -moment.score)

    def is_meant(self, query: Query) -> bool:
        return not query.quoted and bool(sound_words(event_of(query)))

    def answers_alone(self, video: Video, query: Query) -> bool:
        return bool((asked := self._asked_in(video, query)) and asked[1].is_only_sound)

    def blind_spots(self, query: Query, videos: Sequence[IndexedVideo]) -> list[str]:
        indexed = compress(videos, self.having(videos)) if any(map(self.is_meant, query.leaves)) else ()
        if mute := [one.path.name for one in indexed if (sounds := self.stored(one)) and not len(sounds.steps)]:
            return [f"There is no sound in {listed(mute, 3)}, so only the picture was searched there."]
        return []

    def lines(self, video: Video, name: str) -> list[Line]:
        if not self.has(video):
            raise self.lacking(name)
        return self.events(video)

    def events(self, video: Video) -> list[Line]:
        heard = all_heard(sounds) if (sounds := self.stored(video)) else []
        return [Line(_inside(one.span, video), one.text) for one in heard if one.span.start < video.duration]

    def _asked_in(self, video: Video, query: Query) -> tuple[Sounds, Meaning] | None:
        """The events of a sentence that has two are asked one by one. Words and absences are not sounds."""
        if query.temporal or query.quoted or query.exclusion:
            return None
        if not ((sounds := self.stored(video)) and len(sounds.steps)):
            return None
        return sounds, _classes(sounds.classes, sentence_model_name()).meaning(event_of(query))


def _inside(span: Span, video: Video) -> Span:
    return Span(span.start, min(span.end, round(video.duration, 3)))


@lru_cache(maxsize=2)
def _classes(labels: tuple[str, ...], sentence_model: str) -> SoundClasses:
    return SoundClasses(labels, load_sentence_model(sentence_model))


def _tagger() -> "Tagger":
    from whenabouts.sources.sounds.model_file import model_file
    from whenabouts.sources.sounds.tagger import load_tagger  # loads PyAV and OpenVINO

    return load_tagger(model_file())
