import contextlib
import re

from hypothesis import given
from hypothesis import strategies as st

from kg import arrays
from kg.errors import InputError
from kg.execution.totals import total
from kg.ingest.datatypes import Dossier, Evidence

FORMS = {
    "integer": r"-?\d+",
    "decimal": r"-?\d+(\.\d+)?",
    "double": r"-?(\d+(\.\d+)?([eE][+-]?\d+)?|INF)|NaN",
}
PARTS = ["1", "0", "250", "9" * 19, ".", ",", "-", "+", " ", "e5", "(", ")", "\u2212"]
WHOLE = ["NA", "nan", "-inf", "true", "1.250", "1,250", "3,75", "45.5-", "(7)", "2024-03-04", "20240304"]
TEXTS = st.lists(
    st.sampled_from(WHOLE) | st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join),
    min_size=1,
    max_size=3,
).filter(lambda texts: all(map(str.strip, texts)))


@given(TEXTS)
def test_evidence_is_the_same_however_the_values_are_divided(texts):
    assert total(Evidence.of(arrays.strings([text])) for text in texts) == Evidence.of(arrays.strings(texts))


@given(TEXTS, st.sampled_from([set(), {"."}, {","}, {".", ","}]), st.sampled_from([",", ";", None]))
def test_a_numeric_reading_gives_only_forms_of_its_datatype(texts, around, separator):
    values = arrays.strings(texts)
    dossier = Dossier(
        name="x",
        count=len(texts),
        evidence=Evidence.of(values),
        declared=None,
        earlier=None,
        separators=frozenset([separator]),
        order=None,
    )
    readings = [dossier.reading(around)]
    for datatype in FORMS:
        with contextlib.suppress(InputError):
            readings.append(dossier.overruled(datatype, around))
    for reading in (reading for reading in readings if reading.datatype in FORMS):
        forms = reading.lexical(values, None).drop_null().to_pylist()
        assert all(re.fullmatch(FORMS[reading.datatype], form) for form in forms), reading
