import pytest
from hypothesis import settings

import kg
from tests.support import DATA, ROOT

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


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
