"""Databases, wide tables and `kg inspect`, on synthetic logs: against pandas in the same run where it can.

    python -m benchmarks.legacy [databases] [wide] [inspect]

`databases` starts a PostgreSQL of its own. Each figure is the best of three runs.
"""

import contextlib
import os
import sqlite3
import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import pandas as pd

import kg
from benchmarks.measure import KG, best
from benchmarks.readers import write_xes
from benchmarks.synthetic import insurance_log
from kg.ingest.options import ReadOptions
from kg.ingest.read import read_whole
from tests import servers

CASES = (1_000, 100_000)


def quickest(job: Callable[[], object]) -> float:
    return min(timeit.repeat(job, number=1, repeat=3))


def against(title: str, events: int, own: Callable[[], object], peer: Callable[[], object]) -> None:
    ours, theirs = quickest(own), quickest(peer)
    print(f"| {title} | {events:,} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |", flush=True)


def sorted_log(events: pd.DataFrame) -> pd.DataFrame:
    """What pandas must do as well, to have what reading gives."""
    times = pd.to_datetime(events["timestamp"], format="ISO8601")
    return events.assign(timestamp=times).sort_values(["case", "timestamp"], kind="stable")


def databases(folder: Path, log: pd.DataFrame) -> None:
    options = ReadOptions(sql="log")
    with contextlib.closing(sqlite3.connect(path := folder / "log.db")) as connection:
        log.to_sql("log", connection, index=False)
        against(
            "SQLite, against `read_sql`",
            len(log),
            lambda: read_whole(path, options),
            lambda: sorted_log(pd.read_sql("SELECT * FROM log", connection)),
        )
    with servers.postgres() as server:
        os.environ.update(server.env)
        server.put("log", log[:0])
        with server.engine.begin() as one, one.connection.cursor().copy("COPY log FROM STDIN CSV") as copy:
            copy.write(log.to_csv(index=False, header=False))
        against(
            "PostgreSQL, against `read_sql`",
            len(log),
            lambda: read_whole(server.address, options),
            lambda: sorted_log(pd.read_sql("SELECT * FROM log", server.engine)),
        )
        command("`kg inspect`, PostgreSQL", len(log), "inspect", server.address, "--sql", "log")


def wide(folder: Path, log: pd.DataFrame) -> None:
    log = log.drop_duplicates(["case", "activity"]).rename(columns={"timestamp": "at", "originator": "by"})
    table = log.pivot(index="case", columns="activity", values=["at", "by"])
    table.columns = [f"{step}_{kind}" for kind, step in table.columns]
    table.to_csv(path := folder / "wide.csv")

    def melted() -> pd.DataFrame:
        cases = pd.read_csv(path, index_col="case", engine="pyarrow")
        steps = [name.removesuffix("_at") for name in cases if name.endswith("_at")]
        events = pd.concat(
            pd.DataFrame(
                {"timestamp": cases[f"{step}_at"], "originator": cases[f"{step}_by"], "activity": step}
            ).dropna(subset="timestamp")
            for step in steps
        )
        return sorted_log(events.reset_index())

    against(
        "`--wide`, against `read_csv` and `concat`",
        len(log),
        lambda: read_whole(path, ReadOptions(wide=True)),
        melted,
    )
    command("`kg inspect`, wide CSV", len(log), "inspect", path)


def inspect(folder: Path, log: pd.DataFrame) -> None:
    log.to_csv(folder / "log.csv", index=False)
    log.to_parquet(folder / "log.parquet")
    log.to_json(folder / "log.jsonl", orient="records", lines=True, date_format="iso")
    write_xes(insurance_log(log["case"].nunique()), folder / "log.xes")
    for path in sorted(folder.glob("log.[cpjx]*")):
        command(f"`kg inspect {path.name}`", len(log), "inspect", path)
    path = folder / "log.csv"
    against(
        "`kg.inspect(rows=True)`, against `read_csv`",
        len(log),
        lambda: kg.inspect(path, rows=True),
        lambda: pd.read_csv(path),
    )
    command(
        "`kg inspect log.csv --rows --format csv`", len(log), "inspect", path, "--rows", "--format", "csv"
    )


def command(title: str, events: int, *arguments: object) -> None:
    print(f"| {title} | {events:,} | {best([*KG, *arguments], 3).seconds:.2f} | | |", flush=True)


if __name__ == "__main__":
    print("| Job | Events | log2kg, s | pandas, s | Ratio |\n|---|--:|--:|--:|--:|")
    for job in (databases, wide, inspect):
        for cases in CASES if job.__name__ in (sys.argv[1:] or [job.__name__]) else ():
            with tempfile.TemporaryDirectory() as scratch:
                events = insurance_log(cases).select(["case", "activity", "timestamp", "originator"])
                job(Path(scratch), events.to_pandas())
