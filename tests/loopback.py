import io
import tarfile
import threading
import zlib
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from spacy_subword import download


class Server(ThreadingHTTPServer):
    """Serves `files` on loopback. Each request for a path first uses up one of its `faults`."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files, self.redirects, self.faults = {}, {}, defaultdict(list)
        self.requests, self.resumes, self.closing = [], True, threading.Event()
        self.headers, self.checks_version = {}, True


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, wanted = self.server, self.headers["Range"]
        server.requests.append((self.path, wanted))
        fault = server.faults[self.path].pop(0) if server.faults[self.path] else None
        if fault == "stall":
            server.closing.wait()
        elif self.path in server.redirects:
            self.answer(302, {"Location": server.redirects[self.path]})
        elif isinstance(fault, tuple):
            self.answer(*fault)
        elif isinstance(fault, int) or self.path not in server.files:
            self.answer(fault or 404, {})
        else:
            self.send_file(wanted, fault)

    def send_file(self, wanted, fault):
        """A fault is "cut", "short" (a valid part of what was asked), "shifted", or a function to call."""
        server = self.server
        if callable(fault):
            fault()
        whole = server.files[self.path]
        headers = {"ETag": f'"{zlib.crc32(whole)}"'} | server.headers
        same = not server.checks_version or self.headers["If-Range"] == headers["ETag"]
        start = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted and server.resumes and same else 0
        start -= fault == "shifted"
        body = whole[start : start + 1000 if fault == "short" else None]
        if start:
            headers["Content-Range"] = f"bytes {start}-{start + len(body) - 1}/{len(whole)}"
        self.answer(206 if start else 200, headers | {"Content-Length": len(body)})
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        """Keep quiet."""


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(tls=None):
        servers.append(Server(tls))
        threading.Thread(target=servers[-1].serve_forever, args=[0.005], daemon=True).start()
        return servers[-1]

    yield start
    for server in servers:
        server.closing.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(scope="session")
def tar_gz():
    def pack(files):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
            for name, content in files.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                tar.addfile(entry, io.BytesIO(content))
        return archive.getvalue()

    return pack
