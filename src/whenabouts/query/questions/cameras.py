"""Finds the camera that a sentence names."""

import re
from typing import NamedTuple

from whenabouts.query.chains import LINK_WORD
from whenabouts.query.words import split_words

_FLAGS = re.IGNORECASE | re.VERBOSE
_PLACING = r"(?:^|\ )(?:on|in|at|from|by|to|into|near|outside|through)\ (?:(?:the|my|our)\ )?"
_NAMED_CAMERA = re.compile(
    rf"{_PLACING}(?:(?!(?:the|my|our|any|an?|this|that|front\ of|which|what)\b)"
    r"(?P<name>[\w-]+(?:\ [\w-]+)??)\ cam(?:era)?"
    r"|(?P<numbered>(?:cam(?:era)?|channel)\ ?\d+))\b",
    _FLAGS,
)
_CAMERA = r"\ cam(?:era)?\b"
_IS_SAID_OF_IT = r"(?=\ (?:the\ |ever\ )?(?:\w+iest|quietest|most|least|empty|busy|used|occupied|in\ use)\b)"


class Named(NamedTuple):
    rest: str  # of the sentence
    camera: str | None = None
    words: str = ""


def take_camera(sentence: str, cameras: tuple[str, ...], is_question: bool) -> Named:
    """A description names one only with the word "camera", since "on the porch" may be said of any video."""
    for camera in sorted(filter(split_words, cameras), key=len, reverse=True):
        name = r"[\ _-]?".join(map(re.escape, split_words(camera)))
        placed, own = rf"{_PLACING}(?:cam(?:era)?\ )?{name}", rf"\b(?:the|my|our)\ {name}"
        # Each way to name it, with the words that take its place.
        ways = {
            placed + _CAMERA: "",
            rf"{placed}(?=$|[?.,]|\ {LINK_WORD})": "",
            own + _CAMERA: "the camera",
            rf"(?:(?<=visit\ )|(?<=visited\ )|(?<=enter\ )|(?<=entered\ )){own}(?=$|[?.,]|\ {LINK_WORD})": "here",
            own + _IS_SAID_OF_IT: "it",
        }
        for pattern, stand_in in list(ways.items())[: None if is_question else 1]:
            if found := re.search(pattern, sentence, _FLAGS):
                return _without(found, camera, stand_in)
    if is_question and (found := _NAMED_CAMERA.search(sentence)):
        return _without(found, found["name"] or found["numbered"], "")
    return Named(sentence)


def _without(found: re.Match[str], camera: str, stand_in: str) -> Named:
    head = found.string[: found.start()]
    if re.match(r" (?:into|through)\b", found[0], re.IGNORECASE):  # whoever goes into it comes into its view
        head, stand_in = re.sub(r"\b(?:go|goes|went|gone)$", "came", head), " in"
    return Named(f"{head}{stand_in}{found.string[found.end() :]}".strip(" ,"), camera, found[0].strip())
