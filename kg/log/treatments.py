"""What becomes of each column under pseudonyms, judged by its heading and by its values in the whole log."""

import collections
import dataclasses
import math
import re
from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kg import arrays
from kg.arrays import Ints, Mask
from kg.execution.totals import total
from kg.log.eventlog import Attribute, EventLog
from kg.log.mentions import IMPERSONAL, UNITS, words_of

Treatment = Literal[
    "people",  # each value gets the pseudonym that it would have as an originator
    "opaque",  # each value gets a hash, which tells nothing about any originator's pseudonym
    "plain",  # quantities, times and codes stay, and other values get such a hash
    "asked",  # the user wants it, so only originators' full names go
    "case",  # the ids of cases, as the objects of one type may have: each becomes what the case's id does
]

CASE_IDS = ""  # stands for the case ids among the names of columns
IP_ADDRESS = r"/?\d{1,3}(\.\d{1,3}){3}(:\d+)?"  # 192.168.100.200 looks like a quantity

_UNIT = rf"\s?(\p{{Sc}}|{UNITS})\s?"
_GROUPED = r"[1-9]\d?\d?(([.,']\d\d\d)+|([ \x{a0}\x{202f}]\d\d\d){1,2})"
_DIGITS = rf"(0|[1-9]\d*|{_GROUPED})(\.\d+|,\d{{1,4}})?|\.\d+"  # 560870,990001 is a list
_DURATION = rf"(\d+{_UNIT},? ?)*(\d+{_UNIT}|\d+(:[0-5]\d){{1,2}}(\.\d+)?)|P(T?[\d.]+[YMWDHS])+"
_QUANTITY = rf"\s*[-(]?({_UNIT})?-?({_DIGITS}|{_DURATION})([eE][+-]\d+)?({_UNIT})?[-)]?\s*"
_CODE = r"(?i)\s*([[:graph:]]|yes|no|true|false|ok|nil|null|none|nan|n/?a)\s*"
_WHOLE = r"\d{1,18}"

# Headings, as their words with spaces between them.
_SERIAL = r" ?(id|ids|key|no|nr|num|number|nummer|code|name)"
_OF_PEOPLE = re.compile(
    r"(approver|assignee|reviewer|checker|verifier|validator|authori[sz]er|signer|signatory|requeste?[eo]r"
    r"|submitter|reporter|creator|editor|author|owner|responsible|manager|supervisor|boss|delegate|deputy"
    r"|originator|resource|performer|user|login|employee|worker|staff|person|personnel|clerk|officer"
    r"|operator|handler|technician|driver|doctor|physician|nurse|buyer|colleague|initials|assigned ?to"
    r"|^initial|\bagent|\bactor|\bby|\bwho|\bemp|\bpernr|\b(er|us|ae|u)nam|arbeiter(in)?|benutzer|genehmiger|freigeber|prufer"
    r"|utilisateur|approbateur|valideur|responsable|usuario|aprobador|empleado|gebruiker|medewerker"
    rf"|goedkeurder|^(full|display) ?name)({_SERIAL})?( \d+)?$"
)
_PER_PERSON = re.compile(r"\b(per|of|by) ")
_OF_BIRTH = re.compile(r"\b(dob|born|birth ?(date|day|year)|of birth|geburtsdatum)\b")
_CLIENT = "customer|client|patient|member"
_OF_IDS = re.compile(
    r"^id |\b(id|ssn|iban|badge|passport|phone|telephone|tel|mobile|fax)\b(?! \D)"
    rf"|\b({_CLIENT}|account|card|phone|mobile|badge|passport){_SERIAL}$"
)
_OF_QUANTITIES = re.compile(
    r"\b(amount|amt|costs?|price|fee|expenses?|salary|wage|pay|payment|paid|total|sum|balance|budget|value"
    r"|revenue|income|limit|eur|usd|cents|quantity|qty|count|points|score|rate|weight|size|length|distance"
    r"|mileage|volume|bytes|age|year|days|hours|minutes|seconds|ms|duration|time|timestamp|date"
    r"|(number|no) of|per|(in|de)creased|reduced|delayed|late|exceeded|loan|credit|debit|tax|net|gross"
    r"|charge|premium|stock|units|km|odometer|montant|prix|quantite|importe|precio|cantidad)\b"
    r"|(betrag|preis|menge|anzahl|kosten|summe|wert|gehalt|bedrag|prijs|aantal)\b|(?<!ed) by$"
)
_OF_DATES = re.compile(r"\b(date|year)\b")

_MOST_NUMBERS = 10_000  # of a column's distinct ones, the smallest so many are weighed
_UNLIKELY = 0.001


def are_plain(values: pa.Array) -> Mask:
    """Which texts can name nobody.

    >>> are_plain(pa.array(["1.312,50", "€ 12", "45,50-", "NIL", "#", "Li", "030 1234"])).tolist()
    [True, True, True, True, True, False, False]
    """
    return arrays.matches(values, f"{_QUANTITY}|{_CODE}") & ~arrays.matches(values, IP_ADDRESS)


def as_ids(values: pa.Array) -> pa.Array:
    """Without outer spaces, or the ".0" that pandas gives a column of ids once it has a gap."""
    return pc.replace_substring_regex(pc.utf8_trim_whitespace(values), r"^(\d+)\.0+$", r"\1")


def may_be_people(of_type: str) -> bool:
    """
    >>> [may_be_people(name) for name in ("Employees", "patient_id", "people", "CustomerOrder")]
    [True, True, True, False]
    """
    heading = " ".join(words_of(of_type)).removesuffix("s")
    return _is_of_people(heading) or bool(re.search(rf"\b({_CLIENT}|people)({_SERIAL})?$", heading))


@dataclasses.dataclass(frozen=True)
class Signs:
    """What some rows show of a column. Signs add up, and stay small however long the log is."""

    rows: collections.Counter[str]  # how many values are of each kind
    numbers: Ints  # distinct and whole, in order
    pairs: pa.Array  # distinct, each an originator's code, a space and a value
    room: int  # for pairs: a column that fills it does not go with the originator

    @classmethod
    def of_log(cls, log: EventLog, people: pa.Array) -> dict[str, Self]:
        """What a case has goes with its first event."""
        firsts = log.offsets[:-1]
        columns: list[tuple[Attribute, Ints]] = [(Attribute(CASE_IDS, "string", log.case_ids), firsts[:0])]
        columns += [(one, arrays.owners(one.values)) for one in log.event_attributes]
        columns += [(one, firsts[arrays.owners(one.values)]) for one in log.case_attributes]
        return total({one.name: cls._of(one, events, log, people)} for one, events in columns)

    @classmethod
    def of_values(cls, column: Attribute, log: EventLog, people: pa.Array) -> Self:
        """Of values that go with no event, as those of objects do."""
        return cls._of(column, log.offsets[:0], log, people)

    @classmethod
    def _of(cls, column: Attribute, events: Ints, log: EventLog, people: pa.Array) -> Self:
        encoded, datatype = arrays.compacted(arrays.encoded(arrays.leaves(column.values))), column.datatype
        values, places = as_ids(encoded.dictionary), arrays.numpy(encoded.indices, -1)
        is_whole, is_quantity = arrays.matches(values, _WHOLE), arrays.matches(values, _QUANTITY)
        is_originator = arrays.numpy(pc.is_in(values, people))
        is_long = arrays.numpy(pc.binary_length(values)) > 2
        is_impersonal = arrays.numpy(pc.is_in(pc.utf8_lower(values), arrays.strings(IMPERSONAL)))
        is_list = _are_lists(values, people)
        kinds = {
            "all": np.ones(len(values), np.bool_),
            "originator": is_originator,
            "name": is_originator & is_long & ~is_whole & ~is_impersonal,
            "letter": is_originator & ~is_long & arrays.matches(values, r"\pL+"),
            "fraction": is_quantity & ~is_whole & ~arrays.matches(values, r"-1(\.0+)?"),  # -1 is nobody
            "list": is_list,
            "long list": is_list & arrays.matches(values, r"\d{3}(\D\d{3})+"),
            "typed": arrays.matches(values, "(?i)true|false|yes|no") | (datatype == "dateTime"),
            "text": ~are_plain(values) & (datatype == "string"),
        }
        uses = np.bincount(places + 1, minlength=len(values) + 1)[1:]
        rows = collections.Counter({kind: int(uses[which].sum()) for kind, which in kinds.items()})
        names, doers = log.originator.names, log.originator.codes[events].astype(np.int64)
        both = np.flatnonzero((doers >= 0) & (places[: len(events)] >= 0))
        doers, places, room = doers[both], places[both], 2 * len(names)
        codes = arrays.numpy(pc.index_in(arrays.only(values, ~is_impersonal), names), -1)
        rows["own"] = int((codes[places] == doers).sum())
        # What recurs within one case may be the case's own, so an originator has one turn in each.
        rows["turns"] = len(pc.unique(doers * len(log.case_ids) + log.case[events[both]]))
        who, what = np.divmod(arrays.numpy(pc.unique(doers * len(values) + places)), len(values))
        pairs = pc.binary_join_element_wise(pa.array(who).cast(pa.string()), values.take(what), " ")
        return cls(+rows, numbers_among(values), pairs.unique()[:room], room)

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        numbers = np.unique(np.concatenate([part.numbers for part in parts]))
        pairs, room = total(part.pairs for part in parts), parts[0].room
        return cls(total(part.rows for part in parts), numbers[:_MOST_NUMBERS], pairs[:room], room)

    @property
    def is_personal(self) -> bool:
        """Whether it goes one to one with the originator, or nearly, in more cases than chance explains."""
        halves = pc.split_pattern(self.pairs, " ", max_splits=1)
        doers, values = (len(pc.list_element(halves, half).unique()) for half in (0, 1))
        repeats = self.rows["turns"] - len(self.pairs)
        is_one_to_one = len(self.pairs) <= 1.1 * doers and values > 0.7 * doers
        return is_one_to_one and repeats * math.log(values) > -math.log(_UNLIKELY)

    def treatment(
        self, name: str, people: pa.Array, *, is_asked: bool, hashed: Sequence[Ints] = ()
    ) -> Treatment:
        """`hashed` has the numbers among the ids of each type whose ids are hashed."""
        rows, ids, heading = self.rows, numbers_among(people, None), " ".join(words_of(name))
        share = collections.Counter({kind: count / rows["all"] for kind, count in rows.items()})
        is_copy = share["own"] >= 0.9 and len(self.numbers) != 1
        are_theirs = is_copy or self._meets(ids)
        if name == CASE_IDS:
            are_people = share["name"] >= 0.5 or (are_theirs and share["originator"] >= 0.5)
            return "asked" if is_asked else "people" if are_people else "plain"

        is_of_people = _is_of_people(heading)
        # A "cost centre manager" is someone, and so is "sent by", if the values bear that out.
        are_doers = share["originator"] >= (0.9 if heading.endswith(" by") else 0.5)
        is_borne_out = is_of_people and (
            are_theirs or are_doers or share["text"] > 0.5 or self._looks_issued(ids)
        )
        is_amount = bool(_OF_QUANTITIES.search(heading)) and not is_borne_out
        are_lists = not is_amount and (
            share["long list"] > share["fraction"] / 2 > 0.05
            or (share["list"] > 0.1 and _is_of_people(heading.removesuffix("s")))
        )
        is_fraction = share["fraction"] > 0.1 and not are_lists
        is_quantity = is_amount or is_fraction or share["typed"] > 0.5
        are_people = (is_of_people or are_theirs) and not is_quantity
        if share["name"] >= 0.2 or (are_people and share["originator"] >= 0.2):
            return "people"
        if is_asked:
            return "people" if are_people and is_of_people and rows["originator"] else "asked"
        if are_people:
            return "people"
        if _OF_BIRTH.search(heading) or (_OF_IDS.search(heading) and share["typed"] <= 0.5):
            return "opaque"
        if not is_quantity and any(map(self._meets, hashed)):
            return "opaque"
        if self.is_personal and not is_fraction and (not is_amount or _OF_DATES.search(heading)):
            return "opaque"
        return (
            "opaque" if (rows["letter"] or share["text"] > 0.5 or are_lists) and not is_quantity else "plain"
        )

    def has_names(self, name: str, people: pa.Array) -> bool:
        """Whether its texts stand for people, and so are to be looked for in other text."""
        return (name != CASE_IDS and self.rows["text"] > 0) and (
            self.is_personal
            or _is_of_people(" ".join(words_of(name)).removesuffix("s"))
            or self.treatment(name, people, is_asked=False) == "people"
        )

    def _meets(self, ids: Ints) -> bool:
        """Whether more of its numbers are originators' ids than chance explains.

        Where the ids are 1 to 20, any small number is one. That 560870 is one of three ids is no accident.
        """
        from scipy.special import pdtrc

        numbers = self.numbers[self.numbers % 100 != 0]  # amounts and ids are both often round
        if not (met := np.isin(numbers, ids).sum()):
            return False
        least, most, expected = numbers[0], max(numbers[-1], 2 * numbers[0]), 0.0
        for step in (1, 2, 5, 10):  # each is weighed among numbers that are as round
            own, alike = numbers[np.gcd(numbers, 10) == step], ids[ids % step == 0]
            below = np.searchsorted(alike, own, "right") / own
            around = ((alike >= least) & (alike <= most)).sum() / (most - least + step)
            expected += step * np.maximum(below, around).sum()
        return bool(pdtrc(met - 1, expected) < _UNLIKELY)

    def _looks_issued(self, ids: Ints) -> bool:
        """Long, of one length and seldom round. As amounts can be too, this only backs a heading."""
        if not len(self.numbers) or (self.numbers % 10 == 0).mean() > 0.5:
            return False
        least, most = len(str(self.numbers[0])), len(str(self.numbers[-1]))
        shortest = 4 if ((ids >= 1000) & (ids < 10_000)).any() else 5
        return least == most >= shortest


def _is_of_people(heading: str) -> bool:
    return bool(_OF_PEOPLE.search(heading)) and not _PER_PERSON.search(heading)


def _are_lists(values: pa.Array, people: pa.Array) -> Mask:
    """Of originators' ids, as "109,104" may be. The reader can have taken its comma for a decimal point."""
    are_joined = arrays.matches(values, r"\d+([.,]\d+)+")
    parts = pc.split_pattern_regex(arrays.only(values, are_joined), "[.,]")
    strangers = arrays.owners(parts)[~arrays.numpy(pc.is_in(arrays.leaves(parts), people))]
    are_lists: Mask = are_joined & (np.bincount(strangers, minlength=len(values)) == 0)
    return are_lists


def numbers_among(values: pa.Array, most: int | None = _MOST_NUMBERS) -> Ints:
    return np.unique(arrays.numpy(values.filter(arrays.matches(values, _WHOLE)).cast(pa.int64())))[:most]
