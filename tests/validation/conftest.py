import select
import socket

import pytest


@pytest.fixture
def listener():
    """A local address that nothing may connect to. Whatever does gets no answer, and soon gives up."""
    before = socket.getdefaulttimeout()
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.setdefaulttimeout(2)
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"
        socket.setdefaulttimeout(before)
        assert not select.select([server], [], [], 0)[0], "something connected"
