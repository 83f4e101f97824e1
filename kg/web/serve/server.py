"""The HTTP server, which listens on loopback only."""

import logging
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from kg.errors import InputError
from kg.folder.folder import Folder
from kg.web.serve.app import LARGEST_REQUEST, application
from kg.web.serve.options import ServeOptions

_QUERIES_AT_ONCE = 16  # further requests wait their turn


def serve(folder: Folder, options: ServeOptions, announce: Callable[[str], None]) -> None:
    """Answer until interrupted. `announce` is told the address when the server is ready."""
    try:
        listener = socket.create_server(("127.0.0.1", options.port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {options.port}: {error.strerror}. Pass another --port."
        ) from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits is no fault
    with listener, tempfile.TemporaryDirectory(prefix="log2kg-", ignore_cleanup_errors=True) as spare:
        server = create_server(
            application(folder, options, Path(spare)),
            sockets=[listener],
            threads=_QUERIES_AT_ONCE,
            max_request_body_size=LARGEST_REQUEST,
            ident="log2kg",
        )
        announce(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        server.run()
