"""`kg predict`: the likely next activities of running cases."""

import dataclasses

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
    log = parts.first if parts.first.unit == "case" else Lives(parts).as_cases()
    if not pc.any(pc.is_in(log.activity.names, prediction.activities_of(precedents))).as_py():
        raise InputError(
            "None of these cases' activities is in the build. Name their column with --activity."
        )
    table = prediction.predict(precedents, memberships, log, top=top)
    return answer_of(table.set_column(2, "activity", table["activity"].fill_null(END)))
