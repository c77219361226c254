"""Reads a still picture that a user searches with."""

import io
import math
import warnings
from pathlib import Path

import av
import numpy as np
from PIL import ExifTags, Image, ImageOps

from whenabouts.core.errors import InputError
from whenabouts.core.types import Pixels
from whenabouts.media.decode.frame_conversion import FrameConverter
from whenabouts.media.decode.lifting import lifted

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "BMP", "GIF", "TIFF")
_LONGEST_SIDE = 2048  # of what the scaler is given
_STRIP_PIXELS = 2_000_000


def read_image(path: Path, side: int, crop_from: int | None, content: bytes | None = None) -> Pixels:
    """Upright, on white where it is transparent, and scaled as a video's frames are. `content` stands for the file."""
    try:
        with (
            warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
            path.open("rb") if content is None else io.BytesIO(content) as source,  # by name, a turned TIFF is garbled
        ):
            Image.init()
            with Image.open(source, formats=[name for name in _FORMATS if name in Image.OPEN]) as file:
                file.draft(None, (_LONGEST_SIDE // 2, _LONGEST_SIDE // 2))  # a large JPEG is decoded smaller
                file.load()
                flat = _shrunk(file, only_middle=crop_from is not None)
                flat.getexif()[ExifTags.Base.Orientation] = file.getexif().get(ExifTags.Base.Orientation, 1)
        ImageOps.exif_transpose(flat, in_place=True)
    except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
        raise InputError(f"{path} has more than the limit of {Image.MAX_IMAGE_PIXELS:,} pixels; shrink it") from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is not JPEG, PNG, WebP or the like"
        raise InputError(f"cannot read the picture {path}: {cause}") from error
    return lifted(FrameConverter(None).square(av.VideoFrame.from_ndarray(np.asarray(flat), "rgb24"), side, crop_from))


def _shrunk(picture: Image.Image, only_middle: bool) -> Image.Image:
    """Strip by strip, since each step makes a copy. The encoder takes the middle square, or else squashes it anyway."""
    width, height = (min(picture.size),) * 2 if only_middle else picture.size
    left, top = (picture.width - width) // 2, (picture.height - height) // 2
    across, down = math.ceil(width / _LONGEST_SIDE), math.ceil(height / _LONGEST_SIDE)
    small = Image.new("RGB", (math.ceil(width / across), math.ceil(height / down)))
    rows = down * max(_STRIP_PIXELS // (width * down), 1)
    for row in range(0, height, rows):
        strip = picture.crop((left, top + row, left + width, top + min(row + rows, height)))
        small.paste(_on_white(strip).reduce((across, down)), (0, row // down))
    return small


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):  # 16 bits, which Pillow would clip
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
