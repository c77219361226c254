"""Pictures for pages and for servers."""

import base64
import io

from PIL import Image

from whenabouts.core.protocols import Video
from whenabouts.core.times import even_times
from whenabouts.core.types import Pixels, Span

_STILLS, _STILL_SIDE = 3, 256


def as_jpeg(pixels: Pixels, quality: int = 80) -> bytes:
    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=quality)
    return content.getvalue()


def as_data_url(pixels: Pixels, quality: int = 80) -> str:
    return jpeg_url(as_jpeg(pixels, quality))


def jpeg_url(content: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(content).decode()


def stills_for_page(video: Video, span: Span) -> list[str]:
    return list(map(as_data_url, video.frames(even_times(span, _STILLS), _STILL_SIDE)))
