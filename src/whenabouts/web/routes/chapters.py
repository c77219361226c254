"""The routes that read and change the chapters whose ends were moved."""

import secrets
from pathlib import Path

from fastapi import APIRouter, Response

from whenabouts.web import schemas
from whenabouts.web.served_videos import ServedVideos
from whenabouts.web.stores.chapter_store import ChapterStore, KeptChapters
from whenabouts.web.stores.undo import UndoHistory


def routes(served: ServedVideos, store: ChapterStore, history: UndoHistory) -> APIRouter:
    router = APIRouter(prefix="/chapters")

    @router.get("")
    def moved_chapters() -> list[schemas.MovedChapters]:
        """The chapters of this server's videos whose ends were moved."""
        whereabouts = served.whereabouts()
        return [
            schemas.MovedChapters(video=video, steps=kept.steps, moved=kept.moved)
            for kept in store.read()
            if (video := served.id_of(whereabouts.moved_to(Path(kept.video), kept.content)))
        ]

    @router.post("")
    def move_chapter(request: schemas.ChapterMove, response: Response) -> list[schemas.MovedChapters]:
        """Keeps a chapter's new ends. With the ends that it was found with, it is put back."""
        video, whereabouts = served.video(request.video), served.whereabouts()
        new = KeptChapters(id=secrets.token_hex(6), video=str(video.path), content=video.id, steps=request.steps)

        def is_its(kept: KeptChapters) -> bool:
            return whereabouts.moved_to(Path(kept.video), kept.content) == video.path

        response.headers.update(history.headers(store.move(new, is_its, request.chapter)))
        return moved_chapters()

    return router
