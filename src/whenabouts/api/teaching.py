"""Learning from the owner: the names of things, and verdicts on moments."""

from collections.abc import Callable, Iterable
from pathlib import Path

from whenabouts.api.pointing import Pointers, as_list, picture_at, pointed_at, video_at
from whenabouts.api.videos import as_paths
from whenabouts.core.errors import InputError
from whenabouts.core.examples import Spot
from whenabouts.core.limits import check_text
from whenabouts.core.photos import PHOTO_SECONDS
from whenabouts.core.progress import Progress
from whenabouts.core.times import format_time
from whenabouts.core.types import Match, Span
from whenabouts.export.parts import by_file
from whenabouts.loading import StrPath, load_encoder
from whenabouts.search.naming import Name, Shown, checked_name, correct_name, shown_at, shown_in_picture, teach_name
from whenabouts.sources.seen.grounder import SimilarityGrounder
from whenabouts.store.names import Names
from whenabouts.store.store import Store


def teach(
    name: str,
    like: Pointers = (),
    *,
    unlike: Pointers = (),
    sort: str | None = None,
    rename: str | None = None,
    drop: Iterable[int] = (),
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Name:
    """Make `name` a word for one person, animal, vehicle or thing, or correct what it means. Gives it as it then is.

    `like` and `unlike` are pictures, matches, or moments such as "garden.mp4@0:42". They are added to its examples.
    `sort` says what it is, such as "a dog"; without it, that is guessed. `drop` has the numbers of examples, from 1.
    """
    given, store, drop = (pointed_at(like), pointed_at(unlike)), Store(index_dir), list(drop)
    stored, name = Names(store.folder), checked_name(name)
    if not (given[0] or stored.get(name)):
        raise InputError(f"nothing is named {name!r} yet; give a picture or a moment that shows it")
    if any(given) and drop:
        raise InputError("add examples or drop them, but not both at once, since their numbers would change")
    if any(given):
        grounder = SimilarityGrounder(frames := load_encoder(encoder, runtime))

        def shown(one: Path | Spot) -> Shown:
            if isinstance(one, Path):
                return shown_in_picture(frames, picture_at(one), one.name)
            return shown_at(grounder, video_at(one, store, frames, on_progress), one.span, one.box)

        teach_name(stored, frames, name, list(map(shown, given[0])), list(map(shown, given[1])), sort)
    return Name.of(correct_name(stored, name, rename, sort, drop))


def names(*, index_dir: StrPath | None = None) -> list[Name]:
    """The things that have been taught."""
    return list(map(Name.of, Names(Store(index_dir).folder).all()))


def forget(name: str, *, index_dir: StrPath | None = None) -> None:
    """Forget a name, with its examples."""
    Names(Store(index_dir).folder).forget(name)


def judge(
    query: str,
    labels: StrPath,
    *,
    right: Pointers = (),
    wrong: Pointers = (),
    labelled_by: str = "a person",
    index_dir: StrPath | None = None,
    encoder: StrPath | None = None,
    runtime: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> None:
    """Save in the file `labels` which moments are right and wrong for `query`. `find` learns from that file.

    Each is a match, or a moment such as "garden.mp4@0:42-0:50".
    """
    from whenabouts.labels.label_store import LabelStore
    from whenabouts.labels.whereabouts import Whereabouts

    check_text(query, "the query")
    accepted, rejected = (list(map(_parts, as_list(own))) for own in (right, wrong))
    if not (accepted or rejected):
        raise InputError("give a moment that is right or wrong, such as garden.mp4@0:42-0:50")
    saved, store, frames = (
        LabelStore(as_paths(labels)[0], labelled_by),
        Store(index_dir),
        load_encoder(encoder, runtime),
    )
    videos = {one.video: video_at(one, store, frames, on_progress) for parts in (*accepted, *rejected) for one in parts}

    def real(spot: Spot) -> Spot:
        video, start, end = videos[spot.video], spot.span.start, spot.span.end
        if start > video.duration:
            raise InputError(f"{format_time(start)} is past the end of {spot.video}")
        return Spot(Path(video.record.path), Span(start, min(end, video.duration)), spot.box)

    accepted, rejected = ([list(map(real, parts)) for parts in own] for own in (accepted, rejected))
    saved.follow(Whereabouts(videos.values(), {}))
    for parts in accepted:
        saved.accept_parts([(one.video, one.span) for one in parts], query, None, (), may_overlap=True)
    for parts in rejected:
        saved.reject(parts, query)


def _parts(moment: StrPath | Match) -> list[Spot]:
    if isinstance(moment, Match):
        return [Spot(one.address, one.span, moment.box) for one in by_file([moment])]
    (spot,) = pointed_at(moment)
    if isinstance(spot, Path):  # a photo
        return [Spot(spot, Span(0, PHOTO_SECONDS))]
    return [spot]
