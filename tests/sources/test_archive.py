import gzip
import io
import zipfile

import pytest

from kg.ingest.options import ReadOptions
from kg.sources.registry import classify, default_name
from tests.ingest.plain import everything, load, refusal, traces
from tests.sources.test_every_source import LOG, SAVED, divided

CSV = "case,activity\nc,A\n"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("kind", ["Delimited", "Xes", "JsonLines", "Workbook", "Parquet"])
@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress)])
def test_a_zip_gives_the_log_that_it_holds(write, tmp_path, kind, suffix, pack):
    path = SAVED[kind](tmp_path, None)
    given = write(zipped({f"export/{path.name}{suffix}": pack(path.read_bytes())}), "download.zip")
    assert everything(load(given)[0]) == everything(load(path)[0])
    assert sum(len(piece()) for piece in divided(given, size=100).pieces) == len(LOG)


def test_what_comes_with_a_log_is_passed_over_and_the_log_gives_its_name(write):
    others = ["a/", "__MACOSX/a/._Orders.csv", "a/.DS_Store", "README.txt", "DATA.xml", "a/Guide.pdf"]
    given = write(zipped({**dict.fromkeys(others, ""), "a/Orders.csv": CSV}), "Archive.zip")
    log, account = load(given)
    assert (traces(log), account.files) == ({"c": ["A"]}, ("Archive.zip:Orders.csv",))
    assert default_name(classify(given, ReadOptions())) == "Orders"


def encrypted():
    data = bytearray(zipped({"a.csv": CSV}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (zipped({"a.csv": CSV, "b.txt": CSV}), "2 files ('a.csv', 'b.txt')"),
        (zipped({}), "empty"),
        (zipped({"a.csv": CSV + "c\n"}), "log.zip:a.csv, line 3"),
        (zipped({"a.zip": zipped({"a.csv": CSV})}), "Unpack it"),
        (zipped({"a.ttl": ""}), "is RDF"),
        (zipped({"mimetype": "", "content.xml": ""}), "office document"),
        (zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "unusual compression"),
        (zipped({"a.csv": CSV}, zipfile.ZIP_STORED).replace(b"c,A", b"c,B"), "damaged"),
        (encrypted(), "encrypted"),
    ],
    ids=lambda given: given if isinstance(given, str) else "",
)
def test_a_zip_without_one_sound_log_is_refused(write, content, words):
    assert words in refusal(write(content, "log.zip"))
