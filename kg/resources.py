"""The ontologies, queries and shapes: inside the installed package, or at the top of a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_HOME = _PACKAGE if (_PACKAGE / "shapes").is_dir() else _PACKAGE.parent

ONTOLOGIES = _HOME / "ontologies"
QUERIES = _HOME / "queries"
RULES = QUERIES / "rules"
SHAPES = _HOME / "shapes"
