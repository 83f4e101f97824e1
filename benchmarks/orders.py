"""The synthetic shop of examples/orders.csv: a table with no case, about orders, items and parcels.

python -m benchmarks.orders examples/orders.csv
"""

import datetime
import itertools
import random
import sys
from collections.abc import Iterator

import pandas as pd

ORDERS = 100
SELLERS, PACKERS = ["S1", "S2", "S3"], ["W1", "W2", "W3", "W4"]


def events() -> Iterator[dict[str, object]]:
    """An order over 500 needs approval. Its items are picked one by one, and leave in one or two parcels."""
    draw, item_ids, parcel_ids = random.Random(3), itertools.count(1), itertools.count(1)

    def after(time: datetime.datetime, hours: float) -> datetime.datetime:
        return time + datetime.timedelta(minutes=1 + int(60 * draw.expovariate(1 / hours)))

    time = datetime.datetime(2024, 1, 8, 9)
    for number in range(1, ORDERS + 1):
        now = time = after(time, 20)
        items, total = [f"I-{next(item_ids)}" for _ in range(draw.randint(1, 4))], draw.randrange(20, 900, 10)
        order = {"order_id": f"O-{number}", "customer_id": f"C-{draw.randint(1, 12)}", "total": total}
        for activity in ("Place order", *["Approve order"] * (total > 500), "Confirm order"):
            now, own = after(now, 3), {"item_ids": ";".join(items)} if activity == "Place order" else {}
            yield {"time": now, "activity": activity, "user": draw.choice(SELLERS), **order, **own}
        yield {"time": after(now, 120), "activity": "Pay order", **order}
        for item in items:
            now = after(now, 4)
            yield {"time": now, "activity": "Pick item", "user": draw.choice(PACKERS), "item_ids": item}
        for packed in filter(None, (items[:2], items[2:])):
            parcel = {"parcel_id": f"P-{next(parcel_ids)}", "item_ids": ";".join(packed)}
            for activity in ("Pack parcel", "Send parcel"):
                yield {
                    "time": (now := after(now, 6)),
                    "activity": activity,
                    "user": draw.choice(PACKERS),
                    **parcel,
                }


if __name__ == "__main__":
    table = pd.DataFrame(events()).sort_values("time", kind="stable").astype({"total": "Int64"})
    table.to_csv(sys.argv[1], index=False, date_format="%Y-%m-%d %H:%M", lineterminator="\n")
