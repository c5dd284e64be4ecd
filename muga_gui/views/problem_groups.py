"""Sorts the problems by the kind of gene that they have."""

from collections.abc import Mapping
from functools import cache

from engine.core.registry import Component
from engine.plugins.components import Plugin
from engine.problems.ioh_suites import SUITES
from muga_gui.widgets.labels import genes_labels, in_words, name_label

_PLUGINS = "From your plug-ins"


@cache
def _built_in_heading(problem: Component) -> str:
    if problem.name in SUITES:  # They cannot be built without their optional package.
        return "Benchmark suites, with the ioh extra"
    defaults = {name: parameter.default for name, parameter in problem.parameters.items()}
    built = problem.function(**defaults)
    kind = built.encoding.name
    return "Several objectives" if built.objectives else genes_labels().get(kind) or in_words(kind)


def by_kind_of_gene(problems: Mapping[str, Component]) -> dict[str, str | None]:
    """Each problem's summary by name, under headings that have None for a summary."""
    groups: dict[str, list[str]] = {each: [] for each in (_PLUGINS, *genes_labels().values())}
    for name in sorted(problems, key=lambda name: name_label("problem", name).lower()):
        problem = problems[name]
        heading = _PLUGINS if isinstance(problem, Plugin) else _built_in_heading(problem)
        groups.setdefault(heading, []).append(name)
    listed: dict[str, str | None] = {}
    for heading, names in groups.items():
        if names:
            listed |= {heading: None, **{name: problems[name].summary for name in names}}
    return listed
