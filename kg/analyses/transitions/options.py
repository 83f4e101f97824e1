"""The choice of the process model."""

import dataclasses
from typing import Literal

from kg.analyses.protocol import Method
from kg.options import option


@dataclasses.dataclass(frozen=True, kw_only=True)
class TransitionOptions(Method):
    model: Literal["fuzzy", "dependency"] = option("fuzzy", "The process model that concepts are read from.")
