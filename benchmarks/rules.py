"""Business rules: how well they tell allowed cases from others, and how quickly, beside the peers.

    python -m benchmarks.rules [contest] [speed]

The logs are read from $KG_PUBLIC_DATA: the Process Discovery Contests in contest/, and BPI 2012 in logs/.
"""

import argparse
import json
import subprocess
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyshacl

import kg
from benchmarks.measure import KG, best
from benchmarks.peers import LOGS, OUT, WORK, afresh, peer, synthetic
from kg.analyses.business_rules.book import Book
from kg.analyses.registry import ANALYSES
from kg.analyses.study import Study
from kg.execution.sites import SLICE, InMemory
from kg.folder.folder import Folder
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from kg.jobs.auditor import Auditor
from kg.jobs.options import BuildOptions, VerdictOptions

CONTEST = LOGS.parent / "contest"
FOR_PYSHACL = 10  # cases, which take it a minute


def answers(test: Path) -> pd.Series:
    log, _ = read_whole(test, ReadOptions())
    [verdicts] = (attribute.values for attribute in log.case_attributes if attribute.name == "pdc:isPos")
    return pd.Series(verdicts.to_pylist(), log.case_ids.to_pylist()) == "true"


def contest() -> None:
    def checked(graph: kg.Graph, log: Path) -> pd.DataFrame:
        return graph.check(log, per="case").set_index("case")

    def of_2019(test: Path) -> pd.Series:
        graph = kg.build(test.with_name(test.name.replace("test", "training")), tolerance=0)
        return (checked(graph, test)["violations"] == 0) == answers(test)

    def of_2025(test: Path) -> pd.Series:
        graph = kg.build(test.with_name(test.name.replace("test", "noisy")))
        base = checked(graph, test.with_name(test.name.replace("test", "base")))
        return (checked(graph, test)["score"] < base["score"]) == answers(test)

    print("| Contest | Right | In each log | At least | Aim |\n|---|---|---|---|---|")
    for year, judge, targets in ((2019, of_2019, "96% | 98%"), (2025, of_2025, "92% | 97%")):
        right = [judge(test) for test in sorted((CONTEST / str(year)).glob("*-test.xes.gz"))]
        each = ", ".join(f"{100 * own.mean():.1f}" for own in right)
        print(f"| {year} | {pd.concat(right).mean():.1%} | {each} | {targets} |", flush=True)


def quickest(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))


def learning(path: Path) -> float:
    log, _ = read_whole(path, ReadOptions())
    study = Study(InMemory(log.split(SLICE))).run(ANALYSES[:1], BuildOptions())
    return quickest(lambda: Book.of(study, BuildOptions()))


def speed() -> None:
    def row(work: str, ours: float, name: str, theirs: float, least: str = "") -> None:
        print(
            f"| {work} | {ours:.3g} s | {name} | {theirs:.3g} s | {theirs / ours:,.1f}x | {least} |",
            flush=True,
        )

    print("| Work | log2kg | Beside | Its time | Ratio | At least |\n|---|---|---|---|---|---|")
    log = LOGS / "bpic2012.xes.gz"
    printed = subprocess.run([*peer("declare", "pm4py"), log], check=True, capture_output=True).stdout
    read, discovered, checked = json.loads(printed.splitlines()[-1])
    afresh()
    graph, (whole, _) = kg.build(log, OUT), read_whole(log, ReadOptions())
    cases = len(whole.case_ids)
    row("Learning on BPI 2012, once read", learning(log), "pm4py's Declare", discovered, "10x")
    auditor = Auditor.of(Folder.open(OUT), VerdictOptions())
    row(
        "Checking it, once read",
        quickest(lambda: auditor.audit(whole)),
        "pm4py's Declare",
        checked,
        "10x",
    )
    row("`graph.check`, reading the stored log", quickest(lambda: graph.check(OUT)), "the same", checked)
    began = time.perf_counter()
    subprocess.run([*KG, "check", OUT, log], capture_output=True)
    command = time.perf_counter() - began
    row("`kg check`, from XES", command, "pm4py's read and check", read + checked)

    graph.export(some := WORK / "some-cases.owl", cases=FOR_PYSHACL)
    began = time.perf_counter()
    pyshacl.validate(str(some), shacl_graph=str(OUT / "business-rules.ttl"), data_graph_format="xml")
    row(
        "the same, for each case",
        command / cases,
        "pySHACL",
        (time.perf_counter() - began) / FOR_PYSHACL,
        "100x",
    )

    for title, big in (
        ("", synthetic(1_200_000)),
        (" and three attributes", synthetic(1_200_000, rules=True)),
    ):
        build, own = best([*KG, "build", big, "-o", OUT], 2, afresh).seconds, learning(big)
        row(f"Learning on 1.2 M events{title}", own, "the rest of the build", build - own, "4x")


def main() -> None:
    groups = {group.__name__: group for group in (contest, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", default=list(groups))
    WORK.mkdir(exist_ok=True)
    for name in parser.parse_args().groups:
        groups[name]()


if __name__ == "__main__":
    main()
