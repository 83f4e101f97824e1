"""A synthetic log that names people wherever a log can, and a search of every file for them."""

import json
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


STAFF = ["Alice Moreau", "Bruno Kessler", "Chloé Dubois"]
CUSTOMERS = ["Mark Baker", "zed1@corp.example", "4821357"]
GUESTS = [
    "Dmitri Volkov",
    "Sean O'Hara",
    "Grace Hunter",
]  # a type whose name does not say that they are people
IN_OBJECTS = [
    *(
        "alice",
        "moreau",
        "bruno",
        "kessler",
        "chlo[eé]",
        "dubois",
        "dmitri",
        "volkov",
        "o.{1,6}hara",
        "hunter",
    ),
    *("baker", "corp.example", r"\b4821357\b", "quillon", "ashgrove", "brightwater", "1971-03-04", "77001"),
    r"\b5512093\b",
]


def planted_objects(path, orders=60):
    """OCEL 2.0 about orders, of which the eighth is never checked."""

    def linked(**targets):
        return [{"objectId": target, "qualifier": name.replace("_", " ")} for name, target in targets.items()]

    def thing(name, of_type, values=(), **targets):
        values = [{"name": n, "value": value, "time": f"{year}-01-01T00:00:00Z"} for n, value, year in values]
        return {"id": name, "type": of_type, "attributes": values, "relationships": linked(**targets)}

    of_patient = [("name", "Ida Quillon", 1970), ("name", "Ida Ashgrove", 2021), ("born", "1971-03-04", 1970)]
    objects = [
        *(thing(name, "employees", [("salary", 3000 + n, 1970)]) for n, name in enumerate(STAFF)),
        *(thing(name, "customers", advised_by_Kessler=STAFF[1]) for name in CUSTOMERS),
        *(thing(name, "guests") for name in GUESTS),
        thing("P1", "patient", [*of_patient, ("number", 5512093, 1970)], ward="Tom Brightwater"),
        thing("d1", "Desk of Alice Moreau", [("Seen by Bruno Kessler", 2, 1970)]),
    ]
    events = []
    for n in range(orders):
        order, customer = f"o-{77000 + n}", CUSTOMERS[n % 3]
        values = [("price", 10.5 + n, 1970), ("price", 9.5 + n, 2023), ("payer", 4821357, 1970)]
        objects.append(thing(order, "orders", values, of=customer, For_Hunter=GUESTS[n % 3]))
        for step, label in enumerate(["Place", "Check with Volkov", "Call Baker", "Ask Ashgrove"]):
            if (n, step) != (7, 1):
                who = STAFF[step % 3]
                events.append(
                    {
                        "id": f"{step}_by_{who.split()[0].lower()}_{order}",
                        "type": label,
                        "time": (pd.Timestamp("2022-01-01") + pd.Timedelta(days=n, hours=step)).isoformat(),
                        "attributes": [{"name": "items", "value": 1 + n % 4}],
                        "relationships": linked(order=order, by=who, signed_for_Dubois=customer),
                    }
                )
    path.write_text(json.dumps({"objectTypes": [], "eventTypes": [], "objects": objects, "events": events}))
    return path


def planted_table():
    """Claims, each with an offer of the same number, a customer, and some helpers in one cell."""
    steps = ["Open", "Offer to Baker", "Ask Volkov", "Send", "Close"]
    rows = [
        {
            "case": n,
            "activity": label,
            "time": pd.Timestamp("2022-01-01") + pd.Timedelta(days=n, hours=step),
            "resource": STAFF[step % 3],
            "offer": None if step == 0 or (n, step) == (7, 1) else str(n),
            "customer": CUSTOMERS[n % 3],
            "helpers": ";".join(GUESTS[: 1 + step % 3]),
            "amount": n + 1,
        }
        for n in range(60)
        for step, label in enumerate(steps)
    ]
    return pd.DataFrame(rows)


def everything(folder):
    """The names and all the text of its files, the compressed ones too, in lower case."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    stored = [str(pq.read_table(path).to_pylist()) for path in files if path.suffix == ".parquet"]
    texts = [*(path.name for path in files), *(path.read_bytes().decode(errors="ignore") for path in files)]
    return urllib.parse.unquote(" ".join([*stored, *texts])).lower()


def found_in(text, planted=PLANTED, *, missing=False):
    return [one for one in planted if bool(re.search(one, text)) != missing]
