"""A zip archive that holds one log."""

import re
import zipfile
from pathlib import PurePosixPath

from kg.errors import InputError
from kg.files import File, intact, readable, suffix_of
from kg.rdf.parsing import FORMATS

# What comes with a log: what systems leave behind, and documents. Research archives add DATA.xml.
_NO_LOG = re.compile(
    r"(?i)(.*/)?(__MACOSX/.*|(\.|~\$|read.?me|licen[cs]e)[^/]*|thumbs\.db|desktop\.ini|(meta)?data\.xml|_success"
    r"|[^/]*\.(md|pdf|html?|docx?|rtf|png|jpe?g|svg|bpmn|pnml))"
)
OCEL_META = "ocel-meta.json"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ENCRYPTED = 1  # of a member's flags
_LISTED = 10


def members(file: File) -> list[zipfile.ZipInfo]:
    """The files in a zip archive. Any other file has none."""
    with readable(file.name), file.path.open("rb") as stream, intact(file.name):
        if stream.read(4) not in _ZIP:
            return []
        with zipfile.ZipFile(stream) as archive:
            return [member for member in archive.infolist() if not member.filename.endswith("/")]


def bundle_folder(inside: list[zipfile.ZipInfo]) -> str | None:
    """If these are the files of an OCEL bundle, what their names begin with."""
    metas = [one.filename for one in inside if PurePosixPath(one.filename).name == OCEL_META]
    return metas[0].removesuffix(OCEL_META) if len(metas) == 1 else None


def log_in(file: File) -> File:
    """The log that a zip archive holds. Any other file is itself, as are workbooks and OCEL bundles."""
    with readable(file.name), file.path.open("rb") as stream:
        if stream.read(4) not in _ZIP or file.suffix in (".xlsx", ".xlsm"):
            return file
    inside = members(file)
    is_document = any(member.filename in ("[Content_Types].xml", "mimetype") for member in inside)
    if is_document or bundle_folder(inside) is not None:
        return file
    logs = [member for member in inside if not _NO_LOG.fullmatch(member.filename)] or inside
    if len(logs) != 1:
        names = [f"{member.filename!r:.80}" for member in logs[:_LISTED]] + ["..."] * (len(logs) > _LISTED)
        raise InputError(
            f"{file.name} is a zip archive of {len(logs):,} files ({', '.join(names)}), not of one log. "
            "Unpack it, and name the files to read."
            if logs
            else f"{file.name} is an empty zip archive. Export the log again."
        )
    return member_of(file, logs[0])


def member_of(file: File, log: zipfile.ZipInfo) -> File:
    path = PurePosixPath(log.filename)
    obstacles = {
        "is encrypted": log.flag_bits & _ENCRYPTED,
        # Python unpacks the other methods without a bound.
        "has an unusual compression": log.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED),
        "is RDF": suffix_of(path) in FORMATS,
    }
    for obstacle in filter(obstacles.get, obstacles):
        raise InputError(f"{file.name} is a zip archive in which {path.name!r} {obstacle}. Unpack it first.")
    return File(file.path, f"{file.name}:{path.name}", log.filename)
