"""Teaches, corrects and opens the names of things."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from whenabouts.core import boxes as geometry
from whenabouts.core.errors import ConflictError, InputError
from whenabouts.core.examples import Example, Examples, NamedThing, Spot
from whenabouts.core.jpeg import as_jpeg
from whenabouts.core.limits import check_text
from whenabouts.core.types import Box, Floats, Pixels, Span
from whenabouts.encoders.detector import detector_name, load_detector
from whenabouts.encoders.encoder import Encoder
from whenabouts.encoders.rival_texts import rival_words
from whenabouts.export.text import one_line
from whenabouts.query.object_classes import category_of_class
from whenabouts.query.spots import format_spot
from whenabouts.query.subjects import CATEGORY_NAMES, category, is_category
from whenabouts.query.words import DETERMINERS, is_content, split_words
from whenabouts.search.taking_examples import MOST_EXAMPLES, crop_at, cropped, example_at, example_of_picture, object_at
from whenabouts.sources.objects.subject import SORTS
from whenabouts.sources.seen.grounder import SimilarityGrounder
from whenabouts.store.indexed_video import IndexedVideo
from whenabouts.store.names import Names, StoredExample, StoredName

_NAME = re.compile(r"[^\W_](?:[\w .'\u2019-]{0,58}\w)?")
_STILL_SIDE, _STILL_QUALITY = 256, 90
_DETECTED_SIDE, _SURE = 480, 0.85


class Shown(NamedTuple):
    """An example, with what tells a user which it is."""

    example: Example
    source: str
    still: Pixels


@dataclass(frozen=True)
class Name:
    """A thing that has been taught."""

    name: str
    sort: str  # what it is, such as "a dog"
    like: tuple[str, ...]  # its examples: pictures' names, and moments as VIDEO@TIME
    unlike: tuple[str, ...]  # those of what it is not

    @classmethod
    def of(cls, stored: StoredName) -> "Name":
        """The one that a stored name is shown as."""
        like, unlike = (tuple(one.source for one in stored.examples if one.is_liked == own) for own in (True, False))
        return cls(stored.name, stored.sort, like, unlike)


def shown_in_picture(encoder: Encoder, picture: Pixels, source: str) -> Shown:
    """Of its largest person, animal or vehicle, if the detector finds one."""
    crop = cropped(picture, _largest_figure(picture))
    example = example_of_picture(encoder, crop)
    return Shown(replace(example, crops=example.picture[None]), one_line(source), crop)


def shown_at(grounder: SimilarityGrounder, video: IndexedVideo, span: Span, box: Box | None) -> Shown:
    example, source = example_at(grounder, video, span, box), format_spot(Spot(Path(video.path.name), span, box))
    time = min(span.middle, video.duration)
    if len(run := object_at(grounder, video, span, box)):
        paths = grounder.watched(video.track()).paths
        clearest = run[np.argmax(paths.sizes[run] * np.where(paths.is_cut[run], 0.5, 1))]
        time, box = float(paths.times[clearest]), Box(*paths.boxes[clearest].tolist())
    elif not box and (found := video.track().objects) and len(found.sightings) and (found.backgrounds >= 0).all():
        raise InputError(f"nothing moves at {source}; give another time, or a box as VIDEO@TIME@X,Y,W,H")
    return Shown(example, one_line(source), crop_at(video, time, box))


def teach_name(
    names: Names,
    encoder: Encoder,
    name: str,
    like: Sequence[Shown] = (),
    unlike: Sequence[Shown] = (),
    sort: str | None = None,
) -> StoredName:
    """A name that is known gains the examples. One of the same source is replaced."""
    old = names.get(name := checked_name(name))
    new = [_stored(one, is_liked, encoder) for some, is_liked in ((like, True), (unlike, False)) for one in some]
    kept = [one for one in (old.examples if old else ()) if not any(_is_same(one, other) for other in new)]
    _check_examples(name, [*kept, *new])
    sort = _checked_sort(sort) if sort is not None else old.sort if old else _guessed_sort(like, encoder)
    names.save(named := StoredName(name=old.name if old else name, sort=sort, examples=[*kept, *new]))
    return named


def correct_name(
    names: Names, name: str, new_name: str | None = None, sort: str | None = None, drop: Iterable[int] = ()
) -> StoredName:
    """`drop` counts its examples from 1, first those that it is like."""
    old, dropped = names.known(name), set(drop)
    ordered = sorted(old.examples, key=lambda one: not one.is_liked)
    if unknown := dropped - set(range(1, len(ordered) + 1)):
        raise InputError(f"{old.name} has no example {min(unknown)}; they count from 1 to {len(ordered)}")
    _check_examples(old.name, kept := [one for number, one in enumerate(ordered, 1) if number not in dropped])
    new_name = old.name if new_name is None else checked_name(new_name)
    if (is_moved := new_name.casefold() != old.name.casefold()) and names.get(new_name):
        raise ConflictError(f"something else is already named {new_name}")
    names.save(
        named := StoredName(name=new_name, sort=old.sort if sort is None else _checked_sort(sort), examples=kept)
    )
    if is_moved:
        names.forget(old.name)
    return named


def named_things(names: Names, encoder: Encoder, sentences: Iterable[str]) -> tuple[NamedThing, ...]:
    """Those that the sentences may mention."""
    text = " ".join(" ".join(sentences).casefold().split())

    def example(stored: StoredExample) -> Example:
        if stored.encoder == encoder.id:
            return stored.example()
        own = example_of_picture(encoder, np.asarray(Image.open(io.BytesIO(stored.still)).convert("RGB")))
        return replace(own, crops=own.picture[None])

    def examples(named: StoredName) -> Examples:
        return Examples(
            *(tuple(example(one) for one in named.examples if one.is_liked == own) for own in (True, False))
        )

    return tuple(NamedThing(one.name, one.sort, examples(one)) for one in names.all() if one.name.casefold() in text)


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name := " ".join(name.split())):
        raise InputError(f"a name has up to 60 letters, digits, spaces and dashes; not {name!r}")
    if is_category(name) or (name.islower() and not any(map(is_content, split_words(name)))):
        raise InputError(f"{name!r} is a word that questions need; choose another name")
    return name


def _checked_sort(sort: str) -> str:
    check_text(sort, "what it is")
    words = sort.lower().split()
    words = words[1:] if words[0] in DETERMINERS else words
    if not 1 <= len(words) <= 4 or not all(map(is_content, split_words(" ".join(words)))):
        raise InputError(f'say what it is in a word or two, such as "a dog"; not {sort!r}')
    return f"{'an' if words[0][0] in 'aeiou' else 'a'} {' '.join(words)}"


def _check_examples(name: str, examples: Sequence[StoredExample]) -> None:
    if not any(one.is_liked for one in examples):
        raise InputError(f"{name} needs a picture or a moment that shows it")
    if len(examples) > MOST_EXAMPLES:
        raise InputError(f"a name may have at most {MOST_EXAMPLES} examples; drop some of {name}'s")


def _guessed_sort(like: Sequence[Shown], encoder: Encoder) -> str:
    """A person is only "a person": looks do not tell anyone's sex or age."""
    vectors: Floats = np.vstack([one.example.crops if len(one.example.crops) else one.example.picture for one in like])
    words = list(rival_words())
    best = _checked_sort(words[int((encoder.rivals[: len(words)] @ vectors.mean(axis=0)).argmax())])
    own = next((one.example.category for one in like if one.example.category), category(best))
    if own is None:
        return best
    sorts = [CATEGORY_NAMES[own]] if own == "person" else SORTS[own]
    return sorts[int((encoder.encode_text(sorts) @ vectors.mean(axis=0)).argmax())]


def _largest_figure(picture: Pixels) -> Box | None:
    if not (detector := load_detector(detector_name())):
        return None
    size = [32 * max(round(side * _DETECTED_SIDE / max(picture.shape) / 32), 2) for side in picture.shape[1::-1]]
    boxes, chances = detector.detect(np.asarray(Image.fromarray(picture).resize((size[0], size[1]))))
    is_figure = np.array([bool(category_of_class(name)) for name in detector.classes])
    sizes = geometry.areas(boxes) * ((chances * is_figure).max(axis=1) >= _SURE)
    return Box.around(boxes[sizes.argmax(), None].clip(0, 1)) if sizes.any() else None


def _stored(shown: Shown, is_liked: bool, encoder: Encoder) -> StoredExample:
    (still := Image.fromarray(shown.still)).thumbnail((_STILL_SIDE, _STILL_SIDE))
    return StoredExample.of(
        shown.example, shown.source, is_liked, as_jpeg(np.asarray(still), _STILL_QUALITY), encoder.id
    )


def _is_same(one: StoredExample, other: StoredExample) -> bool:
    return (one.source, one.still) == (other.source, other.still)
