"""Keeps other sites and other machines out."""

import re
import secrets
from pathlib import Path
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whenabouts.core.hosts import is_loopback

MAX_REQUEST_BYTES = 2_000_000
STATIC = Path(__file__).with_name("static")

_COOKIE = "whenabouts_token"
_FOR_THE_LOCKED_PAGE = "/static/style.css", "/static/icon.svg"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        """With no token, only loopback names are answered, which a site that rebinds its own name cannot use."""
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        answer = self._answer(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_with_headers)

    def _answer(self, request: Request) -> Response | None:
        """None lets the request through."""
        headers = request.headers
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._token and not is_loopback(re.sub(r":\d+$", "", host)):
            return _refusal(403, "this server answers only to localhost")
        is_link = request.method == "GET" and request.scope["path"] == "/"
        is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link
        if is_foreign or (origin is not None and origin not in (f"http://{host}", f"https://{host}")):
            return _refusal(403, "other sites may not use this server")
        if self._token and is_link and self._is_token(request.query_params.get("token")):
            return self._remembering_token(request)
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        given = bearer, request.cookies.get(_cookie_name(request))
        if self._token and not any(map(self._is_token, given)) and request.scope["path"] not in _FOR_THE_LOCKED_PAGE:
            if is_link:
                return FileResponse(STATIC / "locked.html", 401, {"Cache-Control": "no-store"})
            return _refusal(401, "open the link that `whenabouts serve` printed, or send its token as a Bearer token")
        if "transfer-encoding" in headers:
            return _refusal(411, "send a Content-Length")
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return _refusal(413, f"a request may have at most {MAX_REQUEST_BYTES:,} bytes")
        return None

    def _is_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").strip().encode(), (self._token or "").encode())

    def _remembering_token(self, request: Request) -> Response:
        """It moves from the address to a cookie, so that a search's link can be passed on without it."""
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        response = RedirectResponse(f"/?{rest}" if rest else "/", 303)
        response.set_cookie(_cookie_name(request), self._token or "", httponly=True, samesite="lax")
        return response


def _cookie_name(request: Request) -> str:
    """A browser keeps one set of cookies for all the ports of a host."""
    port = re.search(r":(\d{1,5})$", request.headers.get("host", ""))
    return f"{_COOKIE}_{port[1]}" if port else _COOKIE


def _refusal(status: int, why: str) -> Response:
    return JSONResponse({"detail": why}, status)
