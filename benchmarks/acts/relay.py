"""The server that sitewatch checks. It relays a live site's responses, or replays saved ones."""

import gzip
import hashlib
import json
import re
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

_OUTSIDE_LINK = re.compile(r"""\b((?:href|src|action)=["'])(?:https?:)?//(?!127\.0\.0\.1)""")


class Response(NamedTuple):
    status: int
    content_type: str
    location: str
    body: str  # read as Latin-1, which keeps every byte


def fetch(port, path, origin):
    """The response of the server at `port`, which takes itself to be at `origin`."""
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET", path, headers={"Host": origin.removeprefix("http://")})
        answer = connection.getresponse()
        headers = (answer.getheader(name, "") for name in ("Content-Type", "Location"))
        return Response(answer.status, *headers, answer.read().decode("latin-1"))


def on_loopback(text, port):
    """Links to other sites stay links to another host, but one on loopback."""
    return _OUTSIDE_LINK.sub(rf"\1http://localhost:{port}/outside/", text)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, content_type, location, text = self.server.response(self.path)
        text = on_loopback(text, self.server.server_port)
        body, headers = text.encode("latin-1"), {"Content-Type": content_type, "Location": location}
        if status == 200:
            headers["ETag"] = f'"{hashlib.sha1(body).hexdigest()}"'
            if self.headers["If-None-Match"] == headers["ETag"]:
                status, body = 304, b""
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            if value:
                self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


class Relay(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.site, self.responses, self.unrecorded = None, {}, set()

    @contextmanager
    def serving(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        with self:
            try:
                yield self
            finally:
                self.shutdown()

    def response(self, path):
        if path in self.responses:
            return self.responses[path]
        if self.site:
            return self.responses.setdefault(path, self.site.get(path))
        self.unrecorded.add(path)
        return Response(404, "text/plain", "", "Not found")

    def refresh(self, site):
        """Serves the site as it is now. What was asked for before is read again, for `save`."""
        self.site, self.responses = site, {path: site.get(path) for path in self.responses}

    def save(self, file):
        file.parent.mkdir(parents=True, exist_ok=True)
        recording = {"port": self.server_port, "responses": self.responses}
        file.write_bytes(gzip.compress(json.dumps(recording).encode(), 3))

    def load(self, file):
        text = gzip.decompress(file.read_bytes()).decode()
        address = rf"(127\.0\.0\.1(?::|%3A)){json.loads(text)['port']}"
        recording = json.loads(re.sub(address, rf"\g<1>{self.server_port}", text))
        self.responses = {path: Response(*r) for path, r in recording["responses"].items()}
