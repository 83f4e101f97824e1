"""Two events in a row whose originators differ are a hand-over."""

from kg.analyses.protocol import Method
from kg.analyses.study import Study
from kg.analyses.tables import PersonCode, Result, Table, Value
from kg.analyses.tally import Tally
from kg.log.traces import NONE, Traces
from kg.rdf.vocabulary import KG

HANDOVERS = Table(
    "handover",
    KG.Handover,
    key={"from_originator": PersonCode(KG.fromOriginator), "to_originator": PersonCode(KG.toOriginator)},
    about={"count": Value(KG.handoverCount)},
)


def mine(study: Study, options: Method) -> Result:
    return Result([HANDOVERS.counting(study.gather(_handovers))])


def _handovers(traces: Traces) -> Tally:
    giver, taker = traces.previous(traces.originator), traces.originator
    passes = traces.steps & (giver != taker) & (giver != NONE) & (taker != NONE)
    return Tally.of(giver[passes], taker[passes])
