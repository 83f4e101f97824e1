"""A synthetic log that names people wherever a log can, and a search of every file for them."""

import re
import urllib.parse

import pandas as pd
import pyarrow.parquet as pq

from tests.support import DATA

FAULTS = DATA / "faults"
OPTIONS = {"skip_bad_rows": True, "where": ["first_name=Alice", "first_name=Dmitri", "first_name=Chloé"]}
PLANTED = [
    *("alice", "moreau", "bruno", "kessler", "chlo[eé]", "dubois", "dmitri", "volkov", "sean", "o.{1,6}hara"),
    *(
        "call li",
        "corp.example",
        r"zed\d+[@\"]",
        "ashgrove",
        "quillon",
        "brightwater",
        r"(?<![.\w])990017\b",  # but not as the microseconds of a time in the index
        r"\b4821357\b",
        "1971-03-04",
    ),
]


def planted_log(folder):
    log = pd.read_csv(FAULTS / "pseudonyms-people.csv")
    log["activity"] = log["activity"].replace({"Pay claim": "PayClaimForVolkov", "Open claim": "Ask cdubois"})
    log["case"] = log["case"].replace({"c1": "Quillon Smith", "c2": "kessler-2", "c3": "zed3@corp.example"})
    log["lifecycle"] = ["complete", "signed by Dmitri", "complete"] * 12
    log["weight"] = ["ask Ashgrove", *range(35)]  # which a note quotes
    log["Seen by Bruno Kessler"] = 1
    log["deputy"] = range(990000, 990036)
    log["col7"] = 4821357 + log["originator"].factorize()[0]
    log["Date of birth"] = "1971-03-04"
    log.loc[len(log)] = {"case": "c0", "originator": "Ida Brightwater"}  # a bad row
    log.loc[0, "activity"] = "Call Brightwater"
    log.astype({"deputy": "Int64", "col7": "Int64"}).to_csv(path := folder / "Alice Moreau.csv", index=False)
    return path


def everything(folder):
    """The names and all the text of its files, the compressed ones too, in lower case."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    stored = [str(pq.read_table(path).to_pylist()) for path in files if path.suffix == ".parquet"]
    texts = [*(path.name for path in files), *(path.read_bytes().decode(errors="ignore") for path in files)]
    return urllib.parse.unquote(" ".join([*stored, *texts])).lower()


def found_in(text, *, missing=False):
    return [one for one in PLANTED if bool(re.search(one, text)) != missing]
