import shutil

import pytest

from tests.support import DATA, run


@pytest.mark.parametrize(
    "command",
    [
        "query out clusters --format csv -o out/model.ttl",
        "validate out --report out/ontology.ttl",
        "lift log.csv -o out/events.ttl",
        "predict out log.csv -o log.csv",
    ],
)
def test_no_output_takes_the_place_of_an_input_or_of_a_builds_file(table1, tmp_path, command):
    shutil.copytree(table1, tmp_path / "out")
    shutil.copy(DATA / "reference" / "table1.csv", tmp_path / "log.csv")
    before = (target := tmp_path / command.split()[-1]).read_bytes()
    result = run(*command.split(), cwd=tmp_path)
    assert (result.returncode, "Name another output" in result.stderr, target.read_bytes()) == (
        2,
        True,
        before,
    )
