"""Reads a still picture: a photo, or one that a user searches with."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps

from whenabouts.core.errors import InputError
from whenabouts.core.types import Pixels
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.lifting import lifted

_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "BMP", "GIF", "TIFF")
_LONGEST_SIDE = 2048  # of what the scaler is given
_STRIP_PIXELS, _FEWEST_PIXELS = 2_000_000, 128

pi_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # such a picture is refused


def read_image(path: Path, side: int, crop_from: int | None, content: bytes | None = None) -> Pixels:
    """Scaled as a video's frames are. `content` stands for the file."""
    return as_frame(np.asarray(read_upright(path, crop_from or side, content, crop_from is not None)), side, crop_from)


def as_frame(picture: Pixels, side: int, crop_from: int | None) -> Pixels:
    return lifted(FrameConverter(None).square(av.VideoFrame.from_ndarray(picture, "rgb24"), side, crop_from))


def read_upright(path: Path, least_side: int, content: bytes | None = None, only_middle: bool = False) -> Image.Image:
    """In RGB, and on white where it is transparent. A large one is decoded smaller, but not under `least_side`."""
    with open_image(path, content) as file:
        file.draft(None, (least_side, least_side))
        file.load()
        turn = file.getexif().get(ExifTags.Base.Orientation, 1)
        is_ready = file.mode == "RGB" and not file.has_transparency_data and max(file.size) <= _LONGEST_SIDE
        flat = Image.fromarray(np.asarray(file)) if is_ready else _shrunk(file, only_middle)
    flat.getexif()[ExifTags.Base.Orientation] = turn
    ImageOps.exif_transpose(flat, in_place=True)
    return flat


@contextmanager
def open_image(path: Path, content: bytes | None = None) -> Iterator[Image.Image]:
    too_large = f"{path} has more than the limit of {Image.MAX_IMAGE_PIXELS:,} pixels; shrink it"
    try:
        with path.open("rb") if content is None else io.BytesIO(content) as source:  # by name, a turned TIFF is garbled
            Image.init()
            with Image.open(source, formats=[name for name in _FORMATS if name in Image.OPEN]) as file:
                if file.width * file.height > (Image.MAX_IMAGE_PIXELS or math.inf):
                    raise InputError(too_large)
                yield file
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is not JPEG, PNG, WebP, HEIC or the like"
        raise InputError(f"cannot read the picture {path}: {cause}") from error


def _shrunk(picture: Image.Image, only_middle: bool) -> Image.Image:
    """Strip by strip, since each step makes a copy. The encoder takes the middle square, or else squashes it anyway."""
    width, height = (min(picture.size),) * 2 if only_middle else picture.size
    left, top = (picture.width - width) // 2, (picture.height - height) // 2
    across, down = math.ceil(width / _LONGEST_SIDE), math.ceil(height / _LONGEST_SIDE)
    if max(across, down) <= min(width, height) / _FEWEST_PIXELS:  # so only a strip of a picture loses its shape
        across = down = max(across, down)
    small = Image.new("RGB", (math.ceil(width / across), math.ceil(height / down)))
    rows = down * max(_STRIP_PIXELS // (width * down), 1)
    for row in range(0, height, rows):
        strip = picture.crop((left, top + row, left + width, top + min(row + rows, height)))
        small.paste(_on_white(strip).reduce((across, down)), (0, row // down))
    return small


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.mode == "RGB" and not picture.has_transparency_data:
        return picture
    if picture.mode.startswith("I"):  # 16 bits, which Pillow would clip
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
