"""`--select`: the events of RDF in any vocabulary, as a query finds them."""

import dataclasses
from pathlib import Path
from typing import Self

from kg.errors import InputError
from kg.rdf.vocabulary import KG, PREFIXES
from kg.sources.raw import Raw
from kg.sources.rdf.statements import of_answer
from kg.sparql.answer import Answer
from kg.sparql.clauses import Clauses
from kg.sparql.query import Query
from kg.sparql.tokens import tokens


class NothingSelectedError(InputError):
    """The query has no answer."""


@dataclasses.dataclass(frozen=True)
class Selection:
    """The user's SELECT."""

    query: Clauses
    is_of_a_log: bool  # it uses log2kg's vocabulary, so it would match every log alike

    @classmethod
    def of(cls, given: str) -> Self:
        is_file = "{" not in given and Path(given).is_file()
        query = Clauses(Query.find(Path(given) if is_file else given).text)
        if query.form != "SELECT":
            raise InputError("--select must be a SELECT that gives ?case ?activity ?timestamp ?originator.")
        iris = (token.text for token in tokens(query.text) if token.kind == "iri")
        is_of_a_log = (query.uses("kg") or any(KG.iri in iri for iri in iris)) and not query.has("FROM")
        return cls(query.declaring(PREFIXES), is_of_a_log)

    def rows(self, answer: Answer, where: str) -> Raw:
        if not (found := list(answer.rows)):
            raise NothingSelectedError(
                f"The query of --select finds nothing in {where}. If the events are in a named graph, "
                "name it with FROM or GRAPH."
            )
        whole = Answer(answer.variables, found)
        return of_answer(whole, f"the answer from {where}", is_ordered=self.query.has("ORDER"))
