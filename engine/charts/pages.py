"""Fills the HTML templates in which figures are drawn."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

import resources
from engine.charts.figures import Figure, heat_colours
from engine.charts.svg import Drawing, Heading

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def render(template: str, **values: Any) -> str:
    """Fill a template of `resources/report`. Users' text is escaped."""
    return _templates().get_template(template).render(values)


def as_svg(figure: Figure) -> str:
    """Returns a figure as a file of its own, which looks as it does in a printed report."""
    text = render("figure.svg", figure=figure, style=_style_for_files())
    return _NOT_IN_XML.sub(" ", text).lstrip()


@cache
def _style_for_files() -> str:
    """Drawing programs know no CSS variables, so each gets its first value, the light one."""
    colours = dict(re.findall(r"(--\w+): (#\w+)", render("report.css"))[::-1])
    return re.sub(r"var\((--\w+)\)", lambda found: colours[found[1]], render("figure.css"))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(resources.FOLDER / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "Drawing": Drawing,
        "Heading": Heading,
        "heat_colours": heat_colours,
        "zip": zip,
    }
    return templates
