"""The types of object: their attributes, their relations and their life cycles."""

from kg.analyses.protocol import Analysis

ANALYSIS = Analysis(
    __name__, figures={"classes": "Types, attributes and relations", "life-cycles": "Life cycles"}
)
