"""RapidOCR on OpenVINO, with the models that come in its package."""

import re
from functools import cache
from importlib.metadata import distribution
from typing import Any, NamedTuple

import cv2
import numpy as np
import openvino
from rapidocr import EngineType, RapidOCR
from rapidocr.ch_ppocr_rec import TextRecInput
from rapidocr.utils.process_img import get_rotate_crop_image

from whenabouts.core.types import Floats, Pixels

_MULTIPLE = 32  # of the sides that the detector takes
_LEAST_CONFIDENCE, _SURE = 0.75, 0.9
_LEAST_DETECTION = 0.7  # what only looks like a line of text seldom reaches it
_LEAST_LENGTH = 2.2  # of such a line, in its heights
_FEW_SIGNS, _HARDLY_ANY = 0.6, 0.25  # for each height of its length. Chinese has about 0.9, and English 1.8.
_LINE_HEIGHT = 40
_GREEK = re.compile("[\u0370-\u03ff]")  # the model has some of these letters, for formulas
_WIDE_ENOUGH = (openvino.Type.f32, openvino.Type.bf16)


class Reading(NamedTuple):
    text: str  # empty if it is no text after all, or none could be read
    has_unread: bool  # there are letters that the model does not know


class OcrEngine:
    def __init__(self) -> None:
        settings: dict[str, Any] = {"Global.log_level": "error", "Det.limit_type": "max", "Det.limit_side_len": 4096}
        for part in ("Det", "Rec"):
            # By their paths, or it would download a file that it finds changed.
            (file,) = (one for one in distribution("rapidocr").files or () if one.match(f"*_{part.lower()}_*.onnx"))
            settings |= {f"{part}.engine_type": EngineType.OPENVINO, f"{part}.model_path": str(file.locate())}
        engine = RapidOCR(params=settings | {"Rec.rec_batch_num": 1})  # a batch is padded to its longest line
        self._detector = _without_overflow(engine._load_det_model())
        self._recogniser = cache(lambda: _without_overflow(engine._load_rec_model()))

    def detect(self, picture: Pixels, scale: float) -> Floats:
        """(lines, 4, 2) the corners of each line of text, found in a copy of the picture at that scale."""
        return self._detect(picture, scale)[0]

    def read(self, picture: Pixels, corners: Floats) -> Reading:
        crop = get_rotate_crop_image(picture, corners.astype(np.float32))
        output = self._recogniser()(TextRecInput(crop[..., ::-1]))
        text, confidence, length = str(output.txts[0]), output.scores[0], crop.shape[1] / crop.shape[0]
        has_unread = length >= _LEAST_LENGTH and _has_gaps(text, confidence, length) and self._is_text(crop)
        return Reading(text.strip() if confidence >= _LEAST_CONFIDENCE else "", has_unread)

    def _detect(self, picture: Pixels, scale: float) -> tuple[Floats, float]:
        """With the best line's score."""
        sides = np.array(picture.shape[1::-1])
        width, height = size = np.maximum(np.rint(sides * scale / _MULTIPLE).astype(int), 1) * _MULTIPLE
        how = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
        found = self._detector(cv2.resize(picture, (width, height), interpolation=how)[..., ::-1])
        if found.boxes is None:
            return np.zeros((0, 4, 2)), 0.0
        return np.asarray(found.boxes * sides / size), max(found.scores)

    def _is_text(self, crop: Pixels) -> bool:
        margin, colour = crop.shape[0], np.median(crop[[0, -1]], axis=(0, 1)).tolist()
        framed = cv2.copyMakeBorder(crop, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=colour)
        return self._detect(np.asarray(framed, np.uint8), _LINE_HEIGHT / margin)[1] >= _LEAST_DETECTION


def _has_gaps(text: str, confidence: float, length: float) -> bool:
    """The model leaves out the letters that it does not know, and may give a few that look like them."""
    signs, greek, is_sure = len("".join(text.split())), len(_GREEK.findall(text)), confidence >= _SURE
    is_sparse = signs < length * (_HARDLY_ANY if is_sure else _FEW_SIGNS)
    return is_sparse or "  " in text or greek > (max(signs / 2, 3) if is_sure else 0)


def _without_overflow(part: Any) -> Any:
    """OpenVINO computes in fp16 on Arm, which the models' sums pass, and RapidOCR has no setting for that."""
    session = part.session
    if session.session.get_compiled_model().get_property("INFERENCE_PRECISION_HINT") not in _WIDE_ENOUGH:
        model = openvino.Core().compile_model(session.model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        session.session = model.create_infer_request()
    return part
