"""Notices that a setup holds a function which has since been defined again."""

import inspect
from collections.abc import Iterable, Mapping

from engine.core import registry
from engine.core.registry import Component
from engine.plugins.components import Plugin
from engine.plugins.placeholders import Placeholder


def outdated_plugins(components: Iterable[Component] | Mapping[str, Component]) -> list[str]:
    """Returns a sentence for each component whose name now stands for different code."""
    sentences = []
    for held in components.values() if isinstance(components, Mapping) else components:
        if isinstance(held, Placeholder) or not isinstance(held, Plugin):
            continue
        latest = registry.components(held.role).get(held.name)
        if isinstance(latest, Plugin) and _differ(held, latest):
            sentences.append(
                f"The {held.role} '{held.name}' was defined again after this setup was made, and "
                "the setup still holds the old function. To use the new one, make the setup "
                "again with engine.load."
            )
    return sentences


def _differ(old: Plugin, new: Plugin) -> bool:
    """A cell or file that was run again without an edit gives an equal function."""
    has_closure = bool(getattr(old.code.function, "__closure__", None))
    return old is not new and (has_closure or _definition(old) != _definition(new))


def _definition(plugin: Plugin) -> tuple[object, ...]:
    code = plugin.code
    defaults = {name: each.default for name, each in plugin.parameters.items()}
    problem = plugin.function(**defaults) if plugin.role == "problem" else None
    return (
        code.source.text,
        code.file and code.file.neighbours,
        [inspect.unwrap(each.function).__code__ for each in plugin.codes],
        defaults,
        problem and (problem.encoding, problem.goal, problem.optimum),
    )
