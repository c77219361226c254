"""The routes that read and change labels."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from whenabouts.core.errors import InputError
from whenabouts.core.types import Span
from whenabouts.export.parts import by_file
from whenabouts.web import schemas
from whenabouts.web.label_store import LabelStore
from whenabouts.web.line_file import Undo
from whenabouts.web.served_videos import ServedVideos
from whenabouts.web.undo import UndoHistory


def routes(served: ServedVideos, label_store: LabelStore, history: UndoHistory) -> APIRouter:
    router = APIRouter()

    # Written out directly, since making a model of each of many thousand labels takes longer than saving one.
    def reply(undo: Undo | None = None) -> JSONResponse:
        events, unserved, listed = dict[object, dict[str, Any]](), 0, set[str]()
        for line in label_store.read():
            if not (label := events.get(line.event)):
                if not (video := served.id_of(line.video)):
                    unserved += 1
                    continue
                label = {"video": video, "query": line.query, "spans": [], "ids": [], "contexts": []}
                events[line.event] = label
            for id_, span in zip(line.span_ids, line.spans, strict=True):
                if id_ not in listed:
                    listed.add(id_)
                    label["ids"].append(id_)
                    label["spans"].append((span.start, span.end))
                    label["contexts"].append(line.context and (line.context.start, line.context.end))
        headers = history.headers(undo) | {"Whenabouts-Unserved": str(unserved)}
        return JSONResponse(list(events.values()), headers=headers)

    def accept(change: schemas.LabelChange, span: Span) -> Undo | None:
        match = served.match(change.video, change.query, span)
        context = change.context.span if change.context else None
        if change.replaces:
            return label_store.accept(
                match.video, change.query, by_file([match])[0].span, context, _exact(change.replaces)
            )
        parts = [(one.video, one.span) for one in by_file([match])]
        return label_store.accept_parts(parts, change.query, context, change.ids or (), may_overlap=change.ids is None)

    @router.get("/labels", response_model=list[schemas.Label])
    def labels() -> JSONResponse:
        """What is saved about this server's videos, with one entry for each video and query."""
        return reply()

    @router.post("/labels", response_model=list[schemas.Label])
    def change_label(change: schemas.LabelChange) -> JSONResponse:
        """Makes one change, which is on the disk before the reply. Gives all the labels as they then are."""
        if change.action == "remove":
            span = _exact(change.span) if change.span else None
            return reply(label_store.remove(served.entry(change.video).path, change.query, span, change.ids or ()))
        if change.action == "absent":
            return reply(label_store.mark_absent(served.video(change.video).path, change.query))
        if not change.span:
            raise InputError("give the span to accept")
        return reply(accept(change, change.span.span))

    return router


def _exact(saved: schemas.Interval) -> Span:
    """Not rounded, since a label from elsewhere may have more places."""
    return Span(saved.start, saved.end)
