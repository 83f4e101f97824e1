"""Logs for the pictures, and ways to read what was drawn."""

import json
import re
from xml.etree import ElementTree

import pandas as pd

HOSTILE = [
    "<script>alert(1)</script>",
    "</script><!--",
    "<img src=x onerror=alert(1)>",
    r"\N \G \l \n",
    "ends with \\",
    r"say \"ok\"",
    "<<b>bold</b>>",
    "&lt; &amp; &#65;",
    '" ] ; x -> y [ "',
    "{{ 7 * 7 }} ${x}",
    "> } DROP ALL #",
    "審査を開始",
    "אישור בקשה (1)",
    "مراجعة الطلب",
]


def roles():
    """Clerks open and close, and experts check and rate, in either order. One clerk checks once.

    Check is directly followed by Rate 30 times and the reverse 20 times, so its dependency is 10 / 51.
    An expert's step takes an hour and a clerk's a minute. Only the first expert escalates.
    """
    rows = []
    for case in range(50):
        clerk, expert = f"clerk{case % 4}", f"expert{case % 3}"
        steps = [("Check", clerk if case == 7 else expert), ("Rate", expert)][:: 1 if case < 30 else -1]
        steps = [("Open", clerk), *steps, *[("Escalate", expert)] * (case % 15 == 0), ("Close", clerk)]
        time = pd.Timestamp("2024-01-01") + pd.Timedelta(days=case)
        for activity, who in steps:
            time += pd.Timedelta(minutes=1 if activity in ("Open", "Close") else 60)
            rows.append((case, activity, who, time))
    return pd.DataFrame(rows, columns=["case", "activity", "originator", "timestamp"])


def marks(figure, kind):
    return ElementTree.fromstring(figure._repr_svg_()).findall(f".//{{*}}g[@class='{kind}']")


def texts(mark):
    return [text.text for text in mark.findall("{*}text")]


def boxes(figure):
    """The lines of text in each box, by its name."""
    return {node.findtext("{*}title"): texts(node) for node in marks(figure, "node")}


def arrows(figure, *, dashed=None):
    """Each arrow's source, target and label."""
    names = {node.get("data-node"): node.findtext("{*}title") for node in marks(figure, "node")}
    return {
        (names[edge.get("data-from")], names[edge.get("data-to")], "".join(texts(edge)))
        for edge in marks(figure, "edge")
        if dashed in (None, "stroke-dasharray" in edge.find("{*}path").attrib)
    }


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page.decode())[1])


def bounds(mark):
    """The left, top, right and bottom of a box."""
    outline = mark[0].get("points") or mark[0].get("d")
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", outline)]
    return min(numbers[::2]), min(numbers[1::2]), max(numbers[::2]), max(numbers[1::2])
