"""A server's searches, for the page and for assistants alike."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from whenabouts.core.errors import InputError, VideoError
from whenabouts.core.limits import check_search
from whenabouts.core.types import Floats
from whenabouts.core.wording import distinct_names, listed
from whenabouts.export.parts import by_file
from whenabouts.export.text import one_line, path_text
from whenabouts.loading import DEFAULT_MODEL
from whenabouts.query.parsing import parse_query
from whenabouts.search.activity_list import list_activity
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
    ) -> Results:
        check_search(sentence, top, min_score)
        with self.using(model) as pipeline:
            query = pipeline.read(sentence, narrowing)
            return self._current(lambda videos: pipeline.search(query, videos, top, min_score, on_error, narrowing))

    def like(
        self,
        name: str,
        vector: Floats,
        top: int,
        min_score: float | None,
        narrowing: Narrowing,
        on_error: OnError,
        leaves_out: tuple[Path, float] | None = None,
    ) -> Results:
        pipeline, query = self.pipeline.like(vector, leaves_out), parse_query(one_line(f"like {name}"), literal=True)
        return self._current(lambda videos: pipeline.search(query, videos, top, min_score, on_error, narrowing))

    def activity(self, narrowing: Narrowing) -> Results:
        return self._current(lambda videos: list_activity(videos, self.pipeline, narrowing))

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

    def _current(self, search: Callable[[Sequence[IndexedVideo]], Results]) -> Results:
        """No moment is given of a file that has changed since it was indexed."""

        def attempt() -> Results:
            results = search(self.served.videos)
            shown = {one.address for one in by_file([*results.matches, *filter(None, [results.best_guess])])}
            self.served.check(shown)
            return results

        for _ in range(_ATTEMPTS - 1):
            with suppress(VideoError):
                return attempt()
        return attempt()
