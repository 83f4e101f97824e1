"""The options of `kg serve`. Importing them is cheap."""

import dataclasses

from kg.options import OptionGroup, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class ServeOptions(OptionGroup):
    port: int = option(8000, "The port on 127.0.0.1; 0 takes a free one.", metavar="N", least=0, most=65535)
    timeout: float = option(30.0, "Stop a query after this long.", metavar="SECONDS", least=0.1, most=86400)
    memory: int = option(2048, "On Linux, stop a query that needs more than this.", metavar="MB", least=256)
