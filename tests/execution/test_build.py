"""A build on a cluster is the build of one process, in parts."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import kg
from benchmarks.synthetic import insurance_log
from kg.errors import InputError
from tests.execution.running import EXAMPLE, assert_same_graph, build
from tests.support import DATA, frame, run

TABLE_1 = DATA / "reference" / "table1.csv"


def scrambled(seed):
    """Rows in any order, with tied times, lifecycles, and attributes of events and of cases."""
    random = np.random.default_rng(seed)
    log = insurance_log(30, seed=seed).to_pandas()
    return log.assign(
        timestamp=log["timestamp"].dt.floor("h"),
        originator=log["originator"].str[:2],
        lifecycle=random.choice(["start", "complete"], len(log), p=[0.3, 0.7]),
        cost=random.choice(["", "1", "2.5"], len(log), p=[0.5, 0.49, 0.01]),
        region="R" + log["case"].str[-1],
    ).sample(frac=1, random_state=seed)


@settings(max_examples=5, phases=[Phase.generate])
@given(st.integers(0, 2**31), st.integers(1, 12))
def test_any_number_of_partitions_gives_the_graph_of_one_process(client, seed, partitions):
    with tempfile.TemporaryDirectory() as folder:
        scrambled(seed).to_csv(log := Path(folder, "log.csv"), index=False)
        assert_same_graph(
            build(log, Path(folder, "parts"), client, partitions=partitions).path,
            build(log, Path(folder, "whole")).path,
        )


def test_pseudonyms_skipped_rows_and_filters_are_those_of_one_process(client, tmp_path, monkeypatch):
    monkeypatch.setenv("KG_PSEUDONYM_KEY", "a secret that the workers were not started with")
    rows = scrambled(1).assign(approver=lambda log: log["originator"])
    rows.iloc[::40, rows.columns.get_loc("activity")] = ""
    rows.to_csv(log := tmp_path / "log.csv", index=False)
    options = {"pseudonymize": True, "skip_bad_rows": True, "since": "2013-03-01", "where": ["cost=1"]}
    parts = build(log, tmp_path / "parts", client, partitions=5, **options)
    assert_same_graph(parts.path, build(log, tmp_path / "whole", **options).path)
    assert "bad-rows.csv" in parts.manifest.files


def test_a_data_frame_is_handed_to_the_workers(client, tmp_path):
    log = frame("abc", "ac", "abbc", note=pd.Series(list("uvwxyzuvw")))
    assert_same_graph(
        build(log, tmp_path / "parts", client, partitions=3).path, build(log, tmp_path / "whole").path
    )


def test_the_command_starts_local_workers_and_says_nothing_of_them(example, tmp_path):
    result = run("build", EXAMPLE, "-o", tmp_path, "--workers", 2, "--memory-limit", "1GB", "--partitions", 4)
    assert (result.returncode, result.stderr) == (0, "")
    assert_same_graph(tmp_path, example)
    assert sorted(path.name for path in tmp_path.glob("events/*")) == [f"part-0000{n}.ttl" for n in range(4)]
    assert not list(tmp_path.glob(".*"))


def test_a_rebuild_leaves_none_of_the_earlier_parts(client, parted, tmp_path):
    folder = shutil.copytree(parted, tmp_path / "out")
    build(TABLE_1, folder, scheduler=client.scheduler.address)
    assert [path.name for path in folder.glob("events/*")] == ["part-00000.ttl"]
    build(TABLE_1, folder)
    assert not (folder / "events").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "--workers or --scheduler, not both"),
        ({"memory_limit": "2GB"}, "--memory-limit needs --workers"),
        ({"scheduler": "http://127.0.0.1:8787"}, "such as tcp://HOST:8786"),
        ({"partitions": 2}, "--partitions needs --workers"),
        ({"workers": 2, "memory_limit": "plenty"}, "a size such as 2GB"),
        ({"workers": 2, "memory_limit": "2"}, "Raise --memory-limit"),
        ({"workers": 10**6}, "fewer --workers"),
    ],
)
def test_options_that_cannot_work_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        build(TABLE_1, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_without_dask_an_ordinary_build_works_and_workers_say_how_to_install_it(tmp_path):
    program = (
        "import sys; sys.modules.update(dask=None, distributed=None); import kg\n"
        "print(kg.build(sys.argv[1]).conforms)\n"
        "kg.build(sys.argv[1], workers=2)"
    )
    result = subprocess.run([sys.executable, "-c", program, TABLE_1], capture_output=True, text=True)
    assert result.stdout == "True\n"
    assert "pip install 'dask[distributed]'" in result.stderr.splitlines()[-1]


def test_the_api_takes_a_client_and_leaves_it_open(client):
    graph = kg.build(TABLE_1, client=client, partitions=2)
    assert (len(graph.query("timeline", case="1")), client.status) == (8, "running")


@pytest.mark.parametrize("per", [None, "case", "rule"])
def test_rules_are_checked_as_in_one_process(client, example, parted, per):
    on_dask = kg.open(parted).check(EXAMPLE, client=client, partitions=3, per=per)
    assert on_dask.equals(kg.open(example).check(EXAMPLE, per=per))
    assert (parted / "business-rules.ttl").read_bytes() == (example / "business-rules.ttl").read_bytes()
