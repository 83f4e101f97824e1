"""Business rules: what is true of nearly every case, and could not be so by chance."""

import dataclasses

from kg.analyses.protocol import Analysis, Method
from kg.options import option


@dataclasses.dataclass(frozen=True, kw_only=True)
class RuleOptions(Method):
    tolerance: float = option(
        0.02, "Propose a business rule if at most this share of its cases break it.", least=0, most=0.25
    )


ANALYSIS = Analysis(__name__, RuleOptions)
