"""`--select`: the events of RDF in any vocabulary, as a query finds them."""

import dataclasses
import re
from pathlib import Path
from typing import Self

from kg.errors import InputError
from kg.rdf.vocabulary import KG, PREFIXES
from kg.sources.raw import Raw
from kg.sources.rdf.statements import of_answer
from kg.sparql.answer import Answer
from kg.sparql.clauses import Clauses
from kg.sparql.query import Query


@dataclasses.dataclass(frozen=True)
class Selection:
    """The user's SELECT."""

    query: Clauses
    is_of_a_log: bool  # it uses log2kg's vocabulary, so it would match every log alike

    @classmethod
    def of(cls, given: str) -> Self:
        if not re.search(r"(?i)\{|\.(rq|sparql)$", given) and Path(given).is_file():
            query = Clauses(Query.find(Path(given)).text)
        else:
            query = Clauses(Query.find(given).text)
        if query.form != "SELECT":
            raise InputError("--select must be a SELECT that gives ?case ?activity ?timestamp ?originator.")
        is_of_a_log = (query.uses("kg") or KG.iri in query.text) and not query.has("FROM")
        return cls(query.declaring(PREFIXES), is_of_a_log)

    def rows(self, answer: Answer, where: str) -> Raw:
        if not (found := list(answer.rows)):
            raise InputError(
                f"The query of --select finds nothing in {where}. If the events are in a named graph, "
                "name it with FROM or GRAPH."
            )
        whole = Answer(answer.variables, found)
        return of_answer(whole, f"the answer from {where}", is_ordered=self.query.has("ORDER"))
