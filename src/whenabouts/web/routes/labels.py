"""The routes that read and change labels."""

import json
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from whenabouts.core.errors import InputError
from whenabouts.core.examples import Spot
from whenabouts.core.types import Box, Span
from whenabouts.export.parts import by_file
from whenabouts.labels.label_store import SavedLabel
from whenabouts.labels.line_file import Undo
from whenabouts.web import schemas
from whenabouts.web.searches import Searches
from whenabouts.web.stores.undo import UndoHistory

Wrong = Annotated[bool, Query(description="Also lists the moments that were marked as wrong, an entry each")]


def routes(searches: Searches, history: UndoHistory) -> APIRouter:
    served, label_store = searches.served, searches.labels
    router = APIRouter(dependencies=[Depends(lambda: label_store.follow(served.whereabouts()))])

    written: dict[tuple[str, ...], str] = {}  # by video and lines, so that a change writes out only what is new

    def reply(with_wrong: bool, undo: Undo | None = None) -> Response:
        nonlocal written
        events, entries, unserved = dict[object, list[SavedLabel]](), {}, 0
        for line in (one for one in label_store.read() if with_wrong or not one.wrong):
            events.setdefault(line.event or (line.wrong_id, line.id), []).append(line)
        for lines in events.values():
            if video := served.id_of(lines[0].video):
                key = video, *[line.text for line in lines]
                entries[key] = written.get(key) or _as_entry(video, lines)
            else:
                unserved += 1
        written, headers = entries, history.headers(undo) | {"Whenabouts-Unserved": str(unserved)}
        return Response(f"[{','.join(entries.values())}]", headers=headers, media_type="application/json")

    def accept(change: schemas.LabelChange, span: Span) -> Undo | None:
        match = served.match(change.video, change.query, span)
        context = change.context.span if change.context else None
        if change.replaces:
            return label_store.accept(
                match.address, change.query, by_file([match])[0].span, context, _exact(change.replaces)
            )
        parts = [(one.address, one.span) for one in by_file([match])]
        return label_store.accept_parts(parts, change.query, context, change.ids or (), may_overlap=change.ids is None)

    @router.get("/labels", response_model=list[schemas.Label])
    def labels(wrong: Wrong = False) -> Response:
        """What is saved about this server's videos, with one entry for each video and query."""
        return reply(wrong)

    @router.post("/labels", response_model=list[schemas.Label])
    def change_label(change: schemas.LabelChange, wrong: Wrong = False) -> Response:
        """Makes one change, which is on the disk before the reply. Gives all the labels as they then are."""
        if change.action == "remove":
            span = _exact(change.span) if change.span else None
            return reply(
                wrong, label_store.remove(served.entry(change.video).path, change.query, span, change.ids or ())
            )
        if change.action == "absent":
            return reply(wrong, label_store.mark_absent(served.video(change.video).path, change.query))
        if not change.span:
            raise InputError("give the span to accept, or to mark as wrong")
        if change.action == "wrong":
            spot = Spot(Path(served.entry(change.video).id), change.span.span, change.box and Box(*change.box))
            return reply(wrong, searches.judge(change.query, spot, is_right=False))
        return reply(wrong, accept(change, change.span.span))

    return router


def _as_entry(video: str, lines: list[SavedLabel]) -> str:
    if wrong := lines[0].wrong:
        ends, about = vars(wrong.spot.span).values(), {"ids": [lines[0].wrong_id], "contexts": [None]}
        return json.dumps({"video": video, "query": lines[0].query, "spans": [list(ends)], **about, "is_wrong": True})
    saved = {id_: (span, line.context) for line in lines for id_, span in zip(line.span_ids, line.spans, strict=True)}
    spans = [(span.start, span.end) for span, _ in saved.values()]
    contexts = [context and (context.start, context.end) for _, context in saved.values()]
    return json.dumps({"video": video, "query": lines[0].query, "spans": spans, "ids": [*saved], "contexts": contexts})


def _exact(saved: schemas.Interval) -> Span:
    """Not rounded, since a label from elsewhere may have more places."""
    return Span(saved.start, saved.end)
