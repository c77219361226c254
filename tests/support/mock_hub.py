"""A model hub on loopback that has one model, and can break off a download."""

import hashlib
import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

NAME, COMMIT = "maker/tiny", "1" * 40


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.commits, self.main = {COMMIT: {file.name: file.read_bytes() for file in folder.iterdir()}}, COMMIT
        self.bytes_allowed = None  # of weights, before it goes down
        self.sent = 0  # bytes of weights
        self.url = f"http://127.0.0.1:{self.server_port}"

    def settings(self, home):
        return os.environ | {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(home / "hub"),
            "HF_HUB_CACHE": str(home / "hub/hub"),
            "NO_PROXY": "127.0.0.1",
            "WHENABOUTS_CACHE": str(home / "cache"),
            "WHENABOUTS_ENCODER": NAME,
        }


@contextmanager
def serving(folder):
    with Hub(folder) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield hub
        hub.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        commit = next((one for one in hub.commits if one in path), hub.main)
        files = hub.commits[commit]
        if NAME not in path or hub.bytes_allowed == 0:
            return self._send(403, b"")
        if "/tree/" in path:
            return self._send(200, json.dumps([_entry(*one) for one in files.items()]).encode())
        if path.startswith("/api/"):
            return self._send(200, json.dumps({"id": NAME, "sha": commit}).encode())
        name, first = path.rpartition("/")[2], int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        content = files[name]
        headers = {"X-Repo-Commit": commit, "ETag": hashlib.sha256(content).hexdigest()}
        if first:
            headers["Content-Range"] = f"bytes {first}-{len(content) - 1}/{len(content)}"
        most = None
        if name.endswith(".safetensors") and self.command == "GET":
            most, hub.bytes_allowed = hub.bytes_allowed, hub.bytes_allowed and 0
            hub.sent += len(content[first:][:most])
        return self._send(206 if first else 200, content[first:], headers, most)

    do_HEAD = do_GET

    def _send(self, status, content, headers=(), most=None):
        self.send_response(status)
        for header in {"Content-Length": len(content), **dict(headers)}.items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[:most])

    def log_message(self, *arguments):
        pass


def _entry(name, content):
    entry = {"type": "file", "path": name, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
    large = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
    return entry | ({"lfs": large} if name.endswith(".safetensors") else {})
