"""The triples that stand before a log's objects and events."""

from kg.jobs.intake import Intake
from kg.rdf.nodes import Nodes
from kg.rdf.terms import iris, lexical
from kg.rdf.vocabulary import KG
from kg.sources.lifted import NAMED_ROLES


def preamble(intake: Intake) -> list[Nodes]:
    """What events refer to, and in a log without cases which attributes became its originator and the like.

    The provenance has the same triples. With them here, the events alone are enough to write the OCEL again.
    """
    lifting, columns = intake.lifting, intake.account.columns
    if "case" in columns or not (roles := [role for role in NAMED_ROLES if role in columns]):
        return lifting.head
    about = {KG.name: lexical(roles), KG.value: lexical([columns[role] for role in roles])}
    return [*lifting.head, Nodes(iris(lifting.home.namespace("column"), roles), KG.ColumnChoice, about)]
