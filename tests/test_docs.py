"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kg
from kg.cli import kg as commands
from tests.support import ROOT, require

PAGES = sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
# These need a store, a cluster or the user's own files, or run until they are stopped.
ELSEWHERE = re.compile(r"://|kg serve|logs/|--select")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def runnable(page):
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", " ").splitlines()]
    shell = [["bash", "-c", line] for line in lines if line.startswith("kg ") and not ELSEWHERE.search(line)]
    return shell + [
        [sys.executable, "-c", code] for code in blocks(page, "python") if not ELSEWHERE.search(code)
    ]


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, example, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(example, tmp_path / "out")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command in runnable(page):
        if "--reasoner" in command[-1]:
            require(shutil.which("java"), "Java")
        result = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert result.returncode == 0, f"{command[-1]}\n{result.stderr}"


def test_the_manuals_own_rule_runs(tmp_path):
    (tmp_path / "mine.rq").write_text(*blocks(ROOT / "docs" / "ontology.md", "sparql"))
    graph = kg.build(ROOT / "examples" / "insurance.csv", rules=tmp_path / "mine.rq")
    assert graph.query("ASK { [] skos:notation 'CheckDocuments' ; rdfs:comment 'Often done twice.' }")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_names_only_files_and_flags_that_exist(page):
    text = page.read_text("utf-8")
    links = [link for link in re.findall(r"\]\(([^)#]+)", text) if "://" not in link]
    assert [link for link in links if not (page.parent / link).exists()] == []
    flags = {
        flag for c in commands.commands.values() for p in c.params for flag in (*p.opts, *p.secondary_opts)
    }
    assert set(re.findall(r"`(--[a-z-]+[a-z])[` ]", text)) - flags - {"--help"} == set()


def test_the_manual_names_every_term_that_a_packaged_query_uses():
    def terms(paths):
        return {term for path in paths for term in re.findall(r"kg:\w+", path.read_text("utf-8"))}

    assert terms(ROOT.glob("queries/*.rq")) - terms(PAGES) == set()
