"""Small synthetic logs of text."""

import datetime

import kg

START = datetime.datetime(2024, 3, 14, 9, 5, 7)
STEPS = ("Order {id} received from {who}", "Charged {amount} EUR for order {id}", "Order {id} shipped")
PEOPLE = ("akessler", "bmoreau", "cokafor")


def log4j(time, message):
    return f"{time:%F %T},250 INFO  [main] shop.Orders - {message}"


def syslog(time, message):
    return f"{time:%b} {time.day:2} {time:%T} web1 shop[412]: {message}"


def shop(
    steps=STEPS, *, cases=range(100, 112), header=log4j, start=START, pace=datetime.timedelta(minutes=1)
):
    """Each case takes the steps in turn, and the next begins before it ends."""
    turns = sorted(
        (2 * at + 3 * n, case, step) for at, case in enumerate(cases) for n, step in enumerate(steps)
    )
    return "".join(
        header(start + turn * pace, step.format(id=case, who=PEOPLE[case % 3], amount=case * 37 % 90 + 0.5))
        + "\n"
        for turn, case, step in turns
    )


def of_messages(*messages):
    return "".join(log4j(START, message) + "\n" for message in messages)


def listed(path, **options):
    """Each line's fields, without the empty ones."""
    return [dict(row.dropna()) for _, row in kg.inspect(path, rows=True, **options).iterrows()]
