"""The detector that comes with Whenabouts, and a user's own."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from skimage import data

from whenabouts.core.errors import ModelError
from whenabouts.encoders.detector import DEFAULT_DETECTOR, load_detector

WIDE = np.zeros((100, 400, 3), np.uint8)


def surest(detector, picture):
    boxes, chances = detector.detect(picture)
    at, kind = np.unravel_index(chances.argmax(), chances.shape)
    return detector.classes[kind], pytest.approx(boxes[at], abs=0.08)


def saved(path, shape, metadata=(), **outputs):
    """A model that gives these outputs for any picture."""
    nodes, results = [helper.make_node("ReduceMin", ["pixels"], ["least"], keepdims=0)], []
    nodes.append(helper.make_node("Sub", ["least", "least"], ["zero"]))
    for name, values in outputs.items():
        value = numpy_helper.from_array(np.array([values], np.float32))
        nodes += [helper.make_node("Constant", [], [f"{name} value"], value=value)]
        nodes += [helper.make_node("Add", [f"{name} value", "zero"], [name])]
        results.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, *np.shape(values)]))
    graph = helper.make_graph(nodes, "g", [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, shape)], results)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
    helper.set_model_props(model, dict(metadata))
    onnx.save(model, path)
    return str(path)


def test_detr_finds_a_cat_and_a_person_at_any_size():
    detector, picture = load_detector(DEFAULT_DETECTOR), np.full((480, 800, 3), 128, np.uint8)
    picture[120:420, 300:751] = data.chelsea()
    assert surest(detector, picture) == ("cat", (0.375, 0.25, 0.53, 0.62))
    assert surest(detector, data.astronaut()[::2, ::2].copy()) == ("person", (0.02, 0.03, 0.7, 0.96))


def test_a_yolo_file_sees_a_padded_picture(tmp_path):
    rows = [[320], [80], [160], [80], [0.1], [0.9]]  # the middle and the size in its pixels, and two classes
    file = saved(tmp_path / "yolo.onnx", [1, 3, 640, 640], {"names": "{0: 'person', 1: 'fox'}"}, output0=rows)
    assert surest(load_detector(file), WIDE) == ("fox", (0.375, 0.25, 0.25, 0.5))


@pytest.mark.parametrize("logits", [[0, 5], [0, 5, 1]], ids=["a sigmoid", "a softmax with nothing as its last class"])
def test_an_export_from_transformers_has_its_settings_beside_it(tmp_path, logits):
    file = saved(tmp_path / "model.onnx", [1, 3, "h", "w"], logits=[logits], pred_boxes=[[0.5, 0.5, 0.2, 0.4]])
    with pytest.raises(ModelError, match=r"needs its config\.json"):
        load_detector(file)
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "person", "1": "car"}}))
    (tmp_path / "preprocessor_config.json").write_text(json.dumps({"do_normalize": False}))
    assert surest(load_detector(file), WIDE) == ("car", (0.4, 0.3, 0.2, 0.4))


@pytest.mark.parametrize(("content", "cause"), [(None, "no such file"), (b"not a model", "no export of a known kind")])
def test_a_bad_file_is_named(tmp_path, content, cause, run, monkeypatch):
    if content:
        (tmp_path / "mine.onnx").write_bytes(content)
    monkeypatch.setenv("WHENABOUTS_DETECTOR", str(tmp_path / "mine.onnx"))
    result = run("download")
    assert result.status == 2 and cause in result.err and "mine.onnx" in result.err
