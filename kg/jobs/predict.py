"""`kg predict`: the likely next activities of running cases."""

import dataclasses
import functools

import pyarrow as pa
import pyarrow.compute as pc

from kg.analyses.clusters.mine import MEMBERSHIPS
from kg.analyses.prediction import predict as prediction
from kg.analyses.prediction.mine import PRECEDENTS
from kg.errors import InputError
from kg.execution.sites import InProcess
from kg.folder.folder import Folder
from kg.ingest.options import WITHOUT, ReadOptions
from kg.jobs.intake import further_log
from kg.jobs.tables import answer_of
from kg.log.lives import Lives
from kg.sources.registry import Given
from kg.sparql.answer import Answer

END = "(end)"


def predict(folder: Folder, running: Given, options: ReadOptions, *, top: int) -> Answer:
    """case, rank, activity and probability. The activity "(end)" means that the case is over."""
    precedents, memberships = folder.result(PRECEDENTS.name), folder.result(MEMBERSHIPS.name)
    options = dataclasses.replace(options, attributes=(WITHOUT,))  # no prediction rests on them
    parts = further_log(folder, running, options, InProcess(slice=None))
    if not pc.any(pc.is_in(parts.first.activity.names, prediction.activities_of(precedents))).as_py():
        raise InputError(
            "None of these cases' activities is in the build. Name their column with --activity."
        )
    guesses = functools.partial(prediction.predict, precedents, memberships, top=top)
    if parts.first.unit == "case":
        table = guesses(parts.first)
    else:
        lives = Lives(parts)
        tables = {name: guesses(lives.of(name)) for name in lives.mined}
        table = pa.concat_tables(
            own.append_column("type", pa.repeat(name, len(own))) for name, own in tables.items()
        )
    return answer_of(table.set_column(2, "activity", table["activity"].fill_null(END)))
