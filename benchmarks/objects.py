"""Synthetic logs of objects: the speed of lifting beside pm4py's reading, and the memory of a large build.

    python -m benchmarks.objects [--runs N] [GROUP ...]

The groups are lift and memory. The logs are of a shop's orders, items and packages.
"""

import argparse
import contextlib
import dataclasses
import datetime
import itertools
import json
import random
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import KG, best
from benchmarks.peers import OUT, WORK, afresh, peer, row

DAWN = "1970-01-01T00:00:00Z"
Links = list[tuple[str, str]]  # objects and qualifiers


@dataclasses.dataclass(frozen=True)
class Shop:
    """An order makes 11 events and 6 objects. Each event has `links` links, so some name bystanders."""

    orders: int
    links: int

    def objects(self) -> Iterator[tuple[str, str, dict[str, float], Links]]:
        chance = random.Random(1)
        for kind, count in (("customer", 15), ("employee", 18), ("product", 20)):
            yield from ((f"{kind} {n}", kind, {}, []) for n in range(count))
        for n in range(self.orders):
            items = [f"item {n}-{k}" for k in range(4)]
            placed_by = (f"customer {n % 15}", "placed by")
            price = {"price": chance.randrange(100_000) / 100}
            yield f"order {n}", "order", price, [placed_by, *((item, "comprises") for item in items)]
            for item in items:
                own = {"price": chance.randrange(10_000) / 100, "weight": chance.randrange(500) / 100}
                yield item, "item", own, [(f"product {chance.randrange(20)}", "is a")]
            packed_by = (f"employee {chance.randrange(18)}", "packed by")
            weight = {"weight": chance.randrange(2000) / 100}
            yield f"package {n}", "package", weight, [packed_by, *((item, "contains") for item in items)]

    def events(self) -> Iterator[tuple[str, str, str, Links]]:
        chance, ids = random.Random(2), itertools.count()
        for n in range(self.orders):
            order, package = (f"order {n}", "order"), (f"package {n}", "package")
            items = [(f"item {n}-{k}", "item") for k in range(4)]
            steps = [
                ("place order", [order, *items]),
                ("confirm order", [order, *items]),
                *(("pick item", [item]) for item in items),
                ("create package", [package, *items]),
                ("send package", [package, *items]),
                chance.choice([("fail delivery", [package, *items]), ("remind of payment", [order])]),
                ("deliver package", [package, *items]),
            ]
            steps.insert(chance.randrange(2, 11), ("pay order", [order]))
            time = datetime.datetime(2023, 1, 1) + datetime.timedelta(minutes=10 * n)
            for activity, links in steps:
                time += datetime.timedelta(seconds=chance.randrange(60, 86_400))
                others = [(f"employee {chance.randrange(18)}", "clerk")]
                others += [(f"product {k}", "product") for k in chance.sample(range(20), self.links)]
                yield f"e{next(ids)}", activity, f"{time.isoformat()}Z", (links + others)[: self.links]


def as_json(shop: Shop, path: Path) -> None:
    def related(links: Links) -> list[dict[str, str]]:
        return [{"objectId": target, "qualifier": qualifier} for target, qualifier in links]

    def declared(types: dict[str, dict[str, float]]) -> Iterator[object]:
        for name, own in types.items():
            yield {"name": name, "attributes": [{"name": key, "type": "float"} for key in own]}

    sections = {
        "objectTypes": declared({kind: own for _, kind, own, _ in shop.objects()}),
        "eventTypes": declared({activity: {} for _, activity, _, _ in shop.events()}),
        "objects": (
            {"id": key, "type": kind, "relationships": related(links)}
            | {"attributes": [{"name": name, "time": DAWN, "value": value} for name, value in own.items()]}
            for key, kind, own, links in shop.objects()
        ),
        "events": (
            {"id": key, "type": activity, "time": time, "attributes": [], "relationships": related(links)}
            for key, activity, time, links in shop.events()
        ),
    }
    with path.open("w") as file:
        for before, (name, members) in zip("{,,,", sections.items(), strict=True):
            file.write(f'{before}"{name}": [')
            file.writelines("," * bool(at) + json.dumps(member) for at, member in enumerate(members))
            file.write("]")
        file.write("}")


def as_sqlite(shop: Shop, path: Path) -> None:
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        made: set[str] = set()

        def insert(table: str, **own: object) -> None:
            if table not in made:
                made.add(table)
                database.execute(f'CREATE TABLE "{table}" ({", ".join(own)})')
            database.execute(f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(own))})', [*own.values()])

        def member(kind: str, key: str, name: str, **own: object) -> None:
            if f"{kind}_{name}" not in made:
                insert(f"{kind}_map_type", ocel_type=name, ocel_type_map=name)
            insert(kind, ocel_id=key, ocel_type=name)
            insert(f"{kind}_{name}", ocel_id=key, **own)

        for key, kind, own, links in shop.objects():
            member("object", key, kind, ocel_time=DAWN, **own)
            for target, qualifier in links:
                insert("object_object", ocel_source_id=key, ocel_target_id=target, ocel_qualifier=qualifier)
        for key, activity, time, links in shop.events():
            member("event", key, activity, ocel_time=time)
            for target, qualifier in links:
                insert("event_object", ocel_event_id=key, ocel_object_id=target, ocel_qualifier=qualifier)


def saved(shop: Shop, suffix: str) -> Path:
    if not (path := WORK / f"shop-{shop.orders}-{shop.links}.{suffix}").exists():
        (draft := WORK / "draft").unlink(missing_ok=True)
        {"json": as_json, "sqlite": as_sqlite}[suffix](shop, draft)
        draft.rename(path)
    return path


def lift(runs: int) -> None:
    """The public order management log has 21,008 events with seven links each, and 10,840 objects."""
    log = saved(Shop(orders=19_100, links=7), "json")
    ours = best([*KG, "lift", log, "-o", OUT / "events.ttl"], runs, afresh)
    print("| Work | log2kg | Peer | Its time | Ratio | At least | Aim |\n|---|---|---|---|---|---|---|")
    plain = best([*peer("ocel", "pm4py"), log], runs)
    row("`kg lift`, 210,100 events of OCEL JSON to Turtle", ours, "pm4py, reading alone", plain, "2x")
    native = best([*peer("ocel", "pm4py", "r4pm", "polars", "pyarrow"), log], runs)
    row("the same", ours, "pm4py with r4pm, reading alone", native)


def memory(runs: int) -> None:
    print("| Work | log2kg | At most |\n|---|---|---|")
    for suffix, name in (("json", "JSON"), ("sqlite", "SQLite")):
        build = best([*KG, "build", saved(Shop(orders=91_000, links=5), suffix), "-o", OUT], runs, afresh)
        print(
            f"| `kg build`, 1,001,000 events with five links each, {name} | {build} | 2,000 MB |", flush=True
        )


def main() -> None:
    groups = {group.__name__: group for group in (lift, memory)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", default=list(groups))
    parser.add_argument("--runs", type=int, default=2, help="each side's quickest of so many counts")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    for name in arguments.groups:
        groups[name](arguments.runs)
        print()
    shutil.rmtree(OUT, ignore_errors=True)


if __name__ == "__main__":
    main()
