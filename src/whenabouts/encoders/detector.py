"""The model that finds people, vehicles, animals and things in a picture."""

import json
import os
from functools import lru_cache
from pathlib import Path

from whenabouts.core.types import Pixels
from whenabouts.encoders.checksums import DamagedModelError, check_intact
from whenabouts.encoders.converted_models import converted, repair, repair_all
from whenabouts.encoders.detections import Detections, Detector
from whenabouts.encoders.manifest import DETECTOR_CLASSES, DETECTOR_MODEL, Role

DEFAULT_DETECTOR = "facebook/detr-resnet-50"


def detector_name() -> str:
    name = os.environ.get("WHENABOUTS_DETECTOR") or DEFAULT_DETECTOR
    return str(Path(name).resolve()) if Path(name).exists() else name


@lru_cache(maxsize=1)
def load_detector(name: str) -> Detector:
    """From the hub, a folder, or an ONNX file."""
    if name.lower().endswith(".onnx"):
        from whenabouts.encoders.onnx_detector import OnnxDetector

        return OnnxDetector(Path(name))
    folder = converted(name, Role.DETECTOR)
    try:
        return _Detr(folder)
    except DamagedModelError as error:
        repair(name, error.file)
    return _Detr(folder)


def prepare_detector(name: str) -> None:
    """Makes it ready for use with no network, and repairs any damage."""
    if not name.lower().endswith(".onnx"):
        repair_all(name, converted(name, Role.DETECTOR))
    load_detector(name)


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
