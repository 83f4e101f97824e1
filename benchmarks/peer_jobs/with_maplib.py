"""CSV to N-Triples with maplib: five triples per event, in no order."""

import sys

import polars as pl
from maplib import Model

TEMPLATE = """
@prefix kg: <https://w3id.org/log2kg#> .
kg:EventTemplate [ ottr:IRI ?event, ottr:IRI ?case, ottr:IRI ?activity, ottr:IRI ?originator, ?timestamp
    ] :: {
  ottr:Triple(?event, a, kg:Event),
  ottr:Triple(?event, kg:case, ?case),
  ottr:Triple(?event, kg:activity, ?activity),
  ottr:Triple(?event, kg:originator, ?originator),
  ottr:Triple(?event, kg:time, ?timestamp)
} .
"""

source, output = sys.argv[1:]
log = pl.read_csv(source, try_parse_dates=True).with_row_index("event")
names = ("event", "case", "activity", "originator")
model = Model()
model.add_template(TEMPLATE)
model.map(
    "https://w3id.org/log2kg#EventTemplate",
    log.with_columns(pl.format(f"https://example.org/{name}/{{}}", name).alias(name) for name in names),
)
model.write(output, format="ntriples")
