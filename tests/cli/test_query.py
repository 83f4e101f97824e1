"""`kg query` on a folder, as a user runs it."""

import gzip
import json
import signal
import subprocess
import sys
import time

import psutil
import pytest

from kg.sparql.query import Query
from tests.sparql import claims
from tests.support import run, triples


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return claims.build(tmp_path_factory.mktemp("claims"))


def test_the_list_needs_no_folder_and_names_the_parameters():
    listed = run("query", "--list", check=True).stdout
    names = [line.split()[0] for line in listed.splitlines() if not line.startswith(" ")]
    assert names == [query.name for query in Query.packaged()]
    assert "four-eyes --param first=FIRST --param second=SECOND\n    Breaches" in listed


def test_the_default_is_a_table(small):
    assert run("query", small, "summary").stdout.splitlines() == [
        "events  cases  activities  originators",
        "------  -----  ----------  -----------",
        "    18      5           6            3",
    ]


def test_a_parameter_is_taken_as_typed(small):
    result = run("query", small, "timeline", "--param", f"case={claims.AWKWARD_CASE}", "--format", "json")
    rows = json.loads(result.stdout)["results"]["bindings"]
    assert [row["case"]["value"] for row in rows] == [claims.AWKWARD_CASE] * 2


def test_stdout_is_utf8_whatever_the_locale(small):
    result = run("query", small, "variants", "--format", "csv", env={"PYTHONIOENCODING": "ascii"})
    assert "Open claim → Open claim,1,0.2,60" in result.stdout.splitlines()


def test_the_outputs_extension_chooses_the_format(small, tmp_path):
    run("query", small, "summary", "-o", tmp_path / "summary.csv.gz", check=True)
    assert gzip.decompress((tmp_path / "summary.csv.gz").read_bytes()).endswith(b"\r\n18,5,6,3\r\n")
    run("query", small, "CONSTRUCT WHERE { ?c a kg:Case }", "-o", tmp_path / "cases.rdf", check=True)
    assert len(triples(tmp_path / "cases.rdf")) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["timeline"], "--param case=VALUE"),
        (["timeline", "--param", "1"], "write NAME=VALUE"),
        (["timeline", "--param", "case=1", "--param", "case=2"], "given twice"),
        (["four-eyes", "--param", "first=Archive", "--param", "second=Chek claim"], "mean 'Check claim'?"),
        (["summary", "--timeout", "5"], "are for a URL"),
        (["SELECT (<urn:absent>(1) AS ?x) {}"], "The query failed"),
        (['SELECT ("\\u0001" AS ?x) {}', "--format", "xml"], "XML cannot hold"),
    ],
)
def test_a_mistake_is_a_message_and_leaves_the_output_alone(small, tmp_path, arguments, message):
    (output := tmp_path / "answer.csv").write_text("earlier")
    result = run("query", small, *arguments, "-o", output)
    assert (result.returncode, output.read_text()) == (2, "earlier")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("format", ["table", "json"])
def test_an_endless_answer_streams_until_its_reader_leaves(small, format):
    endless = "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    command = [sys.executable, "-m", "kg", "query", small, endless, "--format", format]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert len(process.stdout.read(1000)) == 1000
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_ctrl_c_ends_a_query_that_gives_no_row(small):
    runaway = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    command = [sys.executable, "-m", "kg", "query", small, runaway, "--format", "csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        while (
            process.poll() is None and psutil.Process(process.pid).cpu_times().user < 3
        ):  # long after starting
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(timeout=30) == -signal.SIGINT
        finally:
            process.kill()
