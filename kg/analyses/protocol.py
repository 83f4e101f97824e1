"""What an analysis is. Importing a declaration is cheap, so that `kg --help` is quick."""

import dataclasses
import importlib
import importlib.util
from collections.abc import Mapping
from types import ModuleType

from kg.options import OptionGroup, option


@dataclasses.dataclass(frozen=True, kw_only=True)
class Method(OptionGroup):
    """The option that all analyses share. One with options of its own extends this."""

    paper: bool = option(False, "Follow the published method to the letter.")


@dataclasses.dataclass(frozen=True)
class Analysis:
    """A package of `kg.analyses`, which gives this as its `ANALYSIS`.

    Its module `mine` has `mine(study, options) -> Result`. Its module `views`, if it has one,
    shows that result through its `VIEWS`, a `kg.web.views.Views`.
    """

    package: str
    options: type[Method] = Method
    figures: Mapping[str, str] = dataclasses.field(default_factory=dict)  # the title of each, by name

    @property
    def name(self) -> str:
        """Also that of its files in `ontologies/` and `shapes/`."""
        return self.package.rpartition(".")[2]

    @property
    def miner(self) -> ModuleType:
        return importlib.import_module(f"{self.package}.mine")

    @property
    def views(self) -> ModuleType | None:
        name = f"{self.package}.views"
        return importlib.import_module(name) if importlib.util.find_spec(name) else None
