"""`kg predict`: the likely next activities of running cases."""

import dataclasses

import pyarrow as pa
import pyarrow.compute as pc
import pyoxigraph as ox

from kg import arrays
from kg.analyses.clusters.mine import MEMBERSHIPS
from kg.analyses.prediction import predict as prediction
from kg.analyses.prediction.mine import PRECEDENTS
from kg.errors import InputError
from kg.folder.folder import Folder
from kg.ingest.options import WITHOUT, ReadOptions
from kg.jobs.intake import further_log
from kg.rdf.terms import literals
from kg.sources.registry import Given
from kg.sparql.answer import Answer

END = "(end)"


def predict(folder: Folder, running: Given, options: ReadOptions, *, top: int) -> Answer:
    """case, rank, activity and probability. The activity "(end)" means that the case is over."""
    precedents, memberships = folder.result(PRECEDENTS.name), folder.result(MEMBERSHIPS.name)
    options = dataclasses.replace(options, attributes=(WITHOUT,))  # no prediction rests on them
    log = further_log(folder, running, options, people=arrays.whole(memberships["originator"]))
    if not pc.any(pc.is_in(log.activity.names, prediction.activities_of(precedents))).as_py():
        raise InputError(
            "None of these cases' activities is in the build. Name their column with --activity."
        )
    table = prediction.predict(precedents, memberships, log, top=top)
    columns = (table["case"], table["rank"], table["activity"].fill_null(END), table["probability"])
    return Answer(table.column_names, list(zip(*map(_terms, columns), strict=True)))


def _terms(column: pa.ChunkedArray) -> list[ox.Literal]:
    terms = literals(column)
    return [ox.Literal(text, datatype=ox.NamedNode(str(terms.kind))) for text in terms.spread().to_pylist()]
