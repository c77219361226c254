"""A photo's track, which has one frame."""

from pathlib import Path

import numpy as np

from whenabouts.core.photos import PHOTO_SECONDS
from whenabouts.core.types import Track
from whenabouts.encoders.encoder import Encoder
from whenabouts.indexing.camerawork_meter import CameraworkMeter
from whenabouts.media.photo_video import frame_of


def photo_track(path: Path, encoder: Encoder) -> Track | None:
    """None for a motion photo, which is read as any video is."""
    shape, meter = encoder.frame_format, CameraworkMeter()
    if (picture := frame_of(path, shape.side, shape.crop_from)) is None:
        return None
    meter.add([(0, picture)])
    vectors = np.stack(list(encoder.encode_frames([picture])))
    return Track(np.zeros(1), vectors, PHOTO_SECONDS, encoder.id, camerawork=meter.measured())
