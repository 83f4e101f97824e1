"""A server on loopback that stands before a real store, to watch its requests and to spoil some."""

import contextlib
import dataclasses
import http.server
import threading

import httpx

from tests.servers import CLIENT

HANG_UP = "hang up"


@dataclasses.dataclass
class Request:
    method: str
    url: httpx.URL  # at the real store
    headers: dict
    body: bytes

    @property
    def graph(self):
        return self.url.params.get("graph", "")

    @property
    def is_upload(self):
        return self.method in ("PUT", "POST") and bool(self.graph)

    @property
    def update(self):
        return httpx.QueryParams(self.body.decode()).get("update", "") if not self.graph else ""

    @property
    def is_write(self):
        return bool(self.graph or self.update)

    def forward(self):
        """The real store's response."""
        headers = {name: self.headers[name] for name in ("accept", "content-type") if name in self.headers}
        return CLIENT.request(self.method, self.url, headers=headers, content=self.body)


@dataclasses.dataclass
class Relay:
    root: str
    requests: list


@contextlib.contextmanager
def relay(server, answer=Request.forward, tls=None):
    """`answer` turns a request into an httpx response or HANG_UP, or into None to let it through.

    It also acts as an HTTP proxy that takes any host for the store. With an SSL context it speaks HTTPS.
    """
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle_request(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            url = httpx.URL(server.query).copy_with(raw_path=httpx.URL(self.path).raw_path)
            requests.append(request := Request(self.command, url, headers, body))
            if (response := answer(request) or request.forward()) == HANG_UP:
                return
            with contextlib.suppress(ConnectionError):  # the client has given up
                self.send_response(response.status_code)
                for name, value in response.headers.items():
                    if name not in ("content-length", "transfer-encoding", "content-encoding"):
                        self.send_header(name, value)
                self.send_header("Content-Length", str(len(response.content)))
                self.end_headers()
                self.wfile.write(response.content)

        do_GET = do_POST = do_PUT = do_DELETE = handle_request  # noqa: N815

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        if tls:
            listening.socket = tls.wrap_socket(listening.socket, server_side=True)
        threading.Thread(target=listening.serve_forever, args=[0.01]).start()
        try:
            yield Relay(f"{'https' if tls else 'http'}://127.0.0.1:{listening.server_port}", requests)
        finally:
            listening.shutdown()
