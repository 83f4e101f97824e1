"""Discover an XES log's Declare model and check the log against it. Prints the seconds of each step."""

import itertools
import json
import sys
import time

import pm4py

marks = [time.perf_counter()]
log = pm4py.read_xes(sys.argv[1])
marks.append(time.perf_counter())
model = pm4py.discover_declare(log)
marks.append(time.perf_counter())
pm4py.conformance_declare(log, model)
marks.append(time.perf_counter())
print(json.dumps([end - start for start, end in itertools.pairwise(marks)]))
