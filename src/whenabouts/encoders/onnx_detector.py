"""A user's own detector, as transformers or Ultralytics exports it. docs/guide/camera.md says what it must give."""

import ast
import threading
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from scipy.special import expit, softmax

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Pixels
from whenabouts.encoders import processor
from whenabouts.encoders.detections import Detections
from whenabouts.encoders.model_settings import read_settings
from whenabouts.encoders.openvino_runtime import detector_settings

_STRIDE = 32
_PADDING = 114  # the grey that YOLO is trained with
_TRANSFORMERS_OUTPUTS = "logits", "pred_boxes"


class OnnxDetector:
    def __init__(self, file: Path) -> None:
        if not file.is_file():
            raise ModelError(f"cannot use the detector {file}: there is no such file")
        self._file, self._lock = file, threading.Lock()
        try:
            graph = processor.core().read_model(file)
            self._is_yolo = not set(_TRANSFORMERS_OUTPUTS) <= {name for one in graph.outputs for name in one.names}
            self.classes, self._mean, self._std = (
                _from_metadata(graph) if self._is_yolo else _from_settings(file.parent)
            )
            _, _, height, width = (one.get_length() if one.is_static else 0 for one in graph.input(0).partial_shape)
            self._size = (width, height) if width and height else None
            self._model = processor.core().compile_model(graph, "CPU", detector_settings())
            boxes, chances = self.detect(np.zeros((320, 320, 3), np.uint8))
        except (RuntimeError, ValueError, KeyError, IndexError, SyntaxError) as error:
            cause = str(error).strip().rpartition("\n")[2]
            raise ModelError(f"cannot use the detector {file}: it is no export of a known kind ({cause})") from error
        if chances.shape != (len(boxes), len(self.classes)):
            raise ModelError(f"cannot use the detector {file}: it has no score for each of its classes")

    def detect(self, picture: Pixels) -> Detections:
        own = np.array(picture.shape[1::-1])
        size = np.array(self._size or -(-own // _STRIDE) * _STRIDE)
        used = np.maximum(own * (size / own).min(), 1).astype(int) if self._is_yolo else size  # YOLO is never squashed
        canvas = Image.new("RGB", tuple(size), (_PADDING,) * 3)
        canvas.paste(Image.fromarray(picture).resize(tuple(used), Image.Resampling.BILINEAR))
        pixels = ((np.asarray(canvas) / 255 - self._mean) / self._std).transpose(2, 0, 1)[None].astype(np.float32)
        mask = [np.ones((1, *pixels.shape[2:]), np.int64)] * (len(self._model.inputs) - 1)
        with self._lock:
            outputs = self._model([pixels, *mask])
        if self._is_yolo:
            rows = outputs[0][0].T  # (anchors, 4 + classes), in pixels
            return Detections.around(rows[:, :4] / np.tile(used, 2), rows[:, 4:])
        logits, boxes = (outputs[name][0] for name in _TRANSFORMERS_OUTPUTS)
        has_nothing = logits.shape[1] > len(self.classes)
        return Detections.around(boxes, softmax(logits, axis=1)[:, :-1] if has_nothing else expit(logits))


def _from_metadata(graph: Any) -> tuple[tuple[str, ...], Any, Any]:
    if not graph.has_rt_info(["framework", "names"]):
        raise ValueError("it has neither the outputs logits and pred_boxes, nor the metadata names")
    names = ast.literal_eval(graph.get_rt_info(["framework", "names"]).astype(str))
    return tuple(str(names[at]) for at in range(len(names))), 0, 1


def _from_settings(folder: Path) -> tuple[tuple[str, ...], Any, Any]:
    for name in ("config.json", "preprocessor_config.json"):
        if not (folder / name).is_file():
            raise ModelError(f"the detector needs its {name} beside it, in {folder}")
    names, colours = (
        read_settings(folder / "config.json")["id2label"],
        read_settings(folder / "preprocessor_config.json"),
    )
    mean, std = (colours["image_mean"], colours["image_std"]) if colours.get("do_normalize", True) else (0, 1)
    return tuple(names[str(at)] for at in range(len(names))), np.array(mean), np.array(std)
