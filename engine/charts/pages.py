"""Fills the HTML templates in which figures are drawn."""

from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import resources
from engine.charts.figures import heat_colours
from engine.charts.svg import Drawing


def render(template: str, **values: Any) -> str:
    """Fill a template of `resources/report`. Users' text is escaped."""
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(resources.FOLDER / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"Drawing": Drawing, "heat_colours": heat_colours, "zip": zip}
    return templates
