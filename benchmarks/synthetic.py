"""A synthetic insurance log with known structure: four roles, a retry loop and an independent activity.

python -m benchmarks.synthetic examples
python -m benchmarks.synthetic big.csv --events 1200000 [--rules]
"""

import argparse
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.planted import with_rules

SEED = 2015
CASES = 670

# What may follow each activity, with its odds. None stands before a case's start and after its end.
FLOW = {
    None: {"RegisterNewCase": 92, "ExportLedger": 8},
    "RegisterNewCase": {"RegisterModifyPerson": 60, "ConcretizeProject": 40},
    "RegisterModifyPerson": {"ConcretizeProject": 70, "RegisterAmendment": 20, "DenounceContract": 10},
    "ConcretizeProject": {"SendQuote": 100},
    "SendQuote": {"RegisterProvisionalContract": 95, None: 5},
    "RegisterProvisionalContract": {"CheckDocuments": 100},
    "DenounceContract": {"IssueRefund": 100},
    "RegisterAmendment": {"AssessRisk": 100},
    "CheckDocuments": {"RequestInformation": 30, "AssessRisk": 70},
    "RequestInformation": {"CheckDocuments": 100},
    "AssessRisk": {"CalculatePremium": 90, "RejectApplication": 10},
    "CalculatePremium": {"ApproveContract": 100},
    "ApproveContract": {"RegisterAccountAssignment": 100},
    "RejectApplication": {None: 100},
    "RegisterAccountAssignment": {"RegisterInvoice": 100},
    "RegisterInvoice": {"ReceivePayment": 70, "SendReminder": 30},
    "SendReminder": {"ReceivePayment": 100},
    "ReceivePayment": {"RegisterClaim": 60, None: 40},
    "IssueRefund": {None: 100},
    "ExportLedger": {None: 100},
    "RegisterClaim": {"VerifyCoverage": 100},
    "VerifyCoverage": {"AppointExpert": 45, "EstimateDamage": 55},
    "AppointExpert": {"EstimateDamage": 100},
    "EstimateDamage": {"SettleClaim": 100},
    "SettleClaim": {None: 100},
}
DUTIES = {
    "sales": (
        "RegisterNewCase",
        "RegisterModifyPerson",
        "ConcretizeProject",
        "SendQuote",
        "RegisterProvisionalContract",
        "DenounceContract",
    ),
    "underwriting": (
        "RegisterAmendment",
        "CheckDocuments",
        "RequestInformation",
        "AssessRisk",
        "CalculatePremium",
        "ApproveContract",
        "RejectApplication",
    ),
    "accounting": (
        "RegisterAccountAssignment",
        "RegisterInvoice",
        "SendReminder",
        "ReceivePayment",
        "IssueRefund",
        "ExportLedger",
    ),
    "claims": ("RegisterClaim", "VerifyCoverage", "AppointExpert", "EstimateDamage", "SettleClaim"),
}
HEADCOUNT = {"sales": 164, "underwriting": 131, "accounting": 98, "claims": 66}
RETRY_LOOP = ("CheckDocuments", "RequestInformation")
INDEPENDENT = "ExportLedger"

ACTIVITIES = [activity for duties in DUTIES.values() for activity in duties]
# Multiplying by a prime scatters the staff numbers, so that a name says nothing about a role.
ORIGINATORS = [f"S{(n + 1) * 611_953 % 1_000_000:06}" for n in range(sum(HEADCOUNT.values()))]
ROLES = dict(zip(ORIGINATORS, (role for role, n in HEADCOUNT.items() for _ in range(n)), strict=True))

_KEEPS_THE_CASE = 0.6  # the chance that the next step within a role is done by the same person
_START = np.datetime64("2013-01-01", "s")
_YEAR = 365 * 86_400
_CHUNK = 50_000


def insurance_log(cases: int = CASES, *, seed: int = SEED, first_case: int = 1) -> pa.Table:
    """So many cases, numbered from `first_case`, as columns case, activity, timestamp and originator."""
    random = np.random.default_rng([seed, first_case])
    case, activity = _walks(cases, random)
    opens = np.diff(case, prepend=-1) > 0
    clock = np.cumsum(random.lognormal(8.5, 1.3, len(case)).astype(np.int64) + 1)
    seconds = clock + (random.integers(0, _YEAR, cases) - clock[opens])[case]
    return pa.table(
        {
            "case": pa.array(case + first_case).cast(pa.string()),
            "activity": pa.array(ACTIVITIES).take(activity),
            "timestamp": _START + seconds.astype("timedelta64[s]"),
            "originator": pa.array(ORIGINATORS).take(_staff(activity, opens, random)),
        }
    )


def insurance_chunks(events: int, *, seed: int = SEED) -> Iterator[pa.Table]:
    """Exactly so many events, in tables of disjoint cases. The last case may be cut short."""
    for first_case in itertools.count(1, _CHUNK):
        chunk = insurance_log(_CHUNK, seed=seed, first_case=first_case).slice(0, events)
        yield chunk
        events -= len(chunk)
        if not events:
            return


def write_csv(path: Path, chunks: Iterable[pa.Table]) -> None:
    plain = pyarrow.csv.WriteOptions(quoting_style="none", include_header=False)
    with path.open("wb") as file:
        for number, chunk in enumerate(chunks):
            file.write(b"" if number else ",".join(chunk.column_names).encode() + b"\n")
            pyarrow.csv.write_csv(chunk, file, plain)


def examples() -> dict[str, pa.Table]:
    """The logs in `examples/`, by their files' names."""
    later = insurance_log(60, first_case=CASES + 1)
    later = later.set_column(2, "timestamp", [_in_january(later)])
    return {"insurance.csv": with_rules(insurance_log()), "next-month.csv": with_rules(later, faults=4)}


def _in_january(log: pa.Table) -> np.ndarray:
    """The same cases, each begun in the first month of the next year."""
    time = log["timestamp"].to_numpy()
    _, firsts, case = np.unique(log["case"].to_numpy(), return_index=True, return_inverse=True)
    into_year = time[firsts] - _START
    return time + (np.timedelta64(_YEAR, "s") + into_year // 12 - into_year)[case]


def _walks(cases: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Walk all cases through the flow at once. Gives each event's case and activity, case by case."""
    states = [*ACTIVITIES, None]
    outside = len(ACTIVITIES)
    odds = np.array([[FLOW[state].get(successor, 0) for successor in states] for state in states])
    outcomes = np.array([np.repeat(np.arange(len(states)), row) for row in odds])
    case, state = np.arange(cases), np.full(cases, outside)
    steps = []
    while len(case):
        state = outcomes[state, random.integers(0, 100, len(case))]
        case, state = case[state != outside], state[state != outside]
        steps.append((case, state))
    case, activity = map(np.concatenate, zip(*steps, strict=True))
    order = np.argsort(case, kind="stable")
    return case[order], activity[order]


def _staff(activity: np.ndarray, opens: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each event's originator. A role's stints of work are dealt out evenly, so everyone appears."""
    role = np.repeat(np.arange(len(DUTIES)), [len(duties) for duties in DUTIES.values()])[activity]
    changes = opens | (np.diff(role, prepend=-1) != 0) | (random.random(len(role)) > _KEEPS_THE_CASE)
    stint_role = role[changes]
    originator = np.empty(len(stint_role), np.int64)
    first = 0
    for number, headcount in enumerate(HEADCOUNT.values()):
        stints = np.flatnonzero(stint_role == number)
        originator[stints] = first + random.permutation(len(stints)) % headcount
        first += headcount
    return originator[np.cumsum(changes) - 1]


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a synthetic insurance log as CSV.")
    parser.add_argument("output", type=Path, help="a file or, without --events, the folder of the examples")
    parser.add_argument("--events", type=int, help="the size of the log")
    parser.add_argument("--rules", action="store_true", help="plant the examples' rules and attributes")
    parser.add_argument("--seed", type=int, default=SEED)
    arguments = parser.parse_args()
    if arguments.events:
        chunks = insurance_chunks(arguments.events, seed=arguments.seed)
        write_csv(arguments.output, map(with_rules, chunks) if arguments.rules else chunks)
    else:
        for name, log in examples().items():
            write_csv(arguments.output / name, [log])


if __name__ == "__main__":
    main()
