import pytest

import kg
from tests.serve.running import MARKUP, serving
from tests.support import frame


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served") / "out"
    kg.build(frame(["Open", MARKUP, "Close"], ["Open", "Close"]), folder, name="<b>orders")
    return folder


@pytest.fixture(scope="package")
def address(folder):
    with serving(folder) as (_, address):
        yield address
