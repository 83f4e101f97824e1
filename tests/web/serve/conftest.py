import pytest

import kg
from tests.support import frame
from tests.web.serve.running import MARKUP, serving


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "out"
    kg.build(frame(["Open", MARKUP, "Close"], ["Open", "Close"]), folder, name="<b>orders")
    return folder


@pytest.fixture(scope="package")
def address(folder):
    with serving(folder) as (_, address):
        yield address
