"""What a column's heading says about whether it holds ids, and of what."""

import dataclasses
import re
from collections.abc import Sequence
from typing import Self

from kg.ingest.roles import without_case_prefix
from kg.sources.raw import plain

_IDS = {"id", "ids", "uuid", "guid", "key", "keys", "identifier", "fk"}
_NUMBERS = {"no", "nos", "nr", "num", "number", "numbers", "nummer", "numero", "ref", "refs", "reference"}
_THINGS = (
    "(order|item|package|parcel|shipment|delivery|invoice|payment|receipt|requisition|offer|quote|contract"
    "|claim|policy|permit|application|ticket|incident|document|container|pallet|vehicle|truck|forklift"
    "|customer|client|patient|supplier|vendor|product|material|sku"
    "|auftrag|aufträge|bestellung(en)?|rechnung(en)?|lieferung(en)?|pakete?|kunden?|lieferant(en)?|produkte?"
    "|artikel|commande|facture|colis|produit|pedido|factura|cliente|producto)"
)
_PEOPLE = (
    "employee|staff|worker|resource|user|agent|operator|clerk|person|people|member|actor|performer|originator"
    "|owner|manager|responsible|assignee|assigned|approver|reviewer|requester|creator|author|supervisor|by"
    "|technician|driver|doctor|nurse|buyer|rep|mitarbeiter|bearbeiter|benutzer"
)
_KINDS = (
    "category|type|kind|class|group|team|role|status|state|stage|phase|step|activity|action|task|level|tag"
    "|label|priority|severity|reason|result|outcome|code|variant|version|channel|method|mode|source|error"
    "|currency|language|country|region|city|zip|postcode|plz|department|section|entity|org|area|center|centre"
    "|parent|previous|next|concept|instance|event|row|index|seq|sequence|sort|position|phone|telephone|mobile|fax|tel|ip|port"
    "|description|comment|note|text|message|title"
)
_MEASURES = (
    "amount|amt|cost|price|fee|total|sum|balance|value|quantity|qty|count|score|rate|weight|size|age|salary"
    "|duration|time|timestamp|ts|at|date|day|week|month|quarter|year|period|shift|slot|window|betrag|preis|menge|datum"
)
_CASES = {"caseconceptname", "caseid", "casekey", "processinstanceid", "processinstance"}
_FILLERS = {"list", "name", "names", "related", "linked", "object", "ocel"}


@dataclasses.dataclass(frozen=True)
class Heading:
    """
    >>> [Heading.of(name).type for name in ("OfferID", "item_ids", "case:Permit id", "deliveries", "orderid")]
    ['Offer', 'Item', 'Permit', 'Delivery', 'Order']
    """

    words: tuple[str, ...]  # those that say of what, with the last in the singular
    says_id: bool
    says_number: bool
    may_count: bool  # it is a bare plural, as "items" is

    @classmethod
    def of(cls, column: str) -> Self:
        if plain(column) in _CASES:
            return cls(("case",), says_id=True, says_number=False, may_count=False)
        text = re.sub(r"(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", without_case_prefix(column))
        text = re.sub(rf"\b{_THINGS}(ids?|no|nr|number|nummer|key)\b", _apart, text.lower())
        words = re.findall(r"[^\W\d_]+", text)
        marks = [] if "of" in words else [*words[:1], *words[-1:]]  # but not the "number of items"
        own = [word for word in words if word not in {*_IDS, *_NUMBERS, *_FILLERS}]
        may_count = own == words and own[-1:] != [*map(_singular, own[-1:])]
        own[-1:] = map(_singular, own[-1:])
        return cls(tuple(own), not _IDS.isdisjoint(marks), not _NUMBERS.isdisjoint(marks), may_count)

    @property
    def type(self) -> str:
        return " ".join(map(str.capitalize, self.words))

    @property
    def names_a_thing(self) -> bool:
        return self._ends_in(_THINGS) and "of" not in self.words

    @property
    def names_any_case(self) -> bool:
        return self._ends_in("case|trace|process|workflow|correlation|record|fall|vorgang|cas|caso|zaak")

    @property
    def names_people(self) -> bool:
        return self._ends_in(_PEOPLE) or self.words[:1] == ("assigned",)

    @property
    def names_a_measure(self) -> bool:
        return self._ends_in(_MEASURES)

    @property
    def names_no_object(self) -> bool:
        """It names a category, an amount, a time or the like, or nothing at all."""
        is_count = "of" in self.words or self.words[:1] in [("n",), ("total",), ("count",)]
        return not self.words or is_count or self._ends_in(f"{_KINDS}|{_MEASURES}")

    def begins_with(self, other: Self) -> bool:
        return bool(other.words) and self.words[: len(other.words)] == other.words

    def _ends_in(self, pattern: str) -> bool:
        return bool(self.words and re.fullmatch(pattern, self.words[-1]))


def _apart(found: re.Match[str]) -> str:
    return f"{found[1]} {found[0].removeprefix(found[1])}"


def _singular(word: str) -> str:
    if re.fullmatch(_THINGS, word):
        return word
    word = re.sub(r"(?<=..)ies$", "y", word)
    return re.sub(r"(?<=ss|ch|sh|.x)es$|(?<=..[^siu])s$|(?<=sku)s$", "", word)


def case_type(columns: Sequence[str]) -> str:
    """What the heading of the case's column calls a case, if it says more than that it is one.

    >>> [case_type([name]) for name in ("incident_id", "Order", "Case ID", "ctx")]
    ['Incident', 'Order', '', '']
    """
    heading = Heading.of(columns[0] if len(columns) == 1 else "")
    is_named = heading.says_id or heading.says_number or heading.names_a_thing
    return heading.type if is_named and not (heading.names_no_object or heading.names_any_case) else ""
