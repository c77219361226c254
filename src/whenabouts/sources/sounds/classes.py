"""What is known of AudioSet's classes, which are YAMNet's."""

import re
from functools import cache
from importlib.resources import files

import numpy as np

from whenabouts.core.types import Floats

# These tell of the place or of the recording, and never of an event.
BACKGROUND = {
    *("Silence", "Sound effect", "Noise", "Environmental noise", "White noise", "Pink noise", "Static", "Mains hum"),
    *("Inside, small room", "Inside, large room or hall", "Inside, public space", "Field recording", "Sidetone"),
    *("Outside, urban or manmade", "Outside, rural or natural", "Reverberation", "Wind noise (microphone)"),
}
# These score beside each of their kinds, which name a sound better.
GENERAL = {
    *("Animal", "Domestic animals, pets", "Livestock, farm animals, working animals", "Wild animals", "Fowl"),
    *("Vehicle", "Motor vehicle (road)", "Aircraft", "Rail transport", "Engine", "Light engine (high frequency)"),
    *("Mechanisms", "Tools", "Power tool", "Water", "Liquid", "Musical instrument", "Hands"),
}
# These are often heard over something else, so they speak against nothing.
OVERLAID = {"Speech", "Music"}

_GENERAL_WEIGHT = 0.4


def any_sound(labels: tuple[str, ...]) -> Floats:
    """How much each class counts where no kind of sound was asked for."""
    return np.array(
        [0 if one in BACKGROUND else _GENERAL_WEIGHT if one in GENERAL else 1 for one in labels], np.float32
    )


def wordings_of(label: str) -> list[str]:
    """Itself, each of the synonyms in a label such as "Baby cry, infant cry", and other ways to ask for it."""
    return list(dict.fromkeys([label, *re.split(r", (?![^(]*\))", label), *other_wordings().get(label, ())]))


@cache
def other_wordings() -> dict[str, list[str]]:
    lines = files(__package__).joinpath("class_wordings.txt").read_text("utf-8").splitlines()
    rows = (line.split(": ") for line in lines if not line.startswith("#"))
    return {label: wordings.split("; ") for label, wordings in rows}
