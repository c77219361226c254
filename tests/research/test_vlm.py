"""The two back ends: a real local model, a real server, and a mock for a server's faults."""

import json
import logging
import math
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
import torch
from mock_server import chatting, completion
from starlette.responses import JSONResponse, RedirectResponse

from whenabouts import ModelError
from whenabouts.core.types import Clip
from whenabouts.encoders.originals import fetch
from whenabouts.loading import load_vlm
from whenabouts.media.stills import read_stills
from whenabouts.research.models.compute import Compute
from whenabouts.research.models.cpu_generation import for_generation, kernels_for
from whenabouts.research.models.vlm.local import LocalModel

SMALL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
KEY = "sk-a-key-of-the-test"


@pytest.fixture(scope="module")
def cat(sample):
    return Clip(tuple(read_stills(sample, [2], 512)), (2.0,))


def test_a_local_model_encodes_a_clip_once_for_all_its_prompts(cat):
    model, looks = load_vlm(SMALL), []
    with model._model.model.vision_model.register_forward_hook(lambda *_: looks.append(1)):
        first = model.agree(cat, "Is there a cat?")
        assert "cat" in model.ask(cat, "Which animal is this? <image><end_of_utterance>", 8).lower()
        assert model.ask(Clip(), "Ask me a question.", 3, opening="Is", seed=1).startswith("Is")
        assert model.agree(cat, "Is there a rocket?") < 0.5 < first
        assert model.agree(cat, "Is there a cat?") == pytest.approx(first, abs=0.02)
    assert len(looks) == 1


def test_qwen_reads_from_its_cache_what_it_reads_in_one_pass(cat, tmp_path):
    """A tiny Qwen3-VL with random weights, whose pictures shift the positions of all that follows."""
    from transformers import AutoTokenizer, Qwen3VLConfig, Qwen3VLForConditionalGeneration

    tokenizer, names = AutoTokenizer.from_pretrained(fetch(SMALL)), ("vision_start", "image_pad", "vision_end")
    tokenizer.add_tokens([f"<|{name}|>" for name in names], special_tokens=True)
    tokenizer.chat_template = tokenizer.chat_template.replace("<image>", "".join(f"<|{name}|>" for name in names))
    tokenizer.save_pretrained(tmp_path)
    start, image, end = (tokenizer.convert_tokens_to_ids(f"<|{name}|>") for name in names)
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2]}
    text = {"vocab_size": len(tokenizer), "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
    text |= {
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "head_dim": 16,
        "rope_parameters": rope,
        "initializer_range": 0.3,
    }
    vision = {
        "depth": 1,
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_heads": 2,
        "out_hidden_size": 32,
        "deepstack_visual_indexes": [0],
    }
    ids = {"image_token_id": image, "vision_start_token_id": start, "vision_end_token_id": end}
    torch.manual_seed(0)
    Qwen3VLForConditionalGeneration(Qwen3VLConfig(text_config=text, vision_config=vision, **ids)).save_pretrained(
        tmp_path
    )
    pictures = {
        "image_processor_type": "Qwen2VLImageProcessor",
        "patch_size": 16,
        "merge_size": 2,
        "temporal_patch_size": 2,
    }
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(pictures))

    model, clip = LocalModel(str(tmp_path)), Clip(cat.frames * 2, (0.5, 1.5))
    model._model.float()
    model.ask(clip, "Something else", 3)
    model.ask(Clip(cat.frames), "Another clip", 3)
    with torch.inference_mode():
        _, cached = model._read(clip, "When?", "")
        opening, given = model._chat.opening(clip)
        whole = torch.tensor([opening + model._chat.rest(clip, "When?", "")])
        plain = model._model(whole, **given | {"mm_token_type_ids": (whole == image).int()}).logits[0, -1]
    assert "<1.5 seconds><|vision_start|>" in tokenizer.decode(opening)
    assert torch.allclose(cached, plain, atol=1e-3)


def test_a_real_server(cat, tmp_path):
    # As Idefics3's, the processor needs no torchvision.
    for file in fetch(SMALL).iterdir():
        if "processor" in file.name or file.name == "tokenizer_config.json":
            (tmp_path / file.name).write_text(
                file.read_text().replace("SmolVLM", "Idefics3").replace('splitting": true', 'splitting": false')
            )
        else:
            (tmp_path / file.name).symlink_to(file)
    template = json.loads((tmp_path / "tokenizer_config.json").read_text())["chat_template"]
    (tmp_path / "chat_template.jinja").unlink(missing_ok=True)
    (tmp_path / "chat_template.jinja").write_text(template)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        tmp_path,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None and not _is_up(port):
                time.sleep(0.5)
            model = load_vlm(f"{tmp_path}@http://127.0.0.1:{port}")
            assert "cat" in model.ask(cat, "Which animal is this?", 8).lower()
        finally:
            server.kill()


def _is_up(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_429s_time_outs_and_empty_replies_are_tried_again(monkeypatch):
    monkeypatch.setenv("WHENABOUTS_SERVER_TIMEOUT", "2")
    busy = JSONResponse({}, 429, {"retry-after-ms": "1"})
    replies = iter(
        [
            lambda: busy,
            lambda: time.sleep(2.5) or "late",
            lambda: "",
            lambda: JSONResponse({"choices": []}),
            lambda: "at last",
        ]
    )
    with chatting(lambda request: next(replies)()) as server:
        assert load_vlm(server.address).ask(Clip(), "hello", 5) == "at last"
    with chatting(lambda request: busy) as server, pytest.raises(ModelError, match="answered 429"):
        load_vlm(server.name).ask(Clip(), "hello", 5)
    assert len(server.requests) == 5
    with chatting(lambda request: "") as server:
        assert (load_vlm(server.name).agree(Clip(), "Is it?"), len(server.requests)) == (None, 3)


def test_calls_at_once_are_bounded():
    running, seen, lock = [0], [], threading.Lock()

    def reply(request):
        with lock:
            running[0] += 1
            seen.append(running[0])
        time.sleep(0.05)
        with lock:
            running[0] -= 1
        return "yes"

    with chatting(reply) as server, ThreadPoolExecutor(8) as pool:
        model = load_vlm(server.name, concurrency=2)
        assert list(pool.map(lambda _: model.agree(Clip(), "Is it?"), range(16))) == [1] * 16
    assert max(seen) <= 2


def test_yes_is_read_from_log_probabilities_or_else_from_the_words():
    options = [{"token": token, "logprob": math.log(rng)} for token, rng in (("Yes", 0.6), (" no", 0.2), ("A", 0.2))]
    with chatting(
        lambda request: completion("Yes", logprobs={"content": [options[0] | {"top_logprobs": options}]})
    ) as server:
        assert load_vlm(server.name).agree(Clip(), "Is it?") == pytest.approx(0.75)
    with chatting(
        lambda request: JSONResponse({}, 400) if "logprobs" in request.body else "**No**, it is not"
    ) as server:
        assert load_vlm(server.name).agree(Clip(), "Is it?") == 0


def test_the_key_goes_to_the_named_server_and_nowhere_else(monkeypatch, caplog):
    monkeypatch.setenv("WHENABOUTS_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with (
        chatting(lambda request: JSONResponse({"error": request.key}, 400)) as server,
        pytest.raises(ModelError) as refusal,
    ):
        load_vlm(server.name).ask(Clip(), "hello", 5)
    assert server.requests[0].key == f"Bearer {KEY}" and KEY not in str(refusal.value) + caplog.text

    with chatting(lambda request: "hello") as other:
        monkeypatch.setenv("HTTP_PROXY", other.address)
        moved = RedirectResponse(f"{other.address}/chat/completions")
        with chatting(lambda request: moved) as server, pytest.raises(ModelError, match="answered 307"):
            load_vlm(server.name).ask(Clip(), "hello", 5)
        with pytest.raises(ModelError, match="leave passwords") as refusal:
            load_vlm(other.name.replace("//", f"//me:{KEY}@"))
    assert not other.requests and KEY not in str(refusal.value)


def test_the_kernels_for_one_token_are_given_back_after_an_error():
    with pytest.raises(KeyError), kernels_for(1):
        with kernels_for(1):
            pass
        assert not torch.backends.mkldnn.enabled
        raise KeyError
    assert torch.backends.mkldnn.enabled


def test_half_weights_change_an_answer_by_no_more_than_rounding():
    torch.manual_seed(0)
    model, inputs = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.Linear(64, 8, False)), torch.randn(2, 3, 64)
    expected = model(inputs)
    for_generation(model, Compute(torch.device("cpu")))
    assert torch.allclose(model(inputs), expected, atol=2e-3)
