"""`kg build`: the steps from a log to a build folder, joined."""

from pathlib import Path
from typing import TYPE_CHECKING

from kg.analyses.clusters.kmeans import KMeans, kmeans
from kg.analyses.study import mine
from kg.errors import InputError
from kg.folder.folder import Folder
from kg.folder.manifest import ALWAYS_WRITTEN
from kg.folder.staging import staging
from kg.ingest.read import Source
from kg.jobs.lift import Lifter
from kg.jobs.options import BuildOptions
from kg.jobs.placement import in_process, on_cluster
from kg.jobs.reading import home_of
from kg.jobs.results import Results
from kg.jobs.writing import write_events, write_parts
from kg.ontology import rules
from kg.ontology.curation import Curation
from kg.ontology.learn import Learner
from kg.rdf.parsing import quads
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
