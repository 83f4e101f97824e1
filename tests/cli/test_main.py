"""What holds for every command: its output's encoding, and what its exit status means."""

import os
import subprocess
import sys

import pytest

import kg
from kg import cli
from tests.support import run

LOG = "case,activity,resource\n1,受付 → Prüfung,Žofia\n1,Zahlung ✓,Ödön\n2,受付 → Prüfung,Åsa\n"


# Redirected output is cp1252, and a file that is opened without an encoding is ASCII.
NARROW = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def test_redirected_output_is_utf8_whatever_the_code_page(write, tmp_path):
    log, folder = write(LOG), tmp_path / "out"
    shapes = write(
        """@prefix sh: <http://www.w3.org/ns/shacl#> .
        [] sh:targetClass <https://w3id.org/log2kg#Case> ; sh:class <urn:absent> ; sh:message "不適合" .""",
        "shapes.ttl",
    )
    for arguments, status, text in [
        (["build", log, "-o", folder], 0, "受付"),
        (["validate", folder, "--shapes", shapes], 1, "不適合"),
        (["predict", folder, log], 0, "Zahlung ✓"),
        (["export", "--help"], 0, "Protégé"),
        (["query", folder, "four-eyes", "--param", "first=Zahlung", "--param", "second=x"], 2, "Zahlung ✓"),
    ]:
        result = run(*arguments, env=NARROW)
        assert (result.returncode, text in result.stdout + result.stderr) == (status, True), result.stderr


def test_a_file_name_that_is_no_text_is_shown_escaped(table1, tmp_path):
    result = run("export", table1, "-o", tmp_path / "caf\udce9.nt", env={"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, r"caf\udce9.nt" in result.stdout) == (0, True)


@pytest.mark.parametrize("fault", [KeyError("lost"), MemoryError(), BaseException("panic")])
def test_a_crash_is_not_taken_for_a_verdict(monkeypatch, capsys, fault):
    def crash(*_, **__):
        raise fault

    monkeypatch.setattr(kg, "validate", crash)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["kg", "validate", "out"])
    with pytest.raises(SystemExit) as stop:
        cli.main()
    assert (stop.value.code, "Error: " in capsys.readouterr().err) == (70, True)


def test_a_reader_that_has_left_is_not_taken_for_a_verdict():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        result = subprocess.run([sys.executable, "-m", "kg", "--help"], stdout=closed, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (141, b"")
