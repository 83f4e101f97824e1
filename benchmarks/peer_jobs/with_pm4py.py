"""Read an XES log and discover its heuristics net. pm4py reads with r4pm where that is installed."""

import sys

import pm4py

print(len(pm4py.discover_heuristics_net(pm4py.read_xes(sys.argv[1])).nodes))
