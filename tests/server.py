"""A scriptable web server on loopback.

    server["/"] = "<h1>Home</h1>"                        # text or bytes: a 200 with an ETag
    server["/gone"] = Reply(status=410)
    server["/echo"] = lambda request: request.headers["user-agent"]
    server["/flaky"] = in_turn(Reply(status=500), "Fine")
    server.redirect("/old", "/new")

A path without a reply is a 404. `server.log` holds every request, in order of arrival.
"""

import hashlib
import socket
import ssl
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HTML = "text/html; charset=utf-8"


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = HTML
    headers: dict = field(default_factory=dict)
    # True: a digest of the body. A string: that ETag, whatever the body. False: none.
    # A request that sends the ETag back gets a 304.
    etag: bool | str = True
    # Sent as Last-Modified. Without an ETag, a request that sends it back gets a 304.
    modified: str | None = None
    chunked: bool = False
    # Misbehaviours.
    cut_at: int | None = None  # close the connection after this many bytes of the body
    drip: float = 0  # seconds between two bytes of the body
    pause: float = 0  # seconds before the headers
    hang: bool = False  # say nothing until the server closes
    raw: bytes | None = None  # send just these bytes, and close the connection


@dataclass
class Request:
    method: str
    path: str  # with the query
    headers: dict  # names in lower case
    body: bytes
    at: float  # time.monotonic() on arrival
    status: int | None = None
    sent: int = 0  # bytes of body in the reply


def in_turn(*replies):
    """Gives each reply once, and then the last one for ever."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def reserve(host="127.0.0.1", port=0):
    """A socket that keeps a port from other tests. It refuses callers, and lets a server listen."""
    holder = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((host, port))
    return holder


class Server:
    """Listens at once, until `close()`. With `tls`, its certificate is a self-signed one."""

    def __init__(self, host="127.0.0.1", port=0, tls=False):
        self.replies = {}
        self.fallback = Reply("<h1>Not found</h1>", status=404)
        self.log = []
        self.closed = threading.Event()
        self._reserved = reserve(host, port)
        self.port = self._reserved.getsockname()[1]
        self._listener = _Listener(self, host, self.port, tls)
        name = f"[{host}]" if ":" in host else host
        self.origin = f"{'https' if tls else 'http'}://{name}:{self.port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.01,), daemon=True).start()

    def __setitem__(self, path, reply):
        self.replies[path] = reply

    def __getitem__(self, path):
        return self.replies[path]

    def __delitem__(self, path):
        del self.replies[path]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()
        self._reserved.close()

    def url(self, path="/"):
        return self.origin + path

    def redirect(self, path, to, status=301):
        self[path] = Reply(status=status, headers={"Location": to})

    def requests(self, path):
        return [request for request in self.log if request.path == path]

    def paths(self):
        """The path of every request so far."""
        return [request.path for request in self.log]

    def close(self):
        """Stops listening. Connections that are still open get no further answer."""
        if not self.closed.is_set():
            self.closed.set()
            self._listener.shutdown()
            self._listener.server_close()

    def reply_to(self, request):
        """A path that was set without a query answers for any query."""
        reply = self.replies.get(request.path)
        if reply is None:
            reply = self.replies.get(request.path.partition("?")[0], self.fallback)
        while callable(reply):
            reply = reply(request)
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Listener(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, site, host, port, tls):
        self.site, self.tls = site, tls
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), _Handler)

    def server_bind(self):
        # The inherited one also looks up the address's name, which can go to a DNS server.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()

    def finish_request(self, connection, address):
        if not self.tls:
            super().finish_request(connection, address)
            return
        with _tls_context().wrap_socket(connection, server_side=True) as secured:
            super().finish_request(secured, address)

    def handle_error(self, connection, address):
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLError):
            super().handle_error(connection, address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        site = self.server.site
        if site.closed.is_set():
            self.close_connection = True
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body, time.monotonic())
        site.log.append(request)
        reply = site.reply_to(request)
        if reply.hang or reply.pause:
            site.closed.wait(None if reply.hang else reply.pause)
        if reply.hang or reply.raw is not None:
            self.wfile.write(reply.raw or b"")
            self.close_connection = True
        else:
            self.send_reply(request, reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_OPTIONS = do_CONNECT = respond

    def send_reply(self, request, reply):
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = _validators(reply, body)
        request.status = 304 if _is_unchanged(request, headers) else reply.status
        bodiless = request.status in (204, 304)
        if reply.type:
            headers["Content-Type"] = reply.type
        if reply.chunked:
            headers["Transfer-Encoding"] = "chunked"
        elif not bodiless:
            headers["Content-Length"] = str(len(body))
        self.send_response(request.status)
        for name, value in (headers | reply.headers).items():
            for line in value if isinstance(value, list) else [value]:
                self.send_header(name, line)
        self.end_headers()
        if request.method != "HEAD" and not bodiless:
            part = body[: reply.cut_at]
            request.sent = len(part)
            self.send_body(reply, part)

    def send_body(self, reply, body):
        step = 1 if reply.drip else 65536
        for at in range(0, len(body), step):
            piece = body[at : at + step]
            self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece) if reply.chunked else piece)
            if reply.drip and self.server.site.closed.wait(reply.drip):
                raise ConnectionAbortedError
        if reply.cut_at is not None:
            self.close_connection = True
        elif reply.chunked:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *args):
        pass


def _validators(reply, body):
    headers = {}
    if reply.status == 200 and reply.etag:
        digest = f'"{hashlib.blake2b(body, digest_size=8).hexdigest()}"'
        headers["ETag"] = digest if reply.etag is True else reply.etag
    if reply.status == 200 and reply.modified:
        headers["Last-Modified"] = reply.modified
    return headers


def _is_unchanged(request, validators):
    if "ETag" in validators and "if-none-match" in request.headers:
        return request.headers["if-none-match"] == validators["ETag"]
    modified = validators.get("Last-Modified")
    return modified is not None and request.headers.get("if-modified-since") == modified


@cache
def certificate():
    """The key and the self-signed certificate of every TLS server, for `localhost`, as PEM."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "localhost")])
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return private, signed.public_bytes(pem)


_tls_lock = threading.Lock()


def _tls_context():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with _tls_lock, tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "server.pem")
        file.write_bytes(b"".join(certificate()))
        context.load_cert_chain(file)
    return context
