"""The edges of the process model that the concept rules read."""

import dataclasses
from typing import Literal

from kg.analyses.protocol import Analysis, Method
from kg.options import option


@dataclasses.dataclass(frozen=True, kw_only=True)
class TransitionOptions(Method):
    model: Literal["fuzzy", "dependency"] = option("fuzzy", "The process model that concepts are read from.")


ANALYSIS = Analysis(__name__, TransitionOptions)
