import contextlib
import os
import signal

import pytest
from hypothesis import settings

import kg
from tests import shop
from tests.public import LOGS, public
from tests.support import DATA, ROOT, run

pytest_plugins = ["tests.remote.fixtures"]

# A run in the background ignores SIGINT, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def box(tmp_path_factory):
    folder = tmp_path_factory.mktemp("box")
    return kg.build(shop.boxes(folder / "log.json"), folder / "out")


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The build folder of the example log. Tests that change it work on a copy."""
    folder = tmp_path_factory.mktemp("example") / "out"
    kg.build(ROOT / "examples" / "insurance.csv", folder)
    return folder


@pytest.fixture(scope="session")
def table1(tmp_path_factory):
    """The build folder of the paper's Table 1, with e = 2."""
    folder = tmp_path_factory.mktemp("table1") / "out"
    kg.build(DATA / "reference" / "table1.csv", folder, popularity=2)
    return folder


@pytest.fixture(scope="session")
def public_build(tmp_path_factory):
    """Builds a public log through the CLI, once for all tests and all their processes."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def build(name):
        if not (folder := base / f"public-{name}").exists():
            draft = tmp_path_factory.mktemp("public") / "out"
            result = run("build", public(f"logs/{name}"), "-o", draft, *LOGS[name]["options"])
            assert result.returncode == 0, result.stderr
            with contextlib.suppress(OSError):  # another process was quicker
                draft.rename(folder)
        return folder

    return build


@pytest.fixture
def write(tmp_path):
    """Write a file, from text or bytes, and return its path."""

    def write(content, name="log.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
