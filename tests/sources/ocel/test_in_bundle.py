import pytest

from tests.ingest.plain import refusal
from tests.sources.ocel.encodings import bundle
from tests.sources.test_archive import zipped


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("changes.csv", None, "log.zip lacks 'changes.csv', which its ocel-meta.json names"),
        ("ocel-meta.json", "{", "does not list the tables as OCEL 2.0 does"),
        ("ocel-meta.json", '{"eventTypes": []}', "does not list the tables as OCEL 2.0 does"),
        (
            "t/event_object.csv",
            "event,object\ne1,o1\n",
            "log.zip:event_object.csv lacks the column 'ocel_event_id'",
        ),
        (
            "t/event_審査.csv",
            "ocel_id,ocel_time\ne2,2024-03-02,x\ne4,2024-03-02\ne5,2024-03-02\n",
            "log.zip:event_審査.csv, line 2: the header has 2",
        ),
    ],
)
def test_a_fault_is_named_with_its_member(write, name, content, words):
    members = {name: text for name, text in (bundle("csv") | {name: content}).items() if text}
    assert words in refusal(write(zipped(members), "log.zip"))


def test_an_unpacked_bundle_is_told_from_another_folder(write):
    assert "an OCEL bundle that was unpacked" in refusal(write("{}", "log/ocel-meta.json").parent)
