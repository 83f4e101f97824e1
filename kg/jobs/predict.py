"""`kg predict`: the likely next activities of running cases."""

import dataclasses

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pyoxigraph as ox

from kg.analyses.prediction import predict as prediction
from kg.analyses.tables import codes
from kg.errors import InputError
from kg.folder.folder import Folder
from kg.folder.manifest import PREDICTOR
from kg.ingest.cases import mined
from kg.ingest.options import ReadOptions
from kg.ingest.read import Source, read
from kg.log.pseudonyms import KEY_VARIABLE, key_from_environment, pseudonyms_of
from kg.rdf.terms import literals
from kg.sparql.answer import Answer
from kg.sparql.index import Index
from kg.sparql.query import Query

END = "(end)"

_ACTIVITIES = "SELECT ?name WHERE { ?activity a kg:Activity ; rdfs:label ?name }"
_ORIGINATORS = """SELECT ?name ?cluster
    WHERE { ?who a kg:Originator ; rdfs:label ?name OPTIONAL { ?who kg:cluster/kg:number ?cluster } }"""
_NOTHING_LEFT_OUT = "ASK { ?run a kg:Run ; kg:eventCount ?events ; kg:minedEventCount ?events }"
_PSEUDONYMIZED = 'ASK { ?setting a kg:Setting ; kg:name "pseudonymize" ; kg:value "true" }'


def predict(folder: Folder, running: Source, options: ReadOptions, *, top: int) -> Answer:
    """case, rank, activity and probability. The activity "(end)" means that the case is over."""

    def named(query: str) -> list[dict[str, object]]:
        """In code-point order, which is that of the predictor's codes."""
        return sorted(Index(folder).ask(Query(query)).records(), key=lambda row: row["name"])

    log, _ = read(running, options)
    activities = pa.array([row["name"] for row in named(_ACTIVITIES)], pa.string())
    people = pa.Table.from_pylist(
        named(_ORIGINATORS), pa.schema({"name": pa.string(), "cluster": pa.int32()})
    )
    originators = people["name"].combine_chunks()
    if not pc.any(pc.is_in(log.activity.names, activities)).as_py():
        raise InputError(
            "None of these cases' activities is in the build. Name their column with --activity."
        )
    if len(log.originator.names) and Index(folder).ask(Query(_PSEUDONYMIZED)).truth():
        if (key := key_from_environment()) is None:
            raise InputError(
                f"The build has pseudonyms. Set {KEY_VARIABLE} to its key, or pass --originator none."
            )
        hashed = dataclasses.replace(log.originator, names=pseudonyms_of(log.originator.names, key))
        log = dataclasses.replace(log, originator=hashed)

    if not Index(folder).ask(Query(_NOTHING_LEFT_OUT)).truth():
        # Running cases may all have only begun, and their start events must not count for that reason.
        lifecycle = pa.DictionaryArray.from_arrays(codes(log.lifecycle.codes), log.lifecycle.names)
        log = dataclasses.replace(log, mined=mined(lifecycle))

    predictor = pq.ParquetFile(folder.path / PREDICTOR).read()
    table = prediction.predict(
        predictor, activities, originators, people["cluster"].combine_chunks(), log, top=top
    )
    columns = (table["case"], table["rank"], table["activity"].fill_null(END), table["probability"])
    return Answer(table.column_names, list(zip(*map(_terms, columns), strict=True)))


def _terms(column: pa.ChunkedArray) -> list[ox.Literal]:
    terms = literals(column)
    return [ox.Literal(text, datatype=ox.NamedNode(str(terms.kind))) for text in terms.spread().to_pylist()]
