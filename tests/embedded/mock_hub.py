"""Enough of the Hugging Face Hub to serve one folder, or to fail."""

import json
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event

COMMIT = "c" * 40


class MockHub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.folder = folder
        self.requests = 0
        self.fetched = []
        self.refusals = {}  # from a part of a path to a status and the Hub's error code
        self.breaks = 0  # how many times the weights end halfway
        self.weights_asked, self.weights_flow = Event(), Event()
        self.weights_flow.set()

    def handle_error(self, request, client_address):
        """A client that has stopped hangs up."""


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.respond()

    def do_GET(self):
        hub, body = self.server, self.respond()
        if "/resolve/" in self.path:
            hub.fetched.append(self.path.rpartition("/")[2])
        if self.path.endswith(".safetensors"):
            hub.weights_asked.set()
            hub.weights_flow.wait()
            if hub.breaks:
                hub.breaks -= 1
                body = body[: len(body) // 2]
        self.wfile.write(body)

    def respond(self):
        hub = self.server
        hub.requests += 1
        for part, (status, code) in hub.refusals.items():
            if part in self.path:
                return self.send_headers(status, b"", {"X-Error-Code": code})
        if self.path.startswith("/api/models/"):
            files = [{"rfilename": f.name, "size": f.stat().st_size} for f in hub.folder.iterdir()]
            listing = {"id": "maker/tiny", "sha": COMMIT, "siblings": files}
            return self.send_headers(200, json.dumps(listing).encode(), {})
        file = hub.folder / self.path.rpartition("/")[2]
        if not file.is_file():
            return self.send_headers(404, b"", {"X-Error-Code": "EntryNotFound"})
        body = file.read_bytes()
        headers = {"X-Repo-Commit": COMMIT, "ETag": sha256(body).hexdigest()}
        return self.send_headers(200, body, headers)

    def send_headers(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        return body

    def log_message(self, *_):
        pass
