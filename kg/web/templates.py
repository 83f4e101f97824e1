"""Renders HTML templates, in which all text is escaped unless it is `Markup`."""

from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from kg.text import counted
from kg.web import palette
from kg.web.lettering import percent, shown

ASSETS = Path(__file__).with_name("assets")

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    optimized=False,  # each template runs once, so compiling it quickly matters more
)
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
_ENVIRONMENT.filters.update(
    shown=shown,
    counted=counted,
    percent=percent,
    number="{:,}".format,
    ink=palette.ink_on,
    kind=lambda value: type(value).__name__,
)


def render(template: Path, **context: Any) -> Markup:
    return Markup(_ENVIRONMENT.from_string(template.read_text("utf-8")).render(context))
