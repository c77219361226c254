"""The routes that read and change the collection."""

import secrets
from pathlib import Path

from fastapi import APIRouter, Response

from whenabouts.labels.line_file import Undo
from whenabouts.web import schemas
from whenabouts.web.served_videos import ServedVideos
from whenabouts.web.stores.collection_store import Collected, CollectionStore
from whenabouts.web.stores.undo import UndoHistory


def routes(served: ServedVideos, store: CollectionStore, history: UndoHistory) -> APIRouter:
    router = APIRouter(prefix="/collection")

    def reply(response: Response, undo: Undo | None) -> schemas.Collection:
        response.headers.update(history.headers(undo))
        return collection()

    def as_stored(moment: schemas.ToCollect) -> Collected:
        entry = served.entry(moment.video)
        where = {"id": secrets.token_hex(6), "video": str(entry.path), "content": entry.video and entry.video.id}
        return Collected.model_validate(moment.model_dump() | vars(moment.span) | where)

    @router.get("")
    def collection() -> schemas.Collection:
        """The collected moments of this server's videos."""
        whereabouts, moments, stored = served.whereabouts(), [], store.read()
        for one in stored:
            path = whereabouts.any_copy(Path(one.video), one.content)
            if video := served.id_of(path):
                now = whereabouts.content_at(path)
                is_changed = bool(one.content and now and now.fingerprint != one.content)
                moments.append(schemas.Collected.model_validate(vars(one) | {"video": video, "is_changed": is_changed}))
        return schemas.Collection(moments=moments, unserved=len(stored) - len(moments))

    @router.post("")
    def collect(request: schemas.Collecting, response: Response) -> schemas.Collection:
        """Adds moments at the end."""
        return reply(response, store.add(list(map(as_stored, request.moments))))

    @router.post("/remove")
    def remove(request: schemas.Ids, response: Response) -> schemas.Collection:
        """Takes moments out."""
        return reply(response, store.remove(set(request.ids)))

    @router.post("/order")
    def reorder(request: schemas.Ids, response: Response) -> schemas.Collection:
        """Puts moments in this order."""
        return reply(response, store.reorder(request.ids))

    @router.post("/{moment}/ends")
    def move_ends(moment: str, ends: schemas.Interval, response: Response) -> schemas.Collection:
        """Changes one moment's times."""
        return reply(response, store.move_ends(moment, ends.span))

    return router
