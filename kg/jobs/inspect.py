"""`kg inspect`: how a log would be read, without building."""

import pyarrow as pa

from kg.ingest.listing import listing
from kg.jobs.options import InspectOptions
from kg.sources.registry import Given, classify


def inspect(given: Given, options: InspectOptions) -> pa.Table:
    return listing(classify(given, options), options)
