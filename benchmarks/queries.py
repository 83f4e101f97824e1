"""How long each packaged query takes through `kg query`, and how `kg serve` bears eight clients.

    python -m benchmarks.queries BUILD

BUILD is a build folder; the figures in docs/queries.md are for BPI Challenge 2012. A query with
parameters is timed twice: with the value that has the median number of events, and with the busiest.
"""

import collections
import concurrent.futures
import statistics
import subprocess
import sys
import time
from pathlib import Path

import httpx

from benchmarks.measure import cpu_of_children
from kg.folder.folder import Folder
from kg.sparql.index import Index
from kg.sparql.query import Query

KG = [sys.executable, "-m", "kg"]
CLIENTS, ROUNDS = 8, 5

# For each parameter, the values that it can take and the events that each brings in.
SIZES = {
    "case": "SELECT ?value ?events { ?case kg:caseId ?value ; kg:length ?events }",
    "first": "SELECT ?value ?events { ?activity a kg:Activity ; rdfs:label ?value ; kg:eventCount ?events }",
    "class": """SELECT ?value ?events { ?activity a kg:Activity ; kg:eventCount ?events ;
        kg:eventClass/rdfs:subClassOf* [ kg:rule [] ; rdfs:label ?value ] }""",
    "concept": """SELECT ?value ?events { ?activity kg:eventCount ?events ;
        kg:concept|kg:parentConcept [ skos:notation ?value ; kg:conceptSet ?set ] FILTER(?set != "C0") }""",
}


def timed(command):
    """The best wall and CPU seconds of three runs, or of one that is long, and the lines printed."""
    runs = []
    while len(runs) < 3 and sum(wall for wall, _ in runs) < 3:
        before, start = cpu_of_children(), time.perf_counter()
        output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        runs.append((time.perf_counter() - start, cpu_of_children() - before))
    return *map(min, zip(*runs, strict=True)), output.count(b"\n")


def parameter_values(folder):
    ranked = {}
    for name, text in SIZES.items():
        events = collections.Counter()
        for row in Index(folder).ask(Query(text)).records():
            events[row["value"]] += row["events"]
        ranked[name] = sorted(events, key=lambda value: (-events[value], value))
    ranked["second"] = ranked["first"][1:]
    return {
        "median": {name: values[len(values) // 2] for name, values in ranked.items()},
        "busiest": {name: values[0] for name, values in ranked.items()},
    }


def time_queries(folder, choices):
    print(f"{'query':40}{'wall s':>8}{'CPU s':>8}{'rows':>9}")
    wall, cpu, _ = timed([sys.executable, "-c", "import pandas"])
    print(f"{'(python -c import pandas)':40}{wall:8.2f}{cpu:8.2f}")
    for query in Query.packaged():
        for kind, values in choices.items() if query.parameters else [("", {})]:
            flags = [f"--param={name}={values[name]}" for name in query.parameters]
            wall, cpu, lines = timed([*KG, "query", folder.path, query.name, "--format=csv", *flags])
            print(f"{f'{query.name} {kind}':40}{wall:8.2f}{cpu:8.2f}{lines - 1:9,}", flush=True)


def load_endpoint(folder, values):
    names = ["summary", "concepts", "directly-follows", "handovers", "timeline", "variants"]
    queries = [Query.find(name) for name in names]
    texts = [query.bound({name: values[name] for name in query.parameters}).text for query in queries]
    with subprocess.Popen(
        [*KG, "serve", folder.path, "--port=0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1] + "sparql"
            with httpx.Client(timeout=120) as http, concurrent.futures.ThreadPoolExecutor(CLIENTS) as clients:
                alone = [http.post(url, data={"query": text}).raise_for_status().content for text in texts]
                start = time.perf_counter()
                responses = list(
                    clients.map(lambda t: http.post(url, data={"query": t}), texts * CLIENTS * ROUNDS)
                )
                wall = time.perf_counter() - start
        finally:
            server.terminate()
    errors = sum(response.content != alone[place % len(texts)] for place, response in enumerate(responses))
    median = statistics.median(response.elapsed.total_seconds() for response in responses)
    print(
        f"\n{CLIENTS} clients: {len(responses)} requests, {wall:.1f} s, median {median:.2f} s, {errors} wrong"
    )


if __name__ == "__main__":
    build = Folder.open(Path(sys.argv[1]))
    chosen = parameter_values(build)  # which also builds the index
    time_queries(build, chosen)
    load_endpoint(build, chosen["median"])
