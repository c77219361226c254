"""Reads a still picture that a user searches with."""

import io
import warnings
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps

from whenabouts.core.errors import InputError
from whenabouts.core.types import Pixels
from whenabouts.media.frame_conversion import FrameConverter

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "BMP", "GIF", "TIFF")


def read_image(path: Path, side: int, crop_from: int | None, content: bytes | None = None) -> Pixels:
    """Upright, on white where it is transparent, and scaled as a video's frames are. `content` stands for the file."""
    source = path if content is None else io.BytesIO(content)
    try:
        with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
            Image.init()
            with Image.open(source, formats=[name for name in _FORMATS if name in Image.OPEN]) as file:
                picture = ImageOps.exif_transpose(file)
        if picture.mode.startswith("I"):  # 16 bits, which Pillow would clip
            picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
        flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
    except (Image.DecompressionBombWarning, Image.DecompressionBombError) as error:
        raise InputError(f"{path} has more than the limit of {Image.MAX_IMAGE_PIXELS:,} pixels; shrink it") from error
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or is not JPEG, PNG, WebP or the like"
        raise InputError(f"cannot read the picture {path}: {cause}") from error
    return FrameConverter(None).square(av.VideoFrame.from_ndarray(np.asarray(flat), "rgb24"), side, crop_from)
