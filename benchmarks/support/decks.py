"""Generated lectures: slides with small type, builds, fades, a moving inset and strong compression.

It needs ffmpeg and the DejaVu fonts.
"""

import random
import textwrap
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from support.common import run

SENTENCES = [
    line.partition(" | ")[0] for line in Path(__file__).with_name("narration.txt").read_text().splitlines()[1:]
]
SIZE, SLIDES = (1280, 720), 10
TITLES = (
    "Overview|Background|What we found|Open questions|A worked example|Method|Some exceptions|Next week|Summary|Reading"
)


@dataclass(frozen=True)
class Style:
    font: str
    paper: str
    ink: str
    rate: int  # frames a second
    keyframes: int  # seconds between them
    quality: int  # x264's CRF
    has_inset: bool
    fade: float  # seconds


STYLES = {
    "light": Style("DejaVuSans.ttf", "#ffffff", "#202020", 30, 8, 30, True, 0),
    "dark": Style("DejaVuSerif.ttf", "#14233c", "#dde3ee", 25, 2, 33, True, 0.5),
    "plain": Style("DejaVuSansMono.ttf", "#f3ecd9", "#5a5246", 10, 10, 28, False, 0),
}


@dataclass(frozen=True)
class Lecture:
    path: Path
    starts: list[float]  # of the slides
    titles: list[str]
    bullets: list[tuple[str, int, float, float]]  # with the size of the type, and when it is shown


def picture(style: Style, number: int, title: str, bullets: list[str], size: int) -> Image.Image:
    image = Image.new("RGB", SIZE, style.paper)
    draw, top = ImageDraw.Draw(image), 170
    draw.text((70, 50), title, style.ink, ImageFont.truetype(style.font, 44))
    draw.text((70, 680), f"Evening course, autumn term    {number}", style.ink, ImageFont.truetype(style.font, 16))
    for bullet in bullets:
        for row in textwrap.wrap(bullet, 1300 // size, initial_indent="• ", subsequent_indent="  "):
            draw.text((90, top), row, style.ink, ImageFont.truetype(style.font, size))
            top += round(1.35 * size)
        top += size
    return image


def lecture(name: str, folder: Path, speaker: Path) -> Lecture:
    """`speaker` is the video in the inset. The file is kept if it is there."""
    style, rng, path = STYLES[name], random.Random(name), folder / f"{name}.mp4"
    sentences, titles = rng.sample(SENTENCES, 4 * SLIDES), rng.sample(TITLES.split("|"), SLIDES)
    starts, bullets, stills, time = [], [], list[tuple[Image.Image, float]](), 0.0
    for number, title in enumerate(titles):
        own, size = sentences[4 * number :][:4], rng.choice([18, 18, 22, 28])
        length, is_built = rng.uniform(9, 22), rng.random() < 0.3
        onsets = [at * length / 7 * is_built for at in range(4)]
        starts.append(time)
        bullets += [(text, size, time + onset, time + length) for text, onset in zip(own, onsets, strict=True)]
        for at, (onset, end) in enumerate(zip(onsets, [*onsets[1:], length], strict=True)):
            if end > onset:
                image, fade = picture(style, number + 1, title, own[: at + 1], size), style.fade
                if fade and stills and not onset:
                    last = stills[-1][0]
                    stills += [(Image.blend(last, image, part / 6), fade / 5) for part in range(1, 6)]
                    onset += fade
                stills.append((image, end - onset))
        time += length
    if not path.exists():
        _encode(stills, style, speaker, path, time)
    return Lecture(path, starts, titles, bullets)


def _encode(stills: list[tuple[Image.Image, float]], style: Style, speaker: Path, path: Path, seconds: float) -> None:
    listing = path.with_suffix(".concat")
    for at, (image, _) in enumerate(stills):
        image.save(path.with_name(f"{path.stem}-{at}.png"))
    rows = [f"file {path.stem}-{at}.png\nduration {length}\n" for at, (_, length) in enumerate(stills)]
    listing.write_text("".join(rows + rows[-1:]))
    slides = f"[0]format=yuv420p,fps={style.rate}"
    graph = f"{slides}[a];[1:v]scale=288:-2[b];[a][b]overlay=W-w-20:H-h-20" if style.has_inset else slides
    inputs = "-f", "concat", "-i", listing, "-stream_loop", -1, "-i", speaker, "-filter_complex", graph, "-an"
    quality = "-preset", "veryfast", "-crf", style.quality, "-g", style.rate * style.keyframes
    run("ffmpeg", "-v", "error", *inputs, *quality, "-t", seconds, path)
