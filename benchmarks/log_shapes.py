"""Lifting and building synthetic logs of unusual shapes, at two sizes, beside an ordinary log.

    python -m benchmarks.log_shapes [SHAPE ...]

Each runs in a fresh process: the command line for both jobs, and the API for a build.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.measure import KG, measure

SIZES = (120_000, 1_200_000)
SHAPES = {
    "ordinary": {},
    "2,000 activities": {"activities": 2_000},
    "100,000 originators": {"originators": 100_000},
    "30 attributes": {"attributes": 30},
    "one case": {"length": max(SIZES)},
    "cases of two events": {"length": 2},
}


def log(
    events: int, *, activities: int = 24, originators: int = 100, length: int = 12, attributes: int = 0
) -> pa.Table:
    """Each step goes up to four activities onwards; an originator works at a few neighbouring ones."""
    random = np.random.default_rng(0)

    def named(prefix: str, numbers: np.ndarray) -> pa.Array:
        return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")

    activity = np.cumsum(random.integers(1, 5, events)) % activities
    columns = {
        "case": named("order ", np.arange(events) // length),
        "activity": named("Check form ", activity),
        "timestamp": (1_700_000_000 + np.cumsum(random.integers(1, 60, events))).astype("datetime64[s]"),
        "originator": named(
            "user", ((activity + 3 * random.random(events)) * originators // (activities + 3)).astype(int)
        ),
    }
    for number in range(attributes):
        draws = random.integers(0, 10 ** (1 + number % 5), events)
        columns[f"field {number}"] = [pa.array(draws), pa.array(draws / 8), named("kind ", draws)][number % 3]
    return pa.table(columns)


def main() -> None:
    print("| Shape | Events | `kg lift` | `kg build` | `kg.build` |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or SHAPES:
        for events in SIZES:
            with tempfile.TemporaryDirectory() as scratch:
                source, out = Path(scratch, "log.csv"), Path(scratch, "out")
                pa.csv.write_csv(
                    log(events, **SHAPES[name]), source, pa.csv.WriteOptions(quoting_style="none")
                )
                cells = []
                for command in (
                    [*KG, "lift", source, "-o", out / "events.ttl"],
                    [*KG, "build", source, "-o", out],
                    [sys.executable, "-c", "import kg, sys; kg.build(*sys.argv[1:])", source, out],
                ):
                    cells.append(str(measure(command)))
                    shutil.rmtree(out)
            print(f"| {name} | {events:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
