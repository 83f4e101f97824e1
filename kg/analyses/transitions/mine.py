"""Either process model, in the one vocabulary that the concept rules read."""

from kg.analyses.dependency.mine import FOLLOWS
from kg.analyses.fuzzy.mine import UNAGGREGATED
from kg.analyses.study import Study
from kg.analyses.tables import ActivityCode, Result, Table
from kg.analyses.transitions import TransitionOptions
from kg.rdf.vocabulary import KG

TRANSITIONS = Table(
    "transition", KG.Transition, key={"source": ActivityCode(KG.source), "target": ActivityCode(KG.target)}
)


def mine(study: Study, options: TransitionOptions) -> Result:
    pairs = study[FOLLOWS]
    edges = study[UNAGGREGATED] if options.model == "fuzzy" else pairs.filter(pairs["rule"].is_valid())
    return Result([TRANSITIONS.of(source=edges["source"], target=edges["target"])])
