"""The colours and the font of the pictures that are drawn."""

from contextlib import suppress

from PIL import ImageFont

PAPER, INK, DIM, BLANK = "#ffffff", "#16191f", "#5d6673", "#e9ecf0"
MARK = "#ff9d1c"
_FONTS = ("Arial Unicode.ttf", "segoeui.ttf", "NotoSans-Regular.ttf", "DejaVuSans.ttf")  # Pillow's own is Latin only


def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
