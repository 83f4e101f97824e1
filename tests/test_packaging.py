"""Installed outside the checkout, the command builds a log."""

import shutil
import subprocess
import sys
import venv

import pytest

from tests.support import DATA, ROOT, require


def call(*command, **keywords):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **keywords)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_a_wheel_and_a_git_url_each_give_a_working_command(tmp_path):
    require(shutil.which("git"), "git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    call(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
    venv.create(tmp_path / "env", with_pip=True)
    pip, kg = (tmp_path / "env" / "bin" / name for name in ("pip", "kg"))

    for number, source in enumerate([*tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}"]):
        call(pip, "install", "--no-compile", source)
        folder = tmp_path / f"out{number}"
        assert "conforms" in call(kg, "build", DATA / "reference" / "table1.csv", "-o", folder, cwd=tmp_path)
        assert "ProvisionalContract" in call(kg, "query", folder, "concepts", cwd=tmp_path)
        assert (folder / "report.html").stat().st_size > 10_000
        call(pip, "uninstall", "--yes", "log2kg")
