"""Workers that die, cannot see the files or are interrupted."""

import contextlib
import functools
import gzip
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import dask.config
import psutil
import pytest
from distributed import Client, LocalCluster

from kg.errors import InputError
from kg.execution.dask import tasks
from kg.execution.dask.connect import connect
from kg.execution.options import ExecutionOptions
from tests.execution.running import EXAMPLE, assert_same_graph, build, contents, worker
from tests.log.planted import OPTIONS, everything, found_in, planted_log
from tests.servers import free_ports

QUIET = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}

_patches = contextlib.ExitStack()  # in a worker's process


def patch(target, replacement):
    _patches.enter_context(mock.patch(target, replacement))


def unpatch():
    _patches.close()


@contextlib.contextmanager
def patched(client, target, replacement):
    client.run(patch, target, replacement)
    try:
        yield
    finally:
        client.run(unpatch)


def die_while_writing(path, header, passages):
    path.write_bytes(header + next(passages).text[0].to_pybytes() + b"event:torn a")
    os.kill(os.getpid(), signal.SIGKILL)


def die_after_dealing(events, by, partitions, path, key):
    path.write_bytes(b"a file whose task never reported")
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk(path, header, passages):
    raise OSError(28, "No space left on device")


def write_slowly(number, folder):
    if not number:
        while not (folder / "begun").exists():
            time.sleep(0.01)
        raise InputError("The first task failed.")
    (folder / "begun").touch()
    time.sleep(0.5)
    (folder / "ended").touch()


def hoard(size):
    kept = b"x" * size
    time.sleep(120)
    return len(kept)


@pytest.mark.parametrize(
    ("target", "death"),
    [
        ("kg.execution.dask.shuffle.deal", die_after_dealing),
        ("kg.jobs.writing.Draft.of_turtle", die_while_writing),
    ],
)
def test_killing_one_of_two_workers_in_mid_run_loses_and_repeats_nothing(
    client, example, tmp_path, target, death
):
    with worker(client, tmp_path) as (process, address):
        client.run(patch, target, death, workers=[address])
        build(EXAMPLE, tmp_path / "out", client, partitions=8)
        assert process.wait(60) == -signal.SIGKILL
    assert_same_graph(tmp_path / "out", example)
    assert len(list(tmp_path.glob("out/events/*"))) == 8


def test_a_failure_on_a_worker_leaves_the_earlier_build_whole_and_nothing_else(client, parted, tmp_path):
    before = contents(folder := shutil.copytree(parted, tmp_path / "out"))
    with (
        patched(client, "kg.jobs.writing.Draft.of_turtle", fill_the_disk),
        pytest.raises(OSError, match="No space"),
    ):
        build(EXAMPLE, folder, client, partitions=5)
    assert contents(folder) == before


def test_a_failure_is_reported_only_when_no_task_is_running(tmp_path):
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **QUIET) as local,
        Client(local, set_as_default=False) as client,
    ):
        with (
            pytest.raises(InputError, match="first task"),
            connect(ExecutionOptions(), client, tmp_path) as cluster,
        ):
            list(cluster.map(functools.partial(write_slowly, folder=tmp_path), range(2), "Writing"))
        assert (tmp_path / "ended").exists()


def test_ctrl_c_stops_the_local_workers_and_leaves_the_earlier_build_whole(parted, tmp_path):
    before = contents(folder := shutil.copytree(parted, tmp_path / "out"))
    command = [sys.executable, "-m", "kg", "build", EXAMPLE, "-o", folder, "--workers=2", "--partitions=200"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while process.poll() is None and not any(folder.glob(".staging-*/scratch/part-*.9")):
            time.sleep(0.02)
        family = psutil.Process(process.pid).children(recursive=True)
        listening = [c.laddr.ip for p in [psutil.Process(process.pid), *family] for c in p.net_connections()]
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate()[1].strip() == "Error: interrupted; nothing was changed."
    assert process.returncode == 130
    assert set(listening) == {"127.0.0.1"}
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(family, timeout=5)[1])
    assert contents(folder) == before


@pytest.mark.parametrize("packed", [False, True])
def test_nothing_that_a_killed_build_could_leave_names_anyone(client, tmp_path, monkeypatch, packed):
    """The folder is searched after every task, and has then all that a kill would leave."""
    monkeypatch.setenv("KG_PSEUDONYM_KEY", "a secret")
    log, result = planted_log(tmp_path), tasks.Workers._result
    if packed:
        log.write_bytes(gzip.compress(log.read_bytes()))

    def searching(*arguments):
        outcome = result(*arguments)
        for path in (tmp_path / "out").glob(".staging-*/*/[!.]*"):
            with contextlib.suppress(OSError):  # a folder, or a file that a running task has renamed
                seen[path.name] = path.read_bytes()
        return outcome

    monkeypatch.setattr(tasks.Workers, "_result", searching)
    leaks = []
    for pseudonymize in (True, False):
        seen = {}
        build(log, tmp_path / "out", client, partitions=2, pseudonymize=pseudonymize, **OPTIONS)
        leaks.append(re.findall(rb"(?i)moreau|kessler|dubois|a secret|ARROW1", b"".join(seen.values())))
        if pseudonymize:
            assert found_in(everything(tmp_path / "out")) == []
    assert leaks[0] == [] != leaks[1]


def test_a_worker_that_keeps_running_out_of_memory_is_explained(tmp_path):
    options = ExecutionOptions(workers=1, memory_limit="300MB")
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        pytest.raises(InputError, match=r"kept dying while hoarding.*--memory-limit"),
        connect(options, None, tmp_path) as cluster,
    ):
        list(cluster.map(hoard, [400_000_000], "Hoarding"))


@pytest.mark.parametrize(
    ("hidden", "message"), [("insurance.csv", "cannot read"), ("out", "cannot write to")]
)
def test_a_worker_that_lacks_the_log_or_the_output_folder_is_named(client, tmp_path, hidden, message):
    with (
        patched(client, "os.access", lambda path, mode: hidden not in Path(path).parts),
        pytest.raises(InputError, match=f"A worker on .* {message} .*{hidden}.* the same path"),
    ):
        build(EXAMPLE, tmp_path / "out", client)
    assert not (tmp_path / "out").exists()


def test_a_worker_with_another_version_is_refused(client, tmp_path):
    with patched(client, "kg.__version__", "0.0.1"), pytest.raises(InputError, match=r"has log2kg 0\.0\.1"):
        build(EXAMPLE, tmp_path / "out", client)


def test_a_scheduler_that_does_not_answer_is_named(tmp_path):
    address = f"tcp://127.0.0.1:{free_ports(1)[0]}"
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "200ms"}),
        pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"),
    ):
        build(EXAMPLE, tmp_path / "out", scheduler=address)


def test_a_scheduler_without_workers_says_how_to_start_one(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "PATIENCE", 0)
    with LocalCluster(n_workers=0, **QUIET) as empty, pytest.raises(InputError, match="dask worker tcp://"):
        build(EXAMPLE, tmp_path / "out", scheduler=empty.scheduler_address)


def test_a_scheduler_that_goes_away_in_mid_run_is_reported(tmp_path):
    with LocalCluster(n_workers=1, processes=False, **QUIET) as local:
        options = ExecutionOptions(scheduler=local.scheduler_address)
        with (
            pytest.raises(InputError, match="scheduler was lost"),
            connect(options, None, tmp_path) as cluster,
        ):
            for _ in cluster.map(abs, range(1000), "Counting"):
                local.close()


def test_running_out_of_memory_in_one_process_names_the_workers(monkeypatch, tmp_path):
    monkeypatch.setattr("kg.jobs.build.Study.run", lambda *arguments: bytearray(2**62))
    with pytest.raises(InputError, match=r"ran out of memory.*--workers"):
        build(EXAMPLE, tmp_path / "out")
