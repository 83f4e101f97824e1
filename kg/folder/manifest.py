"""build.json: which files a build wrote, and where in its Turtle each kind of triple stands."""

import dataclasses
import json
import re
from pathlib import Path
from typing import Self

from kg.errors import InputError
from kg.rdf.vocabulary import Home

FORMAT = 2

MANIFEST = "build.json"
EVENTS = "events.ttl"
EVENT_PARTS = "events/"
MODEL = "model.ttl"
ONTOLOGY = "ontology.ttl"
ONTOLOGY_XML = "ontology.owl"
BUSINESS_RULES = "business-rules.ttl"
VALIDATION = "validation.ttl"
REPORT = "report.html"
MAPPING = "mapping.json"
STORED_LOG = "log/"
STORED_OBJECTS = tuple(
    f"{STORED_LOG}{name}.parquet" for name in ("object-ids", "object-values", "object-links", "event-links")
)
RESULTS = "results/"
BAD_ROWS = "bad-rows.csv"
INDEX = ".index"
ALWAYS_WRITTEN = (EVENTS, MODEL, ONTOLOGY, ONTOLOGY_XML, BUSINESS_RULES, VALIDATION, REPORT, MAPPING)


@dataclasses.dataclass(frozen=True)
class Section:
    """Bytes of a Turtle file: whole lines, each a whole statement, with only these classes and properties."""

    start: int
    end: int
    terms: list[str]
    triples: int


@dataclasses.dataclass(frozen=True)
class Manifest:
    home: Home
    conforms: bool
    sections: dict[str, list[Section]]  # by file; its prefixes stand before the first
    files: dict[str, str]  # each file's SHA-256, by its path within the folder
    format: int = FORMAT

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            if fields["format"] > FORMAT:
                raise InputError(f"{folder} was built by a later version of log2kg. Upgrade to open it.")
            if any(re.search(r"^/|\.\.|[\\:]", name) for name in fields["files"]):
                raise ValueError("it lists a file outside the folder")
            listed = fields["sections"]
            if fields["format"] == 1:  # it lists the model's alone, and their size stands in for a count
                listed = {MODEL: [{**one, "triples": (one["end"] - one["start"]) // 40} for one in listed]}
            sections = {name: [Section(**section) for section in of] for name, of in listed.items()}
            return cls(**fields | {"home": Home(**fields["home"]), "sections": sections})
        except InputError:
            raise
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(
                f"{folder} is not a build folder. Make one with: kg build LOG -o {folder}"
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(
                f"{folder / MANIFEST} is not log2kg's, or is damaged ({error}). Build elsewhere."
            ) from None

    def to_json(self) -> bytes:
        return json.dumps({"format": self.format, **dataclasses.asdict(self)}, indent=1).encode() + b"\n"


def stored_part(number: int) -> tuple[str, str]:
    """The files of the events and of the cases in one part of the stored log."""
    return f"{STORED_LOG}events-{number:05}.parquet", f"{STORED_LOG}objects-{number:05}.parquet"


def result_file(table: str) -> str:
    return f"{RESULTS}{table}.parquet"
