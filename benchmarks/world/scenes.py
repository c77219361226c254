"""What happens in the world's videos, and how it looks."""

import random
from dataclasses import dataclass, replace
from itertools import pairwise, product
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

SIDE, SECONDS = 64, 32  # at one frame a second
SHAPES = ("circle", "square", "triangle", "cross")
ACTIONS = {"rises": (0, -1), "falls": (0, 1), "retreats": (-1, 0), "advances": (1, 0)}
COLOURS = {
    "red": (235, 40, 40),
    "green": (40, 215, 60),
    "blue": (60, 90, 255),
    "yellow": (240, 230, 50),
    "purple": (200, 60, 230),
    "white": (245, 245, 245),
}
SIZES = {"small": 11, "large": 16}  # radius in pixels

_LEADS, _LOOK_ALIKES, _SHORTEST, _LONGEST = 3, 2, 3, 8
_TWICE = 0.3  # of videos show one event a second time
_TRAVEL, _TRAIL = 8, 11  # pixels


@dataclass(frozen=True)
class Event:
    shape: str
    action: str
    colour: str
    size: str
    start: int = 0
    end: int = 0
    is_look_alike: bool = False

    @property
    def vague(self) -> str:
        return f"the {self.shape} {self.action}"

    @property
    def detailed(self) -> str:
        return f"the {self.size} {self.colour} {self.shape} {self.action}"


def any_events(rng: random.Random, count: int, unlike: tuple[Event, ...] = ()) -> list[Event]:
    """No two fit the same vague sentence."""
    kinds = [kind for kind in product(SHAPES, ACTIONS) if kind not in {(one.shape, one.action) for one in unlike}]
    return [Event(*kind, rng.choice(list(COLOURS)), rng.choice(list(SIZES))) for kind in rng.sample(kinds, count)]


def story(rng: random.Random) -> tuple[Event, ...]:
    """Most events are in one colour, and a vague sentence means those. Look-alikes do the same in other colours."""
    main, *others = rng.sample(list(COLOURS), 1 + _LOOK_ALIKES)
    events = [replace(one, colour=main) for one in any_events(rng, _LEADS)]
    events += [replace(one, colour=colour, is_look_alike=True) for one, colour in zip(events, others, strict=False)]
    if rng.random() < _TWICE:
        events[_LOOK_ALIKES] = events[0]
    rng.shuffle(events)
    while any(first == second for first, second in pairwise(events)):
        rng.shuffle(events)
    lengths = [SECONDS + 1]
    while sum(lengths) > SECONDS:
        lengths = [rng.randint(_SHORTEST, _LONGEST) for _ in events]
    waits = sorted(rng.randint(0, SECONDS - sum(lengths)) for _ in events)
    starts = [wait + sum(lengths[:at]) for at, wait in enumerate(waits)]
    return tuple(replace(one, start=at, end=at + n) for one, at, n in zip(events, starts, lengths, strict=True))


def to_rgb(event: Event | None, progress: float, backdrop: int) -> np.ndarray:
    """A moving shape leaves a dim trail, as motion blur would."""
    picture = Image.new("RGB", (SIDE, SIDE), (backdrop,) * 3)
    if event:
        (right, down), travelled = ACTIONS[event.action], _TRAVEL * (2 * progress - 1)
        for behind, light in ((_TRAIL, 0.4), (0, 1)):
            centre = SIDE / 2 + right * (travelled - behind), SIDE / 2 + down * (travelled - behind)
            colour = tuple(round(light * level + (1 - light) * backdrop) for level in COLOURS[event.colour])
            _draw(ImageDraw.Draw(picture), event.shape, *centre, SIZES[event.size], colour)
    return np.asarray(picture)


def any_backdrop(rng: random.Random) -> int:
    return rng.randint(0, 40)


def film(path: Path, events: tuple[Event, ...], backdrop: int) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 1, {"crf": "16", "preset": "veryfast", "threads": "1"})
        stream.width = stream.height = SIDE
        for second in range(SECONDS):
            event = next((one for one in events if one.start <= second < one.end), None)
            progress = (second + 0.5 - event.start) / (event.end - event.start) if event else 0
            container.mux(stream.encode(av.VideoFrame.from_ndarray(to_rgb(event, progress, backdrop), "rgb24")))
        container.mux(stream.encode())


def _draw(pen: ImageDraw.ImageDraw, shape: str, x: float, y: float, radius: int, colour: tuple) -> None:
    def box(across: float, up: float) -> tuple:
        return x - across, y - up, x + across, y + up

    if shape == "circle":
        pen.ellipse(box(radius, radius), outline=colour, width=round(radius / 2.2))
    elif shape == "square":
        pen.rectangle(box(radius, radius), colour)
    elif shape == "triangle":
        pen.polygon([(x, y - radius), (x - radius, y + radius), (x + radius, y + radius)], colour)
    else:
        pen.rectangle(box(radius, radius / 4), colour)
        pen.rectangle(box(radius / 4, radius), colour)
