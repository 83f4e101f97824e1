import dataclasses
import io

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from kg.jobs.tables import answer_of
from kg.sparql import formats

CELLS = st.tuples(st.none() | st.text(' \t\r\n\xa0",=+-@1é'), st.integers(-9, 9))


@given(st.lists(CELLS, max_size=5))
def test_the_quick_csv_is_that_of_any_answer(cells):
    texts, numbers = (
        pa.array([one for one, _ in cells], pa.string()),
        pa.array([n for _, n in cells], pa.int64()),
    )
    answer = answer_of(pa.table({"text": texts, "number": numbers}))
    formats.write(answer, "csv", quick := io.BytesIO())
    formats.write(dataclasses.replace(answer, csv=None), "csv", plain := io.BytesIO())
    assert quick.getvalue() == plain.getvalue()
