"""The sentences that a query is compared with, to know what a good fit is."""

from functools import cache
from importlib.resources import files

NONSENSE = "xkcdq qwrtyp hjklsd zxvbnm fgjdks wpoeir aksjdh mnbvcx lkjhg ughfth qpwoei dfgdfg".split()


def background_sentences() -> list[str]:
    """About all sorts of things."""
    return data_lines("background.txt")


@cache
def camera_sentences() -> dict[str, str]:
    """What a fixed camera often sees, each with its category: person, vehicle, animal, thing or scene."""
    return {
        sentence: category for category, sentence in (line.split("\t") for line in data_lines("camera_sentences.tsv"))
    }


def data_lines(name: str) -> list[str]:
    return files("whenabouts").joinpath("data", name).read_text(encoding="utf-8").splitlines()
