"""The labels file that verdicts are saved in. An event may have several lines, whose queries differ in letter case."""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

from whenabouts.core.errors import ConflictError, InputError, StorageError
from whenabouts.core.examples import Spot, Verdict
from whenabouts.core.files import short_hash
from whenabouts.core.limits import check_text
from whenabouts.core.times import format_time
from whenabouts.core.types import Span
from whenabouts.labels.line_file import LineFile, Undo
from whenabouts.labels.verdict_files import is_step, same_words, verdicts_of, wrong_verdict
from whenabouts.labels.whereabouts import Whereabouts
from whenabouts.outputs import Output, check_outputs
from whenabouts.research.datasets.dataset import spans_of
from whenabouts.research.datasets.labels import FORMAT_VERSION, WITH_WRONG_VERSION, Label, relative_name
from whenabouts.research.datasets.reading import parse_own_json

ON_THE_PAGE = "a person, on the Whenabouts page"
_SAME_OCCURRENCE = 0.5  # IoU: accepting such a span corrects the saved one
_CHANGED = "that label was changed or removed from elsewhere; look at it again before you correct it"

Event = tuple[str, str]  # a video's path, and a query in lower case


@dataclass(frozen=True, slots=True)
class SavedLabel:
    text: str  # its line in the file
    id: str | None
    video: Path  # where it is now
    has_moved: bool  # the line names another place
    fingerprint: str | None
    query: str
    spans: tuple[Span, ...]  # with none, the event is absent
    context: Span | None
    event: Event | None  # None for a paragraph's or an article's row, which is not the page's to change
    span_ids: tuple[str, ...]  # each changes with its span, so a correction of an outdated one is noticed
    wrong: Verdict | None = None  # such a line has no `event`, since it is not the label of one

    @property
    def wrong_id(self) -> str | None:
        return self.wrong and span_id((str(self.video), f"not {self.query.lower()}"), self.wrong.spot.span)


class LabelStore:
    def __init__(self, path: Path, labelled_by: str = ON_THE_PAGE, is_lazy: bool = False) -> None:
        """If it `is_lazy`, a folder that cannot be written is told only at the first change."""
        self._labelled_by = labelled_by
        self.file = LineFile(path, self._parse)
        self.path = self.file.path
        self._video_named = cache(lambda name: (self.path.parent / name).resolve())
        self._whereabouts = Whereabouts((), {})
        self._places: dict[tuple[Path, str | None], Path] = {}  # by a line's path and fingerprint
        if not is_lazy:
            check_outputs([Output(self.path)], inputs=[], overwrite=True)  # it is added to, and `read` tells its kind
        self.read()  # a file that cannot be read is told now, and is never written over

    def follow(self, whereabouts: Whereabouts) -> None:
        """From here on, a label whose video has been moved is of the video at its new place."""
        self._whereabouts = whereabouts
        if any(whereabouts.moved_to(*named) != place for named, place in list(self._places.items())):
            self._places = {}
            self.file.parse_anew()

    def read(self) -> list[SavedLabel]:
        lines = self.file.lines()
        if any(map(self._is_followed_by_index, lines)):
            with suppress(StorageError):  # a file that is read-only is still read
                self.file.edit(self._with_new_places)
                lines = self.file.lines()
        return [line for line in lines if line.event or line.wrong]

    def verdicts(self, query: str) -> list[Verdict]:
        wanted = same_words(query)
        own = (line for line in self.read() if same_words(line.query) == wanted)
        return [one for line in own for one in ([line.wrong] if line.wrong else verdicts_of(line.video, line.spans))]

    def reject(self, parts: Sequence[Spot], query: str) -> Undo | None:
        """A moment has a part in each file that it lies in. What was accepted there is so no longer."""

        def change(lines: list[SavedLabel]) -> list[SavedLabel]:
            for spot in parts:
                event, taken = _event(spot.video, query), {line.id for line in lines}
                saved = (
                    pair
                    for line in lines
                    if line.event == event
                    for pair in zip(line.span_ids, line.spans, strict=True)
                )
                lines = self._without(lines, {id_ for id_, span in saved if _is_alike(span, spot.span)})
                row = self._new_row(spot.video, " ".join(query.split()), taken) | {"version": WITH_WRONG_VERSION}
                row |= {"wrong": [spot.span.start, spot.span.end]} | ({"box": list(spot.box)} if spot.box else {})
                new = self._line(row, spot.video, (), None)
                lines += [new] * all(line.wrong != new.wrong or line.wrong_id != new.wrong_id for line in lines)
            return lines

        return self._edit(change)

    def accept(self, video: Path, query: str, span: Span, context: Span | None, replaces: Span | None) -> Undo | None:
        ids = [span_id(_event(video, query), replaces)] if replaces else []
        return self.accept_parts([(video, span)], query, context, ids, may_overlap=True)

    def accept_parts(
        self,
        parts: Sequence[tuple[Path, Span]],
        query: str,
        context: Span | None,
        corrected: Collection[str],
        may_overlap: bool,
    ) -> Undo | None:
        """A moment has a part in each file that it lies in. It replaces the spans with the `corrected` ids."""
        events = [_event(video, query) for video, _ in parts]

        def change(lines: list[SavedLabel]) -> list[SavedLabel]:
            if corrected and not set(corrected) <= {id_ for line in lines if line.event for id_ in line.span_ids}:
                raise ConflictError(_CHANGED)
            for event, (_, span) in zip(events, parts, strict=True):
                own = context if event is events[0] else None
                lines = [line for line in lines if not _says_wrong(line, event, span)]
                lines = self._with_span(lines, event, " ".join(query.split()), span, own, corrected, may_overlap)
            new = {span_id(event, span) for event, (_, span) in zip(events, parts, strict=True)}
            return self._without(lines, set(corrected) - new) if corrected else lines

        return self._edit(change)

    def mark_absent(self, video: Path, query: str) -> Undo | None:
        event = _event(video, query)

        def change(lines: list[SavedLabel]) -> list[SavedLabel]:
            known = [line for line in lines if line.event == event]
            if any(line.spans for line in known):
                raise ConflictError("this event has a saved moment in this video; remove that first")
            return lines if known else [*lines, self._new_line(video, " ".join(query.split()), (), None, lines)]

        return self._edit(change)

    def remove(self, video: Path, query: str, span: Span | None, ids: Collection[str] = ()) -> Undo | None:
        """Spans, or with none the mark of absence. Removing the last span does not say that the event is absent."""
        event = _event(video, query)
        if gone := {*ids, *([span_id(event, span)] if span else [])}:
            return self._edit(lambda lines: self._without(lines, gone))
        return self._edit(lambda lines: [line for line in lines if line.event != event or line.spans])

    def _edit(self, change: Callable[[list[SavedLabel]], list[SavedLabel]]) -> Undo | None:
        """A change also writes down where moved videos are, since another video may take an old name."""
        return self.file.edit(lambda old: old if (new := change(list(old))) == old else self._with_new_places(new))

    def _with_new_places(self, lines: list[SavedLabel]) -> list[SavedLabel]:
        return [self._rewritten(line, line.spans, None) if line.has_moved else line for line in lines]

    def _is_followed_by_index(self, line: SavedLabel) -> bool:
        """Its own fingerprint would not find its video again, and the index soon forgets an old place."""
        content = line.has_moved and self._whereabouts.content_at(line.video)
        return bool(content and content.fingerprint != line.fingerprint)

    def _with_span(
        self,
        lines: list[SavedLabel],
        event: Event,
        query: str,
        span: Span,
        context: Span | None,
        corrected: Collection[str],
        may_overlap: bool,
    ) -> list[SavedLabel]:
        known = [line for line in lines if line.event == event]
        saved = {id_: one for line in known for id_, one in zip(line.span_ids, line.spans, strict=True)}
        near = {id_: one for id_, one in saved.items() if one.start <= span.end and span.start <= one.end}
        alike = {id_ for id_, one in near.items() if _is_alike(one, span)}
        old = alike | (saved.keys() & set(corrected))
        others = [one for id_, one in near.items() if id_ not in corrected and one != span and one.overlap(span)]
        if others and not may_overlap:
            times = f"{format_time(others[0].start)} to {format_time(others[0].end)}"
            raise ConflictError(f"this overlaps the label at {times}; correct that one, or remove it first")
        # A line has one context, so a further moment that has one, or would share one, gets a line of its own.
        homes = [line for line in known if not old.isdisjoint(line.span_ids)]
        homes += [line for line in known if not line.spans or not (line.context or context)]
        kept = []
        for line in lines:
            if line.event != event:
                kept.append(line)
            elif homes and line is homes[0]:
                spans = sorted([span, *(saved[id_] for id_ in line.span_ids if id_ not in old)])
                kept.append(self._rewritten(line, spans, None if spans[1:] else context))
            elif line.spans:
                kept += self._without([line], old) if old else [line]
        return kept if homes else [*kept, self._new_line(Path(event[0]), query, [span], context, lines)]

    def _without(self, lines: Iterable[SavedLabel], ids: set[str]) -> list[SavedLabel]:
        kept = []
        for line in lines:
            if line.wrong_id in ids:
                continue
            if ids.isdisjoint(line.span_ids):
                kept.append(line)
            elif spans := [span for id_, span in zip(line.span_ids, line.spans, strict=True) if id_ not in ids]:
                kept.append(self._rewritten(line, spans, None))
        return kept

    def _rewritten(self, line: SavedLabel, spans: Sequence[Span], context: Span | None) -> SavedLabel:
        row = {key.strip().lower(): value for key, value in json.loads(line.text).items()}
        row |= {"video": relative_name(line.video, self.path)} if line.has_moved else {}
        return self._line(row, line.video, spans, context)

    def _new_line(
        self, video: Path, query: str, spans: Sequence[Span], context: Span | None, lines: list[SavedLabel]
    ) -> SavedLabel:
        return self._line(self._new_row(video, query, {line.id for line in lines}), video, spans, context)

    def _new_row(self, video: Path, query: str, taken: Collection[str | None]) -> dict[str, object]:
        name = relative_name(video, self.path)
        usual = f"page-{short_hash(json.dumps([name, query]))[:12]}"
        ids = (f"{usual}-{number}" if number > 1 else usual for number in count(1))
        row = {"version": FORMAT_VERSION, "id": next(one for one in ids if one not in taken), "video": name}
        return row | {"query": query, "spans": [], "labelled_by": self._labelled_by}

    def _line(self, row: dict[str, object], video: Path, spans: Sequence[Span], context: Span | None) -> SavedLabel:
        """With no `context`, the row keeps its own."""
        row = row | {"spans": [[one.start, one.end] for one in spans]}
        if content := self._whereabouts.content_at(video):
            row |= {"video_fingerprint": content.fingerprint, "video_bytes": content.size}
        text = json.dumps(row | ({"context": [context.start, context.end]} if context else {}))
        return self._parse(text, "this label cannot be saved")  # what is written can be read

    def _parse(self, text: str, place: str) -> SavedLabel:
        label = parse_own_json(text, Label, place)
        try:
            named = self._video_named(label.video), label.video_fingerprint
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f'{place}: "video" cannot be a file\'s name') from error
        video = self._places[named] = self._places.get(named) or self._whereabouts.moved_to(*named)
        query, spans = " ".join(label.query.split()), spans_of(label.spans)
        event = None if label.wrong or is_step(label) else (str(video), query.lower())
        ids = tuple(span_id(event, span) for span in spans) if event else ()
        context = label.context and Span(*label.context)
        where = video, video != named[0], named[1]
        return SavedLabel(text, label.id, *where, query, spans, context, event, ids, wrong_verdict(video, label))


def span_id(event: Event, span: Span) -> str:
    return short_hash(ascii((*event, float(span.start), float(span.end))))[:12]


def _is_alike(one: Span, other: Span) -> bool:
    return one == other or one.iou(other) >= _SAME_OCCURRENCE


def _says_wrong(line: SavedLabel, event: Event, span: Span) -> bool:
    return bool(line.wrong and (str(line.video), line.query.lower()) == event and _is_alike(line.wrong.spot.span, span))


def _event(video: Path, query: str) -> Event:
    check_text(query, "the query")
    return str(video), " ".join(query.split()).lower()
