"""`kg load` against a plain PUT of the same triples with curl, and `kg export` against the bare parser.

    python -m benchmarks.load DIR [oxigraph] [virtuoso] [export]

DIR is a build folder. Each load goes to a fresh server.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import cpu_of_children
from kg.folder.folder import Folder
from tests import servers
from tests.support import run

CONVERT = """
import sys, pyoxigraph as ox
with open(sys.argv[1], "wb") as file:
    for path in sys.argv[2:]:
        ox.serialize(ox.parse(path=path), file, ox.RdfFormat.N_TRIPLES)
"""


def timed(job, *arguments) -> tuple[float, float]:
    """The seconds that pass, and the CPU seconds of the processes that end meanwhile."""
    start, before = time.perf_counter(), cpu_of_children()
    job(*arguments)
    return time.perf_counter() - start, cpu_of_children() - before


def curl(folder: Folder, server: servers.Server) -> None:
    login = ["--digest", "--user", f"{server.user}:{server.password}"] if server.user else []
    for number, path in enumerate(folder.graph_files):
        command = ["curl", "--silent", "--show-error", "--fail", *login, "-H", "Content-Type: text/turtle"]
        url = f"{server.graph_store}?graph=urn:graph:{number}"
        subprocess.run([*command, "--upload-file", path, url], check=True, stdout=subprocess.DEVNULL)


def kg(*arguments, env=None) -> None:
    if (result := run(*arguments, env=env)).returncode:
        sys.exit(result.stderr)


def kg_load(folder: Folder, server: servers.Server) -> None:
    kg("load", folder.path, server.graph_store, env=server.env)


def compare_loads(folder: Folder, store: str) -> None:
    def on_a_fresh_server(job) -> tuple[float, float]:
        def session() -> None:
            with getattr(servers, store)() as server:
                seconds.append(timed(job, folder, server)[0])

        seconds = []
        _, cpu = timed(session)
        return seconds[0], cpu

    report(f"load, {store}", on_a_fresh_server(kg_load), "curl", on_a_fresh_server(curl))


def compare_exports(folder: Folder) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        convert = [sys.executable, "-c", CONVERT, Path(scratch, "plain.nt"), *folder.graph_files]
        plain = timed(subprocess.check_call, convert)
        for suffix in (".nt", ".nq", ".ttl", ".trig"):
            ours = timed(kg, "export", folder.path, "-o", Path(scratch, "all" + suffix))
            report(f"export, {suffix}", ours, "pyoxigraph to .nt", plain)


def report(title: str, ours: tuple[float, float], peer: str, theirs: tuple[float, float]) -> None:
    figures = (
        f"{kind} {own:5.1f} s / {other:5.1f} s = {own / other:.2f}"
        for kind, own, other in zip(("wall", "CPU"), ours, theirs, strict=True)
    )
    print(f"{title:16} kg / {peer}:", *figures, sep="   ", flush=True)


if __name__ == "__main__":
    build = Folder.open(Path(sys.argv[1]))
    for part in sys.argv[2:] or ["oxigraph", "virtuoso", "export"]:
        compare_exports(build) if part == "export" else compare_loads(build, part)
