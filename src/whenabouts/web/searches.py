"""A server's searches, for the page and for assistants alike."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from whenabouts.core.errors import InputError, NotFoundError, VideoError
from whenabouts.core.examples import Spot, Verdict
from whenabouts.core.limits import check_search, check_steps
from whenabouts.core.replies import Reply
from whenabouts.core.wording import distinct_names, listed
from whenabouts.export.parts import by_file
from whenabouts.export.text import one_line, path_text
from whenabouts.labels.label_store import LabelStore
from whenabouts.labels.line_file import Undo
from whenabouts.loading import DEFAULT_MODEL
from whenabouts.query.lists.steps import parse_steps
from whenabouts.query.spots import parse_spot
from whenabouts.search.activity_list import list_activity
from whenabouts.search.answers.asking import answer
from whenabouts.search.answers.day_report import Report, report_on
from whenabouts.search.filters import Filters
from whenabouts.search.guidance import Guidance, MomentPointer, PicturePointer, Pointer, guided
from whenabouts.search.naming import Shown, checked_name, shown_at, shown_in_picture, teach_name
from whenabouts.search.narrowing import Narrowing
from whenabouts.search.pipeline import Pipeline
from whenabouts.search.ranking import Results
from whenabouts.search.shot_list import cut_from
from whenabouts.search.step_placing import PlacedStep, align_steps
from whenabouts.search.taking_examples import MOST_EXAMPLES
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.names import Names, StoredName
from whenabouts.web.pictures import Pictures
from whenabouts.web.served_videos import ServedVideos

log = logging.getLogger(__name__)

OnError = Callable[[VideoError], None]

_ATTEMPTS = 5


class Searches:
    def __init__(self, served: ServedVideos, pipelines: Mapping[str, Pipeline], labels: LabelStore) -> None:
        self.served, self.pipeline, self._pipelines, self.labels = served, pipelines[DEFAULT_MODEL], pipelines, labels
        self.pictures, self.names = Pictures(self.pipeline.default.grounder.encoder), Names(served.store.folder)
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
        self,
        sentence: str | None,
        model: str,
        top: int,
        min_score: float | None,
        narrowing: Narrowing,
        on_error: OnError,
        like: Sequence[str] = (),
        unlike: Sequence[str] = (),
        learns: bool = True,
    ) -> tuple[Reply, Results]:
        """An example is a picture's id, or a video's id with its times, as in ID@4-8. It `learns` from the labels."""
        if sentence is None and not like:
            raise InputError("give a sentence, or an example to look for")
        check_search(sentence, top, min_score)
        guidance = Guidance(self._pointers(like), self._pointers(unlike), *self._verdicts(sentence if learns else None))
        with self.using(DEFAULT_MODEL if sentence is None else model) as chosen:
            if sentence is not None:
                chosen.check(sentence, narrowing)
            pipeline, words, told = guided(chosen, sentence, narrowing, guidance, self.served.store)
            return self._current(lambda videos: answer(pipeline, words, videos, top, min_score, on_error, told))

    def align(self, text: str, video: str | None, model: str, min_score: float) -> tuple[list[PlacedStep], list[str]]:
        """With the lines that are no steps. With no `video`, it is a shot list for all of them."""
        parsed, served = parse_steps(text), self.served
        check_steps(parsed.steps)
        with self.using(model) as pipeline:
            if video is not None:
                return align_steps(served.video(video), parsed.steps, pipeline, min_score), list(parsed.skipped)
            placed = cut_from(served.videos, parsed.steps, pipeline, served.store, min_score, log.warning)
        served.check(
            {one.address for one in by_file([match for step in placed for match in (step.match, *step.takes)])}
        )
        return placed, list(parsed.skipped)

    def judge(self, query: str, spot: Spot, is_right: bool) -> Undo | None:
        """The spot's video is an id."""
        self.labels.follow(self.served.whereabouts())
        parts = by_file([self.served.match(str(spot.video), query, spot.span)])
        if is_right:
            return self.labels.accept_parts([(one.address, one.span) for one in parts], query, None, (), True)
        return self.labels.reject([Spot(one.address, one.span, spot.box) for one in parts], query)

    def teach(self, name: str, like: Sequence[str], unlike: Sequence[str], sort: str | None) -> StoredName:
        grounder = self.pipeline.default.grounder

        def shown(example: str) -> Shown:
            if isinstance(pointer := self._pointers([example])[0], MomentPointer):
                return shown_at(grounder, *pointer)
            return shown_in_picture(grounder.encoder, self.pictures[example].pixels, pointer.name)

        checked_name(name)
        return teach_name(self.names, grounder.encoder, name, list(map(shown, like)), list(map(shown, unlike)), sort)

    def _pointers(self, examples: Sequence[str]) -> list[Pointer]:
        if len(examples) > MOST_EXAMPLES:
            raise InputError(f"at most {MOST_EXAMPLES} examples can be given, not {len(examples)}")

        def pointer(example: str) -> Pointer:
            if "@" not in example:
                return PicturePointer("a picture", self.pictures[example].example)
            video, span, box = parse_spot(example)
            return MomentPointer(self.served.video(str(video)), span, box)

        return list(map(pointer, examples))

    def _verdicts(self, sentence: str | None) -> tuple[list[Verdict], dict[Path, IndexedVideo]]:
        """A labels file that cannot be read stops no search. The page says so elsewhere."""
        with suppress(InputError):
            if sentence is not None and self.labels.path.exists():
                self.labels.follow(self.served.whereabouts())
                verdicts = self.labels.verdicts(sentence)
                wanted = {one.spot.video for one in verdicts}
                return verdicts, {one.path: one for one in self.served.videos if one.path in wanted}
        return [], {}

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
            self.served.check(
                {one.address for one in by_file([*reply.matches, *reply.doubtful, *filter(None, [results.best_guess])])}
            )
            return reply, results

        for _ in range(_ATTEMPTS - 1):
            with suppress(VideoError):
                return attempt()
        return attempt()
