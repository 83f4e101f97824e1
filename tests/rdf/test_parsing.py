import gzip

import pytest

from kg.errors import InputError
from kg.rdf.parsing import quads

XML = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [ {} ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:x="urn:x:">
<rdf:Description rdf:about="&ns;a"><x:p>text</x:p></rdf:Description></rdf:RDF>"""


def test_an_entity_can_abbreviate_a_namespace(tmp_path):
    (tmp_path / "a.owl").write_text(XML.format('<!ENTITY ns "urn:x:">'))
    assert [quad.subject.value for quad in quads(tmp_path / "a.owl")] == ["urn:x:a"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.rdf",
            lambda: XML.format('<!ENTITY a "x"><!ENTITY ns "&a;&a;">').encode(),
            "line 2: an XML entity",
        ),
        ("a.nt.gz", lambda: gzip.compress(b"#\n" * (20 << 20)), "unpacks to"),
        ("a.nt.gz", lambda: gzip.compress(b"<urn:a> <urn:b> <urn:c> .")[:-9], "cut short"),
        ("a.nt", lambda: b'<urn:a> <urn:b> "' + b"x" * (17 << 20) + b'" .', "too large"),
        ("a.txt", lambda: b"", "must end in"),
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content())
    with pytest.raises(InputError, match=message):
        list(quads(tmp_path / name))
