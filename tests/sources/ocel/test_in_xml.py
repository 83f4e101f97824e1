from kg.ingest.options import ReadOptions
from kg.sources.registry import classify
from tests.ingest.plain import load, refusal, step, values, xes
from tests.sources.ocel.encodings import found

TIME = 'time="2024-03-01T09:00:00Z"'


def test_declared_types_say_how_values_are_spelt(write):
    given = {
        "paid": ("boolean", "1"),
        "sum": ("float", " +1.5E3 "),
        "gap": ("float", "nan"),
        "zip": ("string", "01"),
    }
    declared = "".join(f'<attribute name="{name}" type="{kind}"/>' for name, (kind, _) in given.items())
    own = "".join(f'<attribute name="{name}">{text}</attribute>\n' for name, (_, text) in given.items())
    text = f"""<log><event-types><event-type name="A"><attributes>{declared}</attributes></event-type>
        </event-types><events><event id="e" type="A" {TIME}><attributes>{own}</attributes>
        <objects><relationship object-id="o"/></objects></event></events>
        <objects><object id="o" type="t"/></objects></log>"""
    assert values(load(write(text, "log.xml"))[0].event_attributes) == {
        "paid": ("boolean", ["true"]),
        "sum": ("integer", ["1500"]),
        "zip": ("string", ["01"]),
    }


def test_links_go_by_several_tags_and_the_log_may_have_a_namespace(write):
    links = (
        '<o:object object-id="a" qualifier="q"/><o:relobj object-id="b" relationship="r"/><o:object id="c"/>'
    )
    text = f'<o:log xmlns:o="urn:x"><o:events><o:event id="e" type="A" {TIME}><o:objects>{links}</o:objects>'
    own = found(write(text + "</o:event></o:events></o:log>", "log.xml"))
    assert own["of_events"] == {("e", "a", "q"), ("e", "b", "r"), ("e", "c", None)}


def test_version_1_keeps_nested_values_and_the_additions_of_pm4py(write):
    text = """<log><objects><object><string key="id" value="o"/><string key="type" value="t"/>
        <list key="ovmap">
        <list key="tags"><values><string key="tag" value="a"/><string key="tag" value="b"/></values></list>
        <float key="kg" value="2" timestamp="2024-03-01"/></list></object></objects>
        <o2o><rel source="o" target="p" qualifier="q"/></o2o></log>"""
    own = found(write(text, "log.xml"))
    assert own["values"] == {
        ("o", "tags.tag", None, "a"),
        ("o", "tags.tag", None, "b"),
        ("o", "kg", "2024-03-01", "2"),
    }
    assert own["links"] == {("o", "p", "q")}


def test_faults_are_named_with_their_lines(write):
    events = f'<log><events>\n<event id="e" type="A" {TIME}/>\n<event id="f" type="A"/></events>'
    assert "log.xml, line 3: it has no time" in refusal(write(events + "</log>", "log.xml"))
    assert "line 3: this is not well-formed OCEL" in refusal(write(events, "log.xml"))
    assert "an object without an id" in refusal(
        write(events + '<objects><object type="t"/></objects></log>', "log.xml")
    )


def test_xes_is_no_ocel_whatever_its_keys(write):
    text = xes(
        [step("A") + '<string key="ocel:activity" value="A"/><string key="ocel:type:x" value="&lt;events>"/>']
    )
    assert classify(write(text.replace("\n", ""), "log.xml"), ReadOptions())[0].format == "XES"
