"""`kg build`: the steps from a log to a build folder, joined."""

from pathlib import Path
from typing import TYPE_CHECKING

from kg.errors import InputError
from kg.eventlog.read import Source
from kg.mining.kmeans import KMeans, kmeans
from kg.mining.model import mine
from kg.ontology import rules
from kg.ontology.curation import Curation
from kg.ontology.learn import Learner
from kg.pipeline.events import write_events, write_parts
from kg.pipeline.lift import Lifter
from kg.pipeline.options import BuildOptions
from kg.pipeline.placement import in_process, on_cluster
from kg.pipeline.results import Results
from kg.pipeline.source import home_of
from kg.rdf.parsing import quads
from kg.store.folder import Folder
from kg.store.manifest import ALWAYS_WRITTEN
from kg.store.staging import staging
from kg.validation.columns import tables_of
from kg.validation.findings import Validation
from kg.validation.shapes import Shapes

if TYPE_CHECKING:
    from distributed import Client


def build(
    source: Source,
    output: Path,
    options: BuildOptions,
    *,
    client: "Client | None" = None,
    fit: KMeans = kmeans,
) -> Folder:
    """Write the build folder. If anything fails, whatever was there stays as it was."""
    in_parts = options.wants_cluster(has_client=client is not None)
    home = home_of(source, options)
    learner = Learner(
        options=options,
        paper=options.paper,
        curation=_curation(options.curation),
        own_rules=rules.users(options.rules),
    )
    with staging(output) as stage:
        stage.claim(ALWAYS_WRITTEN)
        placed = (
            on_cluster(source, options, client, stage.scratch) if in_parts else in_process(source, options)
        )
        with placed as (log, account):
            lifter = Lifter.of(log, account, home, options)
            findings = (write_parts if in_parts else write_events)(log, lifter, stage)
            model = mine(log, options, fit=fit)
            results = Results.of(model, log.sample, account, lifter=lifter, learner=learner, options=options)
            manifest = results.write(stage, Validation(findings | results.check()))
        stage.commit(manifest)
    return Folder(output, manifest)


def _curation(path: Path | None) -> Curation:
    if path is None:
        return Curation()
    triples = [quad.triple for quad in quads(path)]
    if not (validation := Validation(Shapes.packaged("curation").check(tables_of(triples)))).conforms:
        raise InputError(f"{path} is not a valid curation file. {validation}")
    return Curation.of(path, triples)
