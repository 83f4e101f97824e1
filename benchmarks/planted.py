"""Business rules of each kind for the synthetic insurance log, each with a few exceptions.

order     SettleClaim happens only after VerifyCoverage
count     RegisterInvoice happens at most once
time      SendReminder comes exactly 30 days after RegisterInvoice
          SettleClaim comes within 10 days of EstimateDamage
people    SendQuote is done by the same person as ConcretizeProject
data      RegisterNewCase records a product: home, motor or travel
decision  RejectApplication happens if, and only if, riskScore is above 80
          AppointExpert happens if, and only if, claimAmount is above 5,000
"""

import numpy as np
import pyarrow as pa

_DAY = 86_400
_EXCEPTIONS = 1 / 120  # of the cases that a rule applies to


def with_rules(log: pa.Table, *, faults: float = 1) -> pa.Table:
    """The cases go the ways they went, and get the data and times that explain those. `faults` scales."""
    events = log.to_pandas()
    random = np.random.default_rng(len(events))
    case, activity = events["case"], events["activity"].to_numpy()

    def where(label: str) -> np.ndarray:
        return np.flatnonzero(activity == label)

    def breaking(rows: np.ndarray) -> np.ndarray:
        return random.choice(rows, round(len(rows) * _EXCEPTIONS * faults), replace=False)

    def column(rows: np.ndarray, values: np.ndarray) -> pa.Array:
        places = np.full(len(events), -1)
        places[rows] = np.arange(len(rows))
        return pa.array(values).take(pa.array(places, mask=places < 0))

    def leads_to(rows: np.ndarray, label: str) -> np.ndarray:
        """But for some exceptions, which should have led there and did not."""
        found = case.iloc[rows].isin(case.iloc[where(label)]).to_numpy(copy=True)
        found[random.choice(np.flatnonzero(~found), len(breaking(np.flatnonzero(found))))] = True
        return found

    time = events["timestamp"].to_numpy().astype("datetime64[s]")
    gaps = np.diff(time, prepend=time[:1]).astype(np.int64)
    waits, reminders, settlements = gaps.copy(), where("SendReminder"), where("SettleClaim")
    waits[reminders] = 30 * _DAY
    waits[breaking(reminders)] = 3 * _DAY
    waits[settlements] = random.integers(3_600, 10 * _DAY, len(settlements))
    waits[breaking(settlements)] += 15 * _DAY
    time += (
        events.assign(delay=waits - gaps)
        .groupby("case")["delay"]
        .cumsum()
        .to_numpy()
        .astype("timedelta64[s]")
    )

    originator, quotes = events["originator"].to_numpy(copy=True), where("SendQuote")
    handed_on = quotes[originator[quotes] != originator[quotes - 1]]
    exceptions = breaking(handed_on)
    # One of the two takes both steps: the sender if it is their first event, so that all keep some work.
    is_spare = events.groupby("originator").cumcount().to_numpy() > 0
    kept = np.setdiff1d(handed_on, exceptions)
    originator[kept[is_spare[kept]]] = originator[kept[is_spare[kept]] - 1]
    originator[kept[~is_spare[kept]] - 1] = originator[kept[~is_spare[kept]]]

    opened, assessed, claimed = map(where, ("RegisterNewCase", "AssessRisk", "RegisterClaim"))
    products = random.choice(["home", "motor", "travel"], len(opened))
    products[breaking(np.arange(len(opened)))] = "mtor"
    risk = random.integers(*np.where(leads_to(assessed, "RejectApplication"), [[81], [100]], [[5], [81]]))
    amount = 50 * random.integers(*np.where(leads_to(claimed, "AppointExpert"), [[101], [300]], [[4], [101]]))

    times = np.ones(len(events), np.int64)
    times[breaking(where("VerifyCoverage"))] = 0
    times[breaking(where("RegisterInvoice"))] = 2
    columns = {
        "case": log["case"],
        "activity": log["activity"],
        "timestamp": time,
        "originator": pa.array(originator, pa.string()),
        "product": column(opened, products),
        "riskScore": column(assessed, risk),
        "claimAmount": column(claimed, amount),
    }
    return pa.table(columns).take(np.repeat(np.arange(len(events)), times))
