"""A server's searches, for the page and for assistants alike."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.limits import check_search
from whenabouts.core.replies import Reply
from whenabouts.core.types import Floats
from whenabouts.core.wording import distinct_names, listed
from whenabouts.export.parts import by_file
from whenabouts.export.text import one_line, path_text
from whenabouts.loading import DEFAULT_MODEL
from whenabouts.search.activity_list import list_activity
from whenabouts.search.answers.asking import answer
from whenabouts.search.answers.day_report import Report, report_on
from whenabouts.search.filters import Filters
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.pipeline import Pipeline
from whenabouts.search.ranking import Results
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.web.errors import NotFoundError
from whenabouts.web.served_videos import ServedVideos

OnError = Callable[[VideoError], None]

_ATTEMPTS = 5


class Searches:
    def __init__(self, served: ServedVideos, pipelines: Mapping[str, Pipeline]) -> None:
        self.served, self.pipeline, self._pipelines = served, pipelines[DEFAULT_MODEL], pipelines
        self._one_at_a_time = threading.Lock()  # only the default grounder is known to be safe in threads

    @contextmanager
    def using(self, model: str) -> Iterator[Pipeline]:
        if model not in self._pipelines:
            raise InputError(f"this server has no model {model!r}; choose from {', '.join(self._pipelines)}")
        with nullcontext() if model == DEFAULT_MODEL else self._one_at_a_time:
            yield self._pipelines[model]

    def within(self, videos: Sequence[str], folders: Sequence[str]) -> set[Path] | None:
        """The files with these ids, and those under these folders. A folder's last names will do."""
        paths = {self.served.entry(id_).path for id_ in videos}
        for folder in folders:
            name = f"/{path_text(Path(folder).as_posix()).strip('/')}/".replace("//", "/")
            if not (own := {one.path for one in self.served.entries if name in f"/{path_text(one.path.as_posix())}"}):
                raise NotFoundError(f"this server has no video in a folder named {folder!r}")
            paths |= own
        return paths if videos or folders else None

    def of_camera(self, video: str) -> set[Path]:
        """The files from the camera that recorded this one."""
        path, cameras = self.served.entry(video).path, self.served.cameras()
        return {path, *(other for other, camera in cameras.items() if camera == cameras.get(path))}

    def find(
        self, sentence: str, model: str, top: int, min_score: float | None, narrowing: Narrowing, on_error: OnError
    ) -> tuple[Reply, Results]:
        check_search(sentence, top, min_score)
        with self.using(model) as pipeline:
            pipeline.check(sentence, narrowing)
            return self._current(lambda videos: answer(pipeline, sentence, videos, top, min_score, on_error, narrowing))

    def like(
        self,
        name: str,
        vector: Floats,
        top: int,
        min_score: float | None,
        narrowing: Narrowing,
        on_error: OnError,
        leaves_out: tuple[Path, float] | None = None,
    ) -> tuple[Reply, Results]:
        pipeline, words = self.pipeline.like(vector, leaves_out), one_line(f"like {name}")
        narrowing = replace(narrowing, literal=True)
        return self._current(lambda videos: answer(pipeline, words, videos, top, min_score, on_error, narrowing))

    def activity(self, top: int, narrowing: Narrowing) -> tuple[Reply, Results]:
        def listed_among(videos: Sequence[IndexedVideo]) -> tuple[Reply, Results]:
            results = list_activity(videos, self.pipeline, narrowing)
            return Reply(None, tuple(results.matches[:top]), more=len(results.matches) > top), results

        return self._current(listed_among)

    def report(self, filters: Filters) -> Report:
        made = report_on(self.served.videos, self.pipeline, Narrowing(filters=filters))
        return replace(made, notes=[*made.notes, *self.gaps(filters)])

    def gaps(self, filters: Filters) -> list[str]:
        """What a search cannot have seen."""
        entries = [one for one in self.served.entries if filters.only is None or one.path in filters.only]
        kinds = {
            "Not indexed yet": [one for one in entries if not one.video and one.state != "failed"],
            "Unreadable": [one for one in entries if one.state == "failed"],
            "Cut off or damaged": [one for one in entries if (video := one.video) and video.warnings],
        }
        names = distinct_names(one.path for one in entries) if any(kinds.values()) else {}
        return [
            one_line(f"{kind}: {listed([names[one.path] for one in own], 3)}.") for kind, own in kinds.items() if own
        ]

    def _current(self, search: Callable[[Sequence[IndexedVideo]], tuple[Reply, Results]]) -> tuple[Reply, Results]:
        """No moment is given of a file that has changed since it was indexed."""

        def attempt() -> tuple[Reply, Results]:
            reply, results = search(self.served.videos)
            self.served.check({one.address for one in by_file([*reply.matches, *filter(None, [results.best_guess])])})
            return reply, results

        for _ in range(_ATTEMPTS - 1):
            with suppress(VideoError):
                return attempt()
        return attempt()
