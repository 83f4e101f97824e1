"""A synthetic purchasing process with known rules, and cases that break one each."""

import datetime
import random

import pandas as pd

HOUR, DAY = 3_600, 86_400
CLERKS = [f"clerk {n}" for n in range(12)]
MANAGERS = ["Ada", "Ben", "Cho"]
ACCOUNTANTS = [f"accountant {n}" for n in range(6)]

# Each rule, by the name of the fault that breaks it.
PLANTED = {
    "pay unchecked": "“Pay” happens only after “Check invoice”.",
    "never archived": "Every “Pay” is followed, sooner or later, by “Archive”.",
    "rejected and ordered": "A case with “Reject” has no “Order”.",
    "paid twice": "“Pay” happens at most once in a case.",
    "fourth quote": "“Get quote” happens at most 3 times in a case.",
    "early reminder": "“Remind” comes exactly 14 days after “Order”.",
    "late payment": "“Pay” comes within 30 days of “Check invoice”.",
    "early archive": "“Archive” comes at least 7 days after “Pay”.",
    "clerk approves": "Nobody but “Ada”, “Ben” or “Cho” does “Approve”.",
    "own check": "“Pay” is never done by the same person as “Check invoice”.",
    "other buyer": "“Order” is always done by the same person as “Request”.",
    "no supplier": "“Order” always records “amount” and “supplier”.",
    "odd currency": "“currency” is always “EUR”, “GBP” or “USD”.",
    "amount changed": "“amount” never changes within a case.",
    "unapproved": "After “Get quote”, “Approve” follows whenever “amount” is above 5,000.",
    "needless audit": "“Audit” happens only when “invoiced” is above the value of “amount” "
    "and “currency” is not “EUR”.",
}


def purchases(cases, *, seed, faulty=0.05):
    """The log, and each faulty case's fault. Three columns are noise."""
    draw, rows, faults = random.Random(seed), [], {}
    for number in range(cases):
        fault = draw.choice([*PLANTED]) if draw.random() < faulty else None
        time = datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=draw.randrange(600 * DAY))
        for activity, wait, originator, data in _case(draw, fault):
            time += datetime.timedelta(seconds=round(wait))
            noise = {
                "colour": draw.choice("rgb"),
                "weight": draw.randrange(1000),
                "flag": draw.random() < 0.3,
            }
            event = {
                "case": f"{seed}-{number}",
                "activity": activity,
                "timestamp": time,
                "originator": originator,
            }
            rows.append(event | noise | data)
        if fault:
            faults[f"{seed}-{number}"] = fault
    return pd.DataFrame(rows), faults


def _case(draw, fault):
    def soon():
        return draw.lognormvariate(9, 1)

    def chance(odds, *faults):
        return fault in faults or draw.random() < odds

    buyer, (checker, payer) = draw.choice(CLERKS), draw.sample(ACCOUNTANTS, 2)
    is_large = chance(0.35, "clerk approves", "unapproved")
    amount = draw.randrange(5_010, 20_000, 10) if is_large else draw.randrange(100, 5_010, 10)
    currency = "XEU" if fault == "odd currency" else draw.choice(["EUR", "EUR", "GBP", "USD"])
    yield "Request", 0, buyer, {"amount": amount, "currency": currency}
    for _ in range(4 if fault == "fourth quote" else draw.randint(1, 3)):
        yield "Get quote", soon(), draw.choice(CLERKS), {}
    if is_large and fault != "unapproved":
        yield "Approve", soon(), draw.choice(CLERKS if fault == "clerk approves" else MANAGERS), {}
    if fault == "rejected and ordered" or (not fault and chance(0.3)):
        yield "Reject", soon(), draw.choice(CLERKS), {}
        if not fault:
            return
    orderer = draw.choice([one for one in CLERKS if one != buyer]) if fault == "other buyer" else buyer
    supplier = None if fault == "no supplier" else f"supplier {draw.randrange(200)}"
    yield "Order", soon(), orderer, {"supplier": supplier, "amount": amount + (fault == "amount changed")}
    if chance(0.6, "early reminder"):
        yield "Remind", (5 if fault == "early reminder" else 14) * DAY, draw.choice(CLERKS), {}
    invoiced = amount + (-50 if fault == "needless audit" else draw.choice([-200, -10, 0, 30, 150, 400, 900]))
    yield "Receive invoice", draw.lognormvariate(12, 1), draw.choice(ACCOUNTANTS), {"invoiced": invoiced}
    if fault == "needless audit" or (invoiced > amount and currency != "EUR"):
        yield "Audit", soon(), draw.choice(ACCOUNTANTS), {}
    if fault != "pay unchecked":
        yield "Check invoice", soon(), checker, {}
    days = draw.uniform(31, 60) if fault == "late payment" else draw.uniform(0, 30)
    yield "Pay", days * DAY, checker if fault == "own check" else payer, {}
    if fault == "paid twice":
        yield "Pay", soon(), payer, {}
    if fault != "never archived":
        days = draw.uniform(0, 6) if fault == "early archive" else 7 + draw.expovariate(1 / 3)
        yield "Archive", days * DAY, draw.choice(CLERKS), {}
