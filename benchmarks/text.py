"""Text logs: how well lines are grouped into templates, and how quickly they are read, beside Drain3.

    python -m benchmarks.text [--lines N] [accuracy] [speed] [scale] [example]

`accuracy` reads loghub's samples from $KG_PUBLIC_DATA/text. The others write the synthetic insurance log as
log4j would. `scale` reads ten times as many lines as `speed`, and `example` writes examples/insurance.log.
"""

import argparse
import gzip
import re
import sys
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

import kg
from benchmarks.measure import KG, best, measure
from benchmarks.peers import HERE, LOGS, OUT, WORK, afresh, peer
from benchmarks.synthetic import insurance_chunks, insurance_log

TEXT = LOGS.with_name("text")
_ROUNDS = 5
_READ = (
    "import sys; from kg.ingest.options import ReadOptions; from kg.ingest.read import read_whole; "
    "read_whole(sys.argv[1], ReadOptions())"
)


def grouping_accuracy(found: Sequence[Hashable], true: Sequence[Hashable]) -> float:
    """The share of lines whose group is exactly the true one."""
    lines = pd.DataFrame({"found": found, "true": true})
    is_pure = lines.groupby("found")["true"].transform("nunique") == 1
    is_whole = lines.groupby("true")["found"].transform("nunique") == 1
    return float((is_pure & is_whole).mean())


def truth(log: Path) -> list[str]:
    return (
        gzip.decompress(log.with_name(log.name.replace(".log", ".templates.txt")).read_bytes())
        .decode()
        .splitlines()
    )


def our_accuracy(log: Path) -> float:
    return grouping_accuracy(kg.inspect(log, rows=True)["activity"].tolist(), truth(log))


def as_log4j(events: pa.Table) -> Iterator[str]:
    """In the order of their times, with a stack trace below every 500th."""
    events = events.sort_by("timestamp")
    times = pc.strftime(events["timestamp"].cast(pa.timestamp("s")), "%F %T").to_pylist()
    for number, (time, event) in enumerate(zip(times, events.to_pylist(), strict=True)):
        step = re.sub("(?<=.)([A-Z])", r" \1", event["activity"]).capitalize()
        fields = "".join(f" {key}={event[key]}" for key in events.column_names[4:] if event[key] is not None)
        yield (
            f"{time},000 INFO  [worker-{number % 8}] com.example.policy.Workflow - {step} for policy "
            f"POL-{event['case']} by {event['originator']} in {number * 7919 % 900} ms{fields}\n"
        )
        if number % 500 == 499:
            yield "java.io.IOException: Broken pipe\n\tat com.example.Mailer.send(Mailer.java:42)\n"


def synthetic(lines: int) -> Path:
    if not (path := WORK / f"insurance-{lines}.log").exists():
        with path.open("w") as file:
            for chunk in insurance_chunks(lines):
                file.writelines(as_log4j(chunk))
    return path


def accuracy(lines: int) -> None:
    if not (logs := sorted(TEXT.glob("*.log.gz"))):
        print(f"Skipped: there are no logs in {TEXT}. Set KG_PUBLIC_DATA.", file=sys.stderr)
        return
    scores = {}
    for log in logs:
        (OUT / "lines").write_bytes(gzip.decompress(log.read_bytes()))
        measure([*peer("drain3", "drain3"), OUT / "lines", OUT / "groups"])
        theirs = grouping_accuracy((OUT / "groups").read_text().split(), truth(log))
        scores[log.name.split(".")[0]] = our_accuracy(log), theirs
    scores["Mean"] = tuple(pd.DataFrame(scores.values()).mean())
    print("| System | log2kg | Drain3 |\n|---|--:|--:|")
    for system, (ours, theirs) in scores.items():
        print(f"| {system} | {ours:.3f} | {theirs:.3f} |")


def speed(lines: int) -> None:
    """The commands take turns, so that a busy spell of the machine slows none of them alone."""
    log = synthetic(lines)
    commands = {
        "Drain3": [*peer("drain3", "drain3"), log],
        "Reading": [sys.executable, "-c", _READ, log],
        "`kg inspect --rows`": [*KG, "inspect", log, "--rows", "-o", OUT / "rows.csv"],
        "`kg lift`": [*KG, "lift", log, "-o", OUT / "events.ttl"],
    }
    rounds = [[best(command, 1, afresh) for command in commands.values()] for _ in range(_ROUNDS)]
    quickest = [min(runs) for runs in zip(*rounds, strict=True)]
    print(f"| {lines:,} lines | Time, memory | Drain3's time / this |\n|---|---|--:|")
    for work, own in zip(commands, quickest, strict=True):
        print(f"| {work} | {own} | {quickest[0].seconds / own.seconds:.1f}x |")


def scale(lines: int) -> None:
    print(f"| | {lines:,} lines | {10 * lines:,} lines |\n|---|---|---|")
    for work, command in {
        "Reading": [sys.executable, "-c", _READ],
        "`kg build --workers 2`": [*KG, "build", "--workers", 2, "-o", OUT / "build"],
    }.items():
        small, large = (best([*command, synthetic(size)], 1, afresh) for size in (lines, 10 * lines))
        print(f"| {work} | {small} | {large} |", flush=True)


def example(lines: int) -> None:
    (HERE.parent / "examples" / "insurance.log").write_text("".join(as_log4j(insurance_log(60))))


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, speed, scale, example)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", default=list(parts)[:3])
    parser.add_argument("--lines", type=int, default=1_000_000)
    arguments = parser.parse_args()
    for name in arguments.parts:
        afresh()
        parts[name](arguments.lines)


if __name__ == "__main__":
    main()
