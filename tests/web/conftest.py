import shutil

import pandas as pd
import pytest

import kg
from kg.folder.folder import Folder
from tests.support import require
from tests.web.logs import HOSTILE, roles


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    def build(log, **options):
        path = tmp_path_factory.mktemp("report") / "out"
        kg.build(log, path, **options)
        return Folder.open(path)

    return build


@pytest.fixture(scope="session")
def hostile(built):
    """A log in which every activity, originator, column and the name itself tries to be something else."""
    rows = [(f"{case}</script>", label, label) for case in range(3) for label in HOSTILE]
    log = pd.DataFrame(rows, columns=["case", "activity", "<i>who</i>"])
    return built(log, originator="<i>who</i>", name="</title><script>alert(1)</script>")


@pytest.fixture(scope="session")
def office(built):
    return built(roles(), name="office")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = require(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
