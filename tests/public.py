"""Other people's logs and labels, which live beside the checkout and never in it."""

import json
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("KG_PUBLIC_DATA", Path(__file__).parents[2] / "shared"))
_INDEX = FOLDER / "logs" / "logs.json"
LOGS = json.loads(_INDEX.read_text()) if _INDEX.exists() else {}


def public(relative):
    """The path of a public file; skips the test where it is absent."""
    if not (FOLDER / relative).exists():
        pytest.skip(f"the public file {relative} is absent: point KG_PUBLIC_DATA at its folder")
    return FOLDER / relative
