"""A small lecture, with something that moves beside its slides."""

import numpy as np
from filming import film
from PIL import Image, ImageDraw, ImageFont

SLIDES = {  # by their start; a line may come later
    0: ("Cell biology", {"Mitochondria make most of": 0, "the energy of a cell": 0}),
    11: ("Plate tectonics", {"Continents drift slowly": 11, "Subduction builds volcanoes": 16}),
    22: ("Questions", {"Write to room 214": 22}),
}


def slide_at(time):
    title, lines = SLIDES[max(start for start in SLIDES if start <= time)]
    image = Image.new("RGB", (640, 360), "white")
    draw = ImageDraw.Draw(image)
    draw.text((40, 30), title, "black", ImageFont.load_default(34))
    for row, line in enumerate(line for line, start in lines.items() if start <= time):
        draw.text((50, 120 + 22 * row), line, "black", ImageFont.load_default(16))
    draw.ellipse((520 + 9 * (time % 5), 280, 560 + 9 * (time % 5), 320), "brown")
    return np.asarray(image)


def film_lecture(path):
    return film(path, slide_at, range(28 * 5), rate=5)
