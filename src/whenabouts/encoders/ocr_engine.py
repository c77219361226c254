"""RapidOCR on OpenVINO, with the models that come in its package."""

from importlib.metadata import distribution
from typing import Any

import cv2
import numpy as np
from rapidocr import EngineType, RapidOCR
from rapidocr.ch_ppocr_rec import TextRecInput
from rapidocr.utils.process_img import get_rotate_crop_image

from whenabouts.core.types import Floats, Pixels

_MULTIPLE = 32  # of the sides that the detector takes
_LEAST_CONFIDENCE = 0.75


class OcrEngine:
    def __init__(self) -> None:
        settings: dict[str, Any] = {"Global.log_level": "error", "Det.limit_type": "max", "Det.limit_side_len": 4096}
        for part in ("Det", "Rec"):
            # By their paths, or it would download a file that it finds changed.
            (file,) = (one for one in distribution("rapidocr").files or () if one.match(f"*_{part.lower()}_*.onnx"))
            settings |= {f"{part}.engine_type": EngineType.OPENVINO, f"{part}.model_path": str(file.locate())}
        engine = RapidOCR(params=settings | {"Rec.rec_batch_num": 1})  # a batch is padded to its longest line
        self._detector, self._recogniser = engine._load_det_model(), engine._load_rec_model

    def detect(self, picture: Pixels, scale: float) -> Floats:
        """(lines, 4, 2) the corners of each line of text, found in a copy of the picture at that scale."""
        sides = np.array(picture.shape[1::-1])
        width, height = size = np.maximum(np.rint(sides * scale / _MULTIPLE).astype(int), 1) * _MULTIPLE
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        corners = self._detector(cv2.resize(picture, (width, height), interpolation=how)[..., ::-1]).boxes
        return np.zeros((0, 4, 2)) if corners is None else np.asarray(corners * sides / size)

    def read(self, picture: Pixels, corners: Floats) -> str:
        """Empty if it is no text after all."""
        crop = get_rotate_crop_image(picture, corners.astype(np.float32))
        output = self._recogniser()(TextRecInput(crop[..., ::-1]))
        return str(output.txts[0]).strip() if output.scores[0] >= _LEAST_CONFIDENCE else ""
