"""The routes that list, teach, correct and forget names."""

from fastapi import APIRouter

from whenabouts.core.jpeg import jpeg_url
from whenabouts.export.text import one_line
from whenabouts.search.naming import correct_name
from whenabouts.web import schemas
from whenabouts.web.searches import Searches


def routes(searches: Searches) -> APIRouter:
    router, names = APIRouter(prefix="/names"), searches.names

    @router.get("")
    def listed() -> list[schemas.Name]:
        """The things that have been taught."""
        return [
            schemas.Name(
                name=one.name,
                sort=one.sort,
                examples=[
                    schemas.NameExample(source=one_line(own.source), is_liked=own.is_liked, still=jpeg_url(own.still))
                    for own in sorted(one.examples, key=lambda own: not own.is_liked)
                ],
            )
            for one in names.all()
        ]

    @router.post("/teach")
    def teach(lesson: schemas.Lesson) -> list[schemas.Name]:
        """Gives a name, or more examples to one that is known. Gives all the names as they then are."""
        searches.teach(lesson.name, lesson.like, lesson.unlike, lesson.sort)
        return listed()

    @router.post("/correct")
    def correct(change: schemas.NameChange) -> list[schemas.Name]:
        """Renames a thing, changes what it is taken to be, or takes away examples."""
        correct_name(names, change.name, change.rename, change.sort, change.drop)
        return listed()

    @router.post("/forget")
    def forget(named: schemas.Named) -> list[schemas.Name]:
        """With its examples."""
        names.forget(named.name)
        return listed()

    return router
