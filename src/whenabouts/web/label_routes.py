"""The routes that read and change labels."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from whenabouts.core.errors import InputError
from whenabouts.core.types import Span
from whenabouts.web import schemas
from whenabouts.web.label_store import LabelStore
from whenabouts.web.served_videos import ServedVideos, inside


def routes(served: ServedVideos, label_store: LabelStore) -> APIRouter:
    router = APIRouter()

    # Written out directly, since making a model of each of many thousand labels takes longer than saving one.
    @router.get("/labels", response_model=list[schemas.Label])
    def labels() -> JSONResponse:
        """What is saved about this server's videos."""
        return JSONResponse(
            [
                {"video": id_, "query": one.query, "spans": [(span.start, span.end) for span in one.spans]}
                for one in label_store.read()
                if (id_ := served.id_of(one.video))
            ]
        )

    @router.post("/labels", response_model=list[schemas.Label])
    def change_label(change: schemas.LabelChange) -> JSONResponse:
        """Makes one change, which is on the disk before the reply. Gives all the labels as they then are."""
        video = served.video(change.video)
        if change.action == "absent":
            label_store.mark_absent(video.path, change.query)
        elif change.action == "remove":
            label_store.remove(
                video.path, change.query, Span(change.span.start, change.span.end) if change.span else None
            )
        elif change.span:
            context, replaces = (one.span if one else None for one in (change.context, change.replaces))
            label_store.accept(video.path, change.query, inside(change.span.span, video), context, replaces)
        else:
            raise InputError("give the span to accept")
        return labels()

    return router
