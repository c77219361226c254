"""What a video's tags say of the device that made it."""

import re
from collections.abc import Mapping

Tags = Mapping[str, str]

MAKES = ("com.apple.quicktime.make", "com.android.manufacturer", "make", "company_name")
MODELS = ("com.apple.quicktime.model", "com.android.model", "model", "product_name")

_BRANDS = re.compile(r"GoPro|DJI|Insta360|Canon|Nikon|Panasonic|Fujifilm|Olympus|Pentax|Garmin", re.IGNORECASE)
_LOCAL_CLOCKS = re.compile(r"GoPro|Nikon|Fujifilm|Olympus|Pentax", re.IGNORECASE)
_GOPRO_WITH_ZONES = re.compile(r"H2[2-9]\.")  # the firmware from HERO11 on


def camera_model(tags: Tags) -> str:
    make, model = (next(filter(None, map(tags.get, names)), "").strip() for names in (MAKES, MODELS))
    if make == "FFmpeg":  # it signs an MXF file in the camera's place
        return ""
    if make or model:
        return model if model.lower().startswith(make.lower().partition(" ")[0]) else f"{make} {model}".strip()
    brand = _BRANDS.search(f"{tags.get('handler_name')} {tags.get('encoder')}")
    return brand[0] if brand else ""


def is_android(tags: Tags) -> bool:
    return "com.android.version" in tags or "com.android.manufacturer" in tags


def has_local_clock(tags: Tags) -> bool:
    """Whether it writes local time in `creation_time`, which should be UTC."""
    if tags.get("format") == "avi" or "niko" in tags.get("compatible_brands", ""):
        return True
    return bool(_LOCAL_CLOCKS.search(camera_model(tags)) and not _GOPRO_WITH_ZONES.match(tags.get("firmware", "")))
