"""The Python interface. Each function imports what it needs, so that opening a build is quick."""

import contextlib
import os
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.folder.folder import LAYERS, Folder
from kg.folder.options import ExportOptions
from kg.remote.options import TIMEOUT, LoadOptions
from kg.sparql.index import Index
from kg.sparql.query import Query

if TYPE_CHECKING:
    import rdflib
    from distributed import Client

    from kg.folder.export import Exported
    from kg.ingest.account import Account
    from kg.jobs.curate import Curated
    from kg.remote.load import Loaded
    from kg.sources.registry import Given
    from kg.validation.findings import Validation
    from kg.web.figure import Figure

PathLike = str | os.PathLike[str]


class Graph:
    """The knowledge graph of one log: its events, its mined model and its learned ontology."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._index = Index(folder)

    def __repr__(self) -> str:
        return f"<kg.Graph {self.name!r}>"

    def _repr_html_(self) -> str:
        from kg.web.page import overview_html

        return overview_html(self._folder)

    @property
    def name(self) -> str:
        return self._folder.manifest.home.name

    @property
    def conforms(self) -> bool:
        """Whether the graph conformed to the shapes when it was built."""
        return self._folder.manifest.conforms

    def summary(self) -> str:
        """What the build found, which columns it used and what it left out."""
        from kg.jobs import summary

        return summary.of_build(self._folder)

    def query(self, query: PathLike, /, **parameters: object) -> Any:
        """Run a packaged query by name, a .rq file or SPARQL text.

        SELECT gives a DataFrame, ASK a bool, and CONSTRUCT an rdflib Graph.
        """
        return self._index.ask(Query.find(query).bound(parameters)).to_python()

    def predict(self, running: "Given", *, top: int = 3, **options: Any) -> Any:
        """The likely next activities of the cases in another log, which is read with these options."""
        from kg.ingest.options import ReadOptions
        from kg.jobs.predict import predict

        return predict(self._folder, running, ReadOptions.from_keywords(options), top=top).to_python()

    def check(self, log: "Given", *, client: "Client | None" = None, **options: Any) -> Any:
        """Which cases of another log break which business rules. The options are those of `kg check`."""
        from kg.jobs.check import check
        from kg.jobs.options import CheckOptions

        return check(self._folder, log, CheckOptions.from_keywords(options), client=client).answer.to_python()

    def validate(self, *, shapes: PathLike | Iterable[PathLike] = (), reasoner: bool = False) -> "Validation":
        """Validate the graph as it is now, with your own shapes too, and with HermiT if asked."""
        return validate(self._folder.path, shapes=shapes, reasoner=reasoner)

    def save(self, folder: PathLike) -> None:
        """Write the build folder. As in `kg build`, no file that a user made or edited is overwritten."""
        from kg.folder.staging import copy

        copy(self._folder, Path(folder))

    def export(self, file: PathLike, **options: Any) -> "Exported":
        """Write the graph as one RDF file, or its log as OCEL. The options are those of `kg export`."""
        from kg.folder.export import export, format_of

        path, settings = Path(file), ExportOptions.from_keywords(options)
        if format_of(path, settings) != "ocel":
            return export(self._folder, path, settings)
        from kg.jobs import ocel

        return ocel.export(self._folder, path)

    def load(self, url: str, **options: Any) -> "Loaded":
        """Upload the graph to a Graph Store Protocol address. The options are those of `kg load`."""
        from kg.remote.load import load

        return load(self._folder, url, LoadOptions.from_keywords(options))

    def curate(self, output: PathLike, edited: PathLike | None = None) -> "Curated":
        """Add the edits that were made to `ontology.owl`, or to a copy of it, to a curation file."""
        from kg.jobs.curate import curate

        return curate(self._folder, Path(edited) if edited else None, Path(output))

    def figure(self, name: str) -> "Figure":
        """A figure of the report. It shows itself in a notebook, and has a `save` method."""
        from kg.web.page import figure

        return figure(self._folder, name)

    def to_rdflib(self, *, events: bool = True) -> "rdflib.Graph":
        """The whole graph. rdflib needs about 1 kB per triple, so leave the events of a large log out."""
        import rdflib

        graph = rdflib.Graph()
        for layer in LAYERS[0 if events else 1 :]:
            for path in self._folder.layer(layer):
                graph.parse(data=path.read_bytes(), format="turtle")
        return graph

    def to_owlready(self, *, cases: int = 0) -> Any:
        """The ontology, as owlready2 objects; if cases are asked for, with those and the model."""
        from kg.folder.bundle import bundle

        files = self._folder.graph_files if cases else self._folder.layer("ontology")
        return bundle(files, cases=cases).to_owlready()


def build(
    log: "Given", output: PathLike | None = None, *, client: "Client | None" = None, **options: Any
) -> Graph:
    """Build the graph of a log: a path, a glob, several of those, a pandas DataFrame or an Arrow table.

    The options are those of `kg build`, with underscores. Without `output`, the build is kept in
    a temporary folder for as long as the graph is in use. With a Dask `client`, it runs on that cluster.
    """
    from kg.jobs import build as job
    from kg.jobs.options import BuildOptions

    settings = BuildOptions.from_keywords(options)
    if output is not None:
        return Graph(job.build(log, Path(output).absolute(), settings, client=client))
    with contextlib.ExitStack() as cleanup:
        temporary = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="log2kg-"))
        folder = job.build(log, Path(temporary), settings, client=client)
        weakref.finalize(folder, cleanup.pop_all().close)
    return Graph(folder)


def open(folder: PathLike) -> Graph:
    """The graph in a build folder."""
    return Graph(Folder.open(Path(folder).absolute()))


def query(
    url: str, query: PathLike, /, *, name: str | None = None, timeout: float = TIMEOUT, **parameters: object
) -> Any:
    """Like `Graph.query`, for a log in a store. `name` chooses the log if the store holds several."""
    from kg.remote.logs import ask_endpoint

    return ask_endpoint(url, Query.find(query).bound(parameters), name=name, timeout=timeout).to_python()


def inspect(log: "Given", **options: Any) -> Any:
    """A DataFrame that says how a log would be read, or with `rows=True` has its events as they are read."""
    from kg.jobs import inspect as job
    from kg.jobs.options import InspectOptions

    return job.inspect(log, InspectOptions.from_keywords(options)).to_pandas()


def lift(log: "Given", output: PathLike, **options: Any) -> "Account":
    """Write a log's events as RDF, with no mining, and return what became of its rows."""
    from kg.jobs import lift as job
    from kg.jobs.options import LiftOptions

    return job.lift(log, Path(output), LiftOptions.from_keywords(options))


def validate(
    *data: PathLike, shapes: PathLike | Iterable[PathLike] = (), reasoner: bool = False
) -> "Validation":
    """Validate build folders and RDF files, as one graph."""
    from kg.jobs import validate as job

    own = [shapes] if isinstance(shapes, str | os.PathLike) else shapes
    return job.validate([*map(Path, data)], shapes=[*map(Path, own)], reasoner=reasoner)
