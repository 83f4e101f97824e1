import types

import pandas as pd

from tests.sources.ocel.encodings import expected, found, frames, raw_of


def test_the_object_may_have_its_own_names_for_columns():
    names = {"ocel:oid": "oid", "ocel:oid_2": "oid_2", "ocel:activity": "step"}
    own = {name: frame.rename(columns=names) for name, frame in frames().items()}
    assert found(types.SimpleNamespace(**own, object_id_column="oid", event_activity="step")) == expected(
        "2.0"
    )


def test_links_between_events_are_reported():
    [note] = raw_of(types.SimpleNamespace(**frames(), e2e=pd.DataFrame({"ocel:eid": ["e1"]}))).notes
    assert note.startswith("Links between events") and note.endswith("there are 1.")
