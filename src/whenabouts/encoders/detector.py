"""The model that finds people, vehicles, animals and things in a picture."""

import json
import logging
import os
from functools import lru_cache
from pathlib import Path

from whenabouts.core.errors import ModelError, StorageError
from whenabouts.core.types import Pixels
from whenabouts.encoders.checksums import DamagedModelError, check_intact
from whenabouts.encoders.converted_models import converted, repair, repair_all
from whenabouts.encoders.detections import Detections, Detector
from whenabouts.encoders.manifest import DETECTOR_CLASSES, DETECTOR_MODEL, Role

log = logging.getLogger(__name__)

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
_NONE = "none"


def detector_name() -> str:
    name = os.environ.get("WHENABOUTS_DETECTOR") or DEFAULT_DETECTOR
    return str(Path(name).resolve()) if Path(name).exists() else name


@lru_cache(maxsize=1)
def load_detector(name: str, check: bool = False) -> Detector | None:
    """From the hub, a folder or an ONNX file. With `check`, all of its files are read, and any damage is repaired.

    None if it is turned off. So it is if the default one cannot be had, since an offline machine must still index.
    """
    try:
        return None if name.lower() == _NONE else _load(name, check)
    except (ModelError, StorageError) as error:
        if name != DEFAULT_DETECTOR:
            raise
        log.warning(
            'a fixed camera\'s objects are found by motion alone, and "whenabouts status" marks those videos: %s', error
        )
    return None


def _load(name: str, check: bool) -> Detector:
    if name.lower().endswith(".onnx"):
        from whenabouts.encoders.onnx_detector import OnnxDetector

        return OnnxDetector(Path(name))
    folder = converted(name, Role.DETECTOR)
    if check:
        repair_all(name, folder)
    try:
        return _Detr(folder)
    except DamagedModelError as error:
        repair(name, error.file)
    return _Detr(folder)


class _Detr:
    def __init__(self, folder: Path) -> None:
        from whenabouts.encoders.openvino_runtime import OpenVinoDetector

        check_intact(folder / DETECTOR_CLASSES)
        self.classes = tuple(json.loads((folder / DETECTOR_CLASSES).read_bytes()))
        self._model = OpenVinoDetector(folder / DETECTOR_MODEL)

    def detect(self, picture: Pixels) -> Detections:
        from scipy.special import softmax

        logits, boxes = self._model.run(picture)
        return Detections.around(boxes, softmax(logits, axis=1)[:, :-1])
