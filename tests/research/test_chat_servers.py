"""Servers that differ from the plain protocol, each mocked after its own documentation."""

import numpy as np
import pytest
from mock_server import chatting, completion
from starlette.responses import JSONResponse

from whenabouts.core.errors import ModelError
from whenabouts.core.types import Clip
from whenabouts.loading import load_vlm


def refusal(message, parameter, code):
    error = {"message": message, "type": "invalid_request_error", "param": parameter, "code": code}
    return JSONResponse({"error": error}, 400)


def reasoning(tokens, in_content=False):
    def reply(request):
        is_done = request.body.get("max_tokens", request.body.get("max_completion_tokens")) > tokens
        thought = "<think>No, wait." + "</think>\n" * is_done if in_content else ""
        return completion(thought + "Yes" * is_done, finish_reason="stop" if is_done else "length")

    return reply


@pytest.mark.parametrize("in_content", [False, True])
def test_a_reasoning_model_gets_room_to_answer(in_content):
    with chatting(reasoning(700, in_content)) as server:
        model = load_vlm(server.name)
        assert (model.ask(Clip(), "hello", 40), model.agree(Clip(), "Is it?")) == ("Yes", 1)
    assert len(server.requests) == 3


def test_one_that_never_answers_is_named():
    with chatting(reasoning(100_000)) as server, pytest.raises(ModelError, match="turn its reasoning off"):
        load_vlm(server.name).ask(Clip(), "hello", 40)


def test_settings_that_openai_refuses_are_replaced():
    def reply(request):
        if "max_tokens" in request.body:
            said = "Unsupported parameter: 'max_tokens' is not supported with this model."
            return refusal(f"{said} Use 'max_completion_tokens' instead.", "max_tokens", "unsupported_parameter")
        if "temperature" in request.body:
            said = "Unsupported value: 'temperature' does not support 0 with this model."
            return refusal(said, "temperature", "unsupported_value")
        if "logprobs" in request.body:
            return refusal("Unsupported parameter: 'logprobs'", "logprobs", "unsupported_parameter")
        return reasoning(700)(request)

    with chatting(reply) as server:
        model = load_vlm(server.name)
        assert model.agree(Clip(), "Is it?") == 1
        server.requests.clear()
        assert model.ask(Clip(), "hello", 40) == "Yes" and len(server.requests) == 1


@pytest.mark.parametrize(("context", "warnings"), [(4096, 1), (32_768, 0)])
def test_frames_that_ollama_drops_are_noticed(context, warnings, caplog):
    def reply(request):
        usage = {"prompt_tokens": min(20 + 256 * len(request.pictures), context), "completion_tokens": 1}
        return JSONResponse({"choices": [{"index": 0, "message": {"content": "Yes"}}], "usage": usage})

    with chatting(reply) as server:
        model = load_vlm(server.name)
        for _ in range(2):
            model.ask(Clip((np.zeros((8, 8, 3), np.uint8),) * 32), "When?", 40)
    assert caplog.text.count("OLLAMA_CONTEXT_LENGTH") == warnings and len(server.requests) == 4
