"""Calls an OpenAI-compatible server, and no other address."""

import logging
import math
import os
import re
import threading
from typing import Any
from urllib.parse import urlsplit

import openai

from whenabouts.core.errors import ModelError
from whenabouts.core.hosts import is_loopback
from whenabouts.core.jpeg import as_data_url
from whenabouts.core.types import Clip
from whenabouts.research.models.vlm import TEMPERATURE, YES_OR_NO, time_label

log = logging.getLogger(__name__)

KEY_VARIABLES = ("WHENABOUTS_API_KEY", "OPENAI_API_KEY")
TIMEOUT_VARIABLE = "WHENABOUTS_SERVER_TIMEOUT"

_TIMEOUT_SECONDS = 300.0
_RETRIES = 4  # after a 429, a 5xx, a time-out or a lost connection; the client waits longer each time
_EMPTY_RETRIES = 2
_REASONING_TOKENS = 4096  # added to the limit, once a model has used it up before its answer
_REPLACEMENTS = {"max_tokens": "max_completion_tokens", "temperature": None, "seed": None}  # if a server refuses one
_REASONING = re.compile(r"\A\s*<think>.*?(</think>|\Z)", re.DOTALL)  # some servers leave it in the answer
_SMALLEST_CUT_PROMPT = 1000  # tokens


class ServedModel:
    def __init__(self, url: str, model: str | None, concurrency: int) -> None:
        """With no `model`, the server must list exactly one."""
        self._url, self.concurrency = _checked(url), concurrency
        self._key = next(filter(None, (os.environ.get(name, "").strip() for name in KEY_VARIABLES)), "")
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"the key in {' or '.join(KEY_VARIABLES)} has characters that no key has")
        # A proxy from the environment would carry a local server's frames off the machine.
        is_local = is_loopback(urlsplit(self._url).hostname or "")
        self._client = openai.OpenAI(
            base_url=self._url,
            api_key=self._key or "none",
            timeout=_timeout(),
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )
        self._turns = threading.BoundedSemaphore(concurrency)
        self._gives_odds = True
        self._refused: set[str] = set()
        self._spare_tokens = 0
        self._frame_tokens: dict[tuple[int, ...], int] = {}  # by the frame's shape
        self._was_cut = False
        self._model = model or self._only_model()
        self.name = self._model

    def ask(self, clip: Clip, prompt: str, max_tokens: int, opening: str = "", seed: int | None = None) -> str:
        sampling = {"temperature": 0} if seed is None else {"temperature": TEMPERATURE, "seed": seed}
        return _text(self._complete(clip, prompt, max_tokens=max_tokens, **sampling))

    def agree(self, clip: Clip, question: str) -> float | None:
        odds = {"logprobs": True, "top_logprobs": 10} if self._gives_odds else {}
        try:
            choice = self._complete(clip, YES_OR_NO.format(question=question), max_tokens=4, temperature=0, **odds)
        except ModelError as error:
            if not odds or getattr(error.__cause__, "status_code", None) not in (400, 422):
                raise
            self._gives_odds = False
            return self.agree(clip, question)
        probabilities = {"yes": 0.0, "no": 0.0}
        for first in (getattr(getattr(choice, "logprobs", None), "content", None) or [])[:1]:
            for option in first.top_logprobs or []:
                if (word := option.token.strip().lower()) in probabilities:
                    probabilities[word] += math.exp(option.logprob)
        if (total := sum(probabilities.values())) > 0.5:
            return probabilities["yes"] / total
        said = re.match(r"\W*(yes|no)\b", _text(choice), re.IGNORECASE)
        return float(said[1].lower() == "yes") if said else None

    def _complete(self, clip: Clip, prompt: str, max_tokens: int, **settings: Any) -> Any:
        for _ in range(1 + _EMPTY_RETRIES):
            spare = self._spare_tokens
            reply = self._send(clip, prompt, max_tokens=max_tokens + spare, **settings)
            if _text(choice := next(iter(getattr(reply, "choices", None) or []), None)):
                break
            if getattr(choice, "finish_reason", None) == "length":
                if spare:
                    raise ModelError(
                        f"{self._model} reasoned for {spare:,} tokens and gave no answer; turn its reasoning off"
                        " on the server, or name a model that does not reason"
                    )
                self._spare_tokens = _REASONING_TOKENS
        self._warn_if_cut(clip, _prompt_tokens(reply))
        return choice

    def _send(self, clip: Clip, prompt: str, **settings: Any) -> Any:
        names = {name: _REPLACEMENTS[name] if name in self._refused else name for name in settings}
        sent = {new: settings[name] for name, new in names.items() if new}
        try:
            create = self._client.chat.completions.create
            return self._call(create, model=self._model, messages=_messages(clip, prompt), **sent)
        except ModelError as error:
            refused = {name for name in _REPLACEMENTS.keys() & sent if _is_unsupported(name, error.__cause__)}
            if not refused:
                raise
            self._refused |= refused
        return self._send(clip, prompt, **settings)

    def _warn_if_cut(self, clip: Clip, read: int) -> None:
        """Ollama drops the start of a long prompt. That shows only in the count of tokens that it has read."""
        if len(clip.frames) <= 2 or read < _SMALLEST_CUT_PROMPT or self._was_cut:
            return
        if (shape := clip.frames[0].shape) not in self._frame_tokens:
            one, two = (self._send(Clip(clip.frames[:count]), "Say yes.", max_tokens=16) for count in (1, 2))
            self._frame_tokens[shape] = _prompt_tokens(two) - _prompt_tokens(one)
        if read < (needed := len(clip.frames) * self._frame_tokens[shape]):
            self._was_cut = True
            log.warning(
                "the server at %s read only %d tokens of a prompt whose frames take %d, so it missed some frames."
                " Give the model a longer context; for Ollama, set OLLAMA_CONTEXT_LENGTH",
                *(self._url, read, needed),
            )

    def _only_model(self) -> str:
        names = [str(one.id) for one in self._call(self._client.models.list).data or []]
        if len(names) != 1:
            raise ModelError(f"name the model as MODEL@{self._url}; the server has {', '.join(names[:10]) or 'none'}")
        return names[0]

    def _call(self, send: Any, **request: Any) -> Any:
        try:
            with self._turns:
                reply = send(**request)
            if isinstance(reply, str):
                raise ValueError
            return reply
        except (openai.APIError, ValueError, AttributeError) as error:
            raise ModelError(f"the server at {self._url} {self._explain(error)}") from error

    def _explain(self, error: Exception) -> str:
        if isinstance(error, openai.APITimeoutError):
            return f"gave no reply in time, {1 + _RETRIES} times; raise {TIMEOUT_VARIABLE}, in seconds"
        if isinstance(error, openai.APIConnectionError):
            return "cannot be reached; is it running?"
        if not isinstance(error, openai.APIStatusError):
            return "does not speak OpenAI's protocol; such an address usually ends in /v1"
        if error.status_code in (401, 403):
            return f"refused the key, or needs one; set {KEY_VARIABLES[0]}"
        said = error.message.replace(self._key, "[key]") if self._key else error.message  # some repeat it
        return f"answered {error.status_code}: {' '.join(said.split())[:300]}"


def _messages(clip: Clip, prompt: str) -> list[dict[str, Any]]:
    parts: list[dict[str, Any]] = []
    for at, frame in enumerate(clip.frames):
        parts += [{"type": "text", "text": time_label(time)} for time in clip.times[at : at + 1]]
        parts.append({"type": "image_url", "image_url": {"url": as_data_url(frame, quality=90)}})
    return [{"role": "user", "content": [*parts, {"type": "text", "text": prompt}] if parts else prompt}]


def _text(choice: Any) -> str:
    return _REASONING.sub("", str(getattr(getattr(choice, "message", None), "content", None) or "")).strip()


def _prompt_tokens(reply: Any) -> int:
    count = getattr(getattr(reply, "usage", None), "prompt_tokens", None)
    return count if isinstance(count, int) else 0


def _is_unsupported(name: str, error: BaseException | None) -> bool:
    return isinstance(error, openai.BadRequestError) and bool(
        re.search(rf"Unsupported \w+: \\?'{name}\b", error.message)
    )


def _checked(url: str) -> str:
    try:
        parts = urlsplit(url)
        if not parts.hostname or parts.port == 0:
            raise ValueError
    except ValueError as error:
        raise ModelError("the server's address is not valid; write one such as http://localhost:8000/v1") from error
    if "@" in parts.netloc or parts.query:  # names are shown and stored
        raise ModelError(f"leave passwords and keys out of the server's address; set {KEY_VARIABLES[0]} instead")
    return url.rstrip("/") if parts.path.strip("/") else url.rstrip("/") + "/v1"


def _timeout() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE) or str(_TIMEOUT_SECONDS)
    if not re.fullmatch(r"\d{1,6}(\.\d*)?", text) or not float(text):
        raise ModelError(f"{TIMEOUT_VARIABLE} must be a number of seconds, not {text!r}")
    return float(text)
