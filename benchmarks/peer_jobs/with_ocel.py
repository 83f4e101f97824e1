"""Read an OCEL 2.0 log, and do nothing with it. pm4py reads with r4pm where that is installed."""

import sys

import pm4py

print(len(pm4py.read_ocel2_json(sys.argv[1]).relations))
