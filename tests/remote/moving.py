"""Small builds, and what the tests of exporting, loading and remote queries do with them."""

import hashlib
import json
import shutil

import pyoxigraph as ox

from kg.folder.folder import Folder
from kg.rdf.vocabulary import Home
from kg.remote import load as job
from kg.remote.logs import ask_endpoint
from kg.remote.options import LoadOptions
from kg.sparql.query import Query
from tests.servers import CLIENT
from tests.support import LAYERS

ROW_LIMIT = 150
HOME = Home.of("orders")


def load(folder, url, **options):
    return job.load(Folder.open(folder), url, LoadOptions(**options))


def ask(url, query, name=None, timeout=30):
    return ask_endpoint(url, Query.find(query).bound({}), name=name, timeout=timeout)


def contents(server):
    """The number of triples in each graph, but for Virtuoso's own."""
    rows = server.select("SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g")
    return {
        row["g"]: int(row["n"]) for row in rows if row["g"].startswith(("https://w3id.org/", "urn:test:"))
    }


def empty(server):
    for graph in contents(server):
        CLIENT.delete(server.graph_store, params={"graph": graph}, auth=server.auth).raise_for_status()


def cases(server, name=None):
    return ask(server.query, "summary", name).records()[0]["cases"]


def assert_holds(server, folder):
    """The server has this build of the log of orders, and nothing else."""
    held = contents(server)
    assert held.pop(HOME.graph("description"))
    assert held.keys() == {HOME.graph(layer) for layer in ("events", "model", "ontology")}
    assert sum(held.values()) == len(graph_of(folder))


def graph_of(folder):
    """The build's triples, read plainly."""
    paths = [*(folder / layer for layer in LAYERS), *folder.glob("events/*")]
    return {quad.triple for path in paths for quad in ox.parse(path=path, rename_blank_nodes=True)}


def edited(folder, target, **additions):
    """A copy of a build with Turtle added to some layers."""
    shutil.copytree(folder, target)
    for layer, turtle in additions.items():
        with (target / f"{layer}.ttl").open("a", encoding="utf-8") as file:
            file.write(turtle + "\n")
    return target


def in_parts(folder, target):
    """A copy of a build with its cases and events in several files, as a cluster writes them."""
    shutil.copytree(folder, target)
    lines = (target / "events.ttl").read_bytes().splitlines(keepends=True)
    prefixes = [line for line in lines if line.startswith(b"@prefix")]
    first = next(at for at, line in enumerate(lines) if line.startswith(b"case:"))
    middle = first + 5
    files = {
        "events.ttl": lines[:first],
        "events/0.ttl": prefixes + lines[first : first + 2] + lines[middle:],
        "events/1.ttl": prefixes + lines[first + 2 : middle],
    }
    manifest = json.loads((target / "build.json").read_bytes())
    del manifest["sections"]["events.ttl"]
    (target / "events").mkdir()
    for name, content in files.items():
        (target / name).write_bytes(b"".join(content))
        manifest["files"][name] = hashlib.sha256(b"".join(content)).hexdigest()
    (target / "build.json").write_text(json.dumps(manifest))
    return target
