"""log2kg beside its peers: whole processes, in one run, as ratios.

    python -m benchmarks.peers [--runs N] [GROUP ...]

The groups are convert, xes, validate and start. Each peer is installed in an environment of its own,
under benchmarks/.work. The XES logs are read from $KG_PUBLIC_DATA/logs.
"""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from benchmarks.measure import KG, Measured, best

HERE = Path(__file__).parent
WORK = HERE / ".work"
OUT = WORK / "out"
LOGS = Path(os.environ.get("KG_PUBLIC_DATA", HERE.parents[1] / "shared")) / "logs"


def peer(job: str, *packages: str) -> list[Path]:
    """The command that runs a job in an environment with just these packages."""
    home = WORK / "-".join(packages)
    if not (home / "ready").exists():
        venv.create(home, clear=True, with_pip=True)
        subprocess.run([home / "bin" / "pip", "install", "--quiet", *packages], check=True)
        (home / "ready").touch()
    return [home / "bin" / "python", HERE / "peer_jobs" / f"with_{job}.py"]


def synthetic(events: int, *, rules: bool = False) -> Path:
    if not (path := WORK / f"insurance-{events}{'-rules' * rules}.csv").exists():
        flags = ["--events", str(events), *["--rules"] * rules]
        subprocess.run([sys.executable, "-m", "benchmarks.synthetic", *flags, path], check=True)
    return path


def afresh() -> None:
    """No output, and so no index, of an earlier run may count."""
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir(parents=True)


def row(work: str, ours: Measured, name: str, theirs: Measured, least: str = "", aim: str = "") -> None:
    print(
        f"| {work} | {ours} | {name} | {theirs} | {theirs.seconds / ours.seconds:.1f}x | {least} | {aim} |",
        flush=True,
    )


def convert(runs: int) -> None:
    log, triples = synthetic(1_200_000), OUT / "events.nt"
    peers = {
        "Morph-KGC": best([*peer("morph_kgc", "morph-kgc"), log, triples], runs, afresh),
        "maplib": best([*peer("maplib", "maplib"), log, triples], runs, afresh),
    }
    lift = best([*KG, "lift", log, "-o", triples], runs, afresh)
    write = (
        "import sys; f = open(sys.argv[1], 'wb'); b = bytes(1 << 20); "
        "[f.write(b) for _ in range(int(sys.argv[2]))]"
    )
    floor = best([sys.executable, "-c", write, triples, triples.stat().st_size >> 20], runs, afresh)
    build = best([*KG, "build", log, "-o", OUT], runs, afresh)
    faster, slower = sorted(peers, key=lambda name: peers[name].seconds)
    row("`kg lift`, 1.2 M CSV events to N-Triples", lift, faster, peers[faster], "6x", "10x")
    row("the same", lift, slower, peers[slower])
    row("the same", lift, "writing as many bytes", floor)
    row("`kg build` of that log", build, f"{faster}, conversion alone", peers[faster], "3x", "5x")


def xes(runs: int) -> None:
    if not (log := LOGS / "bpic2012.xes.gz").exists():
        print(f"Skipped: there is no {log}. Set KG_PUBLIC_DATA.", file=sys.stderr)
        return
    hospital = best([*KG, "build", LOGS / "bpic2011_hospital.xes.gz", "-o", OUT], runs, afresh)
    build = best([*KG, "build", log, "-o", OUT], runs, afresh)
    draw = "import kg, sys; from kg.web.page import report_html; report_html(kg.open(sys.argv[1])._folder)"
    report = best([sys.executable, "-c", draw, OUT], runs)
    row("`kg build` of BPI 2012", build, "pm4py", best([*peer("pm4py", "pm4py"), log], runs), "2x", "4x")
    row(
        "the same",
        build,
        "pm4py with r4pm",
        best([*peer("pm4py", "pm4py", "r4pm", "polars", "pyarrow"), log], runs),
        "",
        "1x",
    )
    row("`kg build` of BPI 2011 (624 activities)", hospital, "our build of BPI 2012", build, "0.5x")
    row("BPI 2012's report alone (at most 1 s)", report, "our build of BPI 2012", build)


def validate(runs: int) -> None:
    shapes, data = WORK / "shapes.ttl", WORK / "data.ttl"
    of_a_build = sorted(path for path in (HERE.parent / "shapes").glob("*.ttl") if path.stem != "curation")
    shapes.write_bytes(b"".join(path.read_bytes() for path in of_a_build))
    for events, package, module, *targets in (
        (24_000, "pyshacl", "pyshacl", "10x", "30x"),
        (120_000, "pyshifty", "shifty", "2x", "4x"),
    ):
        best([*KG, "build", synthetic(events), "-o", OUT], 1, afresh)
        data.write_bytes(b"".join((OUT / f"{n}.ttl").read_bytes() for n in ("events", "model", "ontology")))
        theirs = best([*peer("shacl", package, "rdflib"), module, shapes, data], runs)
        row(
            f"`kg validate`, {events:,} events", best([*KG, "validate", OUT], runs), package, theirs, *targets
        )


def start(runs: int) -> None:
    best([*KG, "build", synthetic(1_200_000), "-o", OUT], 1, afresh)
    pandas = best([sys.executable, "-c", "import pandas"], 5 * runs)
    row("`kg --help`", best([*KG, "--help"], 5 * runs), "`import pandas`", pandas, "1x", "2x")
    query = best([*KG, "query", OUT, "concepts"], 5 * runs)
    row("`kg query concepts`, 1.2 M events", query, "`import pandas`", pandas, "1x", "2x")


def main() -> None:
    groups = {group.__name__: group for group in (convert, xes, validate, start)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", default=list(groups))
    parser.add_argument("--runs", type=int, default=2, help="each side's quickest of so many counts")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    print("| Work | log2kg | Peer | Its time | Ratio | At least | Aim |\n|---|---|---|---|---|---|---|")
    for name in arguments.groups:
        groups[name](arguments.runs)
    shutil.rmtree(OUT, ignore_errors=True)


if __name__ == "__main__":
    main()
