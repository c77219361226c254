"""A chat server whose replies a test scripts."""

from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

from fastapi import FastAPI, Header
from serving import listening
from starlette.responses import JSONResponse


@dataclass
class Asked:
    body: dict
    key: str

    @property
    def parts(self):
        content = self.body["messages"][0]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def prompt(self):
        return self.parts[-1]["text"]

    @property
    def pictures(self):
        return [part["image_url"]["url"] for part in self.parts if part["type"] == "image_url"]


def completion(text, **more):
    return JSONResponse({"choices": [{"index": 0, "message": {"role": "assistant", "content": text}, **more}]})


@contextmanager
def chatting(reply):
    """`reply` takes an `Asked`, and gives text or a whole response."""
    app, requests = FastAPI(), []
    app.get("/v1/models")(lambda: {"data": [{"id": "mock"}]})

    @app.post("/v1/chat/completions")
    def complete(body: dict, authorization: str = Header("")):
        requests.append(asked := Asked(body, authorization))
        return completion(answer) if isinstance(answer := reply(asked), str) else answer

    with listening(app) as address:
        yield SimpleNamespace(address=f"{address}/v1", name=f"mock@{address}/v1", requests=requests)
