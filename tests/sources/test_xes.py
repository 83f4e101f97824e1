import gzip

import pytest

from tests.ingest.plain import CASES, everything, load, names, refusal, step, traces, values, xes


def test_namespaces_prefixes_and_the_order_of_xml_attributes_change_nothing(write):
    plain = xes([step("A"), step("B")])
    forms = [
        plain.replace("<log", '<log xmlns="http://www.xes-standard.org/"'),
        plain.replace("<", "<x:").replace("<x:/", "</x:").replace("<x:log", '<x:log xmlns:x="urn:x"'),
        plain.replace('key="concept:name" value="A"', "value='A' key='concept:name'"),
        ('<?xml version="1.0" encoding="UTF-16"?><!-- <event> -->' + plain).encode("utf-16"),
        gzip.compress(plain.encode()),
    ]
    expected = everything(load(write(plain, "log.xes"))[0])
    assert [everything(load(write(form, "log.xes"))[0]) for form in forms] == [expected] * len(forms)


def test_nested_and_list_attributes_are_kept_by_path_and_never_taken_for_the_activity(write):
    event = (
        f'<string key="doc" value="d1">{step("inner")}</string>{step("A")}'
        '<list key="items"><values><int key="n" value="1"/><int key="n" value="2"/></values></list>'
        '<container key="to"><string key="zip" value="1011"/></container>'
    )
    log, _ = load(write(xes([event, step("B")]), "log.xes"))
    assert names(log.activity) == ["A", "B"]
    assert values(log.event_attributes) == {
        "doc": ("string", ["d1", None]),
        "doc.concept:name": ("string", ["inner", None]),
        "items.n": ("integer", [["1", "2"], None]),
        "to.zip": ("integer", ["1011", None]),
    }


def test_attributes_stay_on_the_level_where_the_file_has_them(write):
    event = f'<event>{step("A")}<float key="cost" value="1.50"/></event>'
    log, _ = load(write(xes(event * 2 + step("c1") + '<int key="cost" value="3"/>'), "log.xes"))
    assert traces(log) == {"c1": ["A", "A"]}
    assert values(log.event_attributes) == {"cost": ("decimal", ["1.50", "1.50"])}
    assert values(log.case_attributes) == {"cost": ("integer", ["3"])}


@pytest.mark.parametrize("activity", ["Step and phase", ("concept:name", "lifecycle:transition")])
def test_a_classifier_or_several_keys_name_the_activity(activity):
    log, _ = load(CASES / "lifecycle.xes", activity=activity)
    assert names(log.activity)[:2] == ["Cut+start", "Cut+COMPLETE"]
    assert log.mined.all()


@pytest.mark.parametrize("keys", ["'Cost centre' concept:name", "Cost centre concept:name"])
def test_a_classifier_key_may_hold_spaces(write, keys):
    document = xes(
        [step("A") + '<string key="Cost centre" value="X"/>'], head=f'<classifier name="c" keys="{keys}"/>'
    )
    assert names(load(write(document, "log.xes"), activity="c")[0].activity) == ["X+A"]


def test_traces_that_share_a_name_stay_apart_and_empty_ones_are_reported():
    log, account = load(CASES / "same-trace-name.xes")
    assert everything(log)["cases"] == [("c1", 0), ("c1", 1)]
    assert any("Empty traces" in note for note in account.notes)


def test_nameless_traces_are_numbered(write):
    assert traces(load(write(xes([step("A")], [step("B")]), "log.xes"))[0]) == {
        "trace 1": ["A"],
        "trace 2": ["B"],
    }


def test_events_without_one_name_or_without_a_trace_are_bad_rows(write):
    document = xes([step("A"), "", step("B") + step("C")]).replace(
        "</log>", f"\n<event>{step('D')}</event></log>"
    )
    _, account = load(write(document, "log.xes"), skip_bad_rows=True)
    assert [(bad["line"], bad["reason"]) for bad in account.bad_rows.to_pylist()] == [
        (4, "it has no activity"),
        (5, "it has several values for the activity"),
        (6, "it has no case id"),
    ]


def test_a_multibyte_encoding_is_read_once_named(write):
    path = write(
        ('<?xml version="1.0" encoding="Shift_JIS"?>' + xes([step("受付")])).encode("sjis"), "log.xes"
    )
    assert "--encoding" in refusal(path)
    assert names(load(path, encoding="sjis")[0].activity) == ["受付"]


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (xes([step("A"), step("B")])[:-20], "line 4: this is not well-formed XES"),
        ("<WorkflowLog><a></WorkflowLog>", "not an XES log"),
        (f"<log><group><trace>\n<event>{step('A')}</event></trace></group></log>", "line 2"),
        ("<log/>", "no events"),
    ],
)
def test_a_broken_document_is_refused(write, document, words):
    assert words in refusal(write(document, "log.xes"))


@pytest.mark.parametrize(
    ("tag", "value", "expected"),
    [
        ("boolean", "1", ("boolean", ["true"])),
        ("int", "+5", ("integer", ["5"])),
        ("int", "-007", ("integer", ["-7"])),
        ("float", "2.5E-3", ("decimal", ["0.0025"])),
        ("float", "1E5", ("integer", ["100000"])),
        ("float", "1E50", ("double", ["1E+50"])),
        ("float", "1.7976931348623157E308", ("double", ["1.7976931348623157E308"])),
        ("float", "+INF", ("double", ["INF"])),
        ("float", " 5. ", ("integer", ["5"])),
        ("float", "1,250", ("decimal", ["1.250"])),
        ("int", "9" * 30, ("double", ["9" * 30])),
        ("string", "+5", ("string", ["+5"])),
    ],
)
def test_a_value_is_read_as_its_tag_declares(write, tag, value, expected):
    log, _ = load(write(xes([f'{step("A")}<{tag} key="x" value="{value}"/>']), "log.xes"))
    assert values(log.event_attributes) == {"x": expected}


def test_words_do_not_make_text_of_declared_numbers_unless_those_are_codes_or_names(write):
    first = {
        "cost": ("float", "1.5"),
        "age": ("int", "30"),
        "code": ("int", "106"),
        "org:resource": ("int", "7"),
    }
    second = {"cost": "12 EUR", "age": "unknown", "code": "M13", "org:resource": "System"}
    events = [
        step("A") + "".join(f'<{tag} key="{key}" value="{value}"/>' for key, (tag, value) in first.items()),
        step("B") + "".join(f'<string key="{key}" value="{value}"/>' for key, value in second.items()),
    ]
    log, account = load(write(xes(events), "log.xes"))
    assert values(log.event_attributes) == {
        "age": ("integer", ["30", None]),
        "age (text)": ("string", [None, "unknown"]),
        "code": ("string", ["106", "M13"]),
        "cost": ("decimal", ["1.5", None]),
        "cost (text)": ("string", [None, "12 EUR"]),
    }
    assert names(log.originator) == ["7", "System"]
    assert "'cost (text)', 'age (text)'" in account.notes[0]


def test_a_float_nan_is_a_gap_and_a_string_nan_a_name(write):
    events = [f'{step("A")}<{tag} key="org:resource" value="nan"/>' for tag in ("float", "string")]
    assert names(load(write(xes(events), "log.xes"))[0].originator) == [None, "nan"]


def test_times_under_another_key_are_asked_about_unless_they_are_the_traces(write):
    when = '<date key="when" value="2024-01-02T00:00:00Z"/>'
    assert "'when' seems to hold times" in refusal(write(xes([step("A") + when]), "log.xes"))
    assert load(write(xes(f"{when}<event>{step('A')}</event>"), "log.xes"))[0].time is None
