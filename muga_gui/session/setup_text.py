"""Describes a setup, and how two setups differ, in the words of the setup panel."""

from collections.abc import Iterable
from typing import Any

from engine.core.parameters import AUTO
from engine.setups.setup import Setup
from engine.setups.variants import differing_keys
from engine.support.files import DataFile
from engine.support.wording import listing
from muga_gui.widgets.labels import capitalised, in_words, key_label, mid_sentence, name_label
from muga_gui.widgets.text import counted, number

_TELLING_KEYS = {
    "selection": ("size", "pressure", "share"),
    "crossover": ("probability",),
    "mutation": ("probability",),
}
"""A summary gives these even when they have their default values."""
_PHRASES = {
    "Mutation rate": "rate {}",
    "Crossover rate": "rate {}",
    "Entrants": "of {}",
    "A tie goes to": "ties to {}",
    "Constraint handling": "with {}",
    "Kind of gene": "{} as genes",
    "Number of items": "{} items",
    "Children each time": "{} children",
    "At a bound": "{} at bounds",
    "Topology": "{}",
}
"""How a summary words a value, where its label followed by the value would read badly."""


def value_text(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int | float):
        return number(value)
    if isinstance(value, tuple):
        return ", ".join(map(value_text, value[:3])) + "…" * (len(value) > 3)
    return "none" if value is None else value.name if isinstance(value, DataFile) else str(value)


def label_of(setup: Setup, key: str) -> str:
    """The label of a dotted key's field."""
    table, _, name = key.partition(".")
    if name in ("", "name"):
        return in_words(table)
    return key_label(table, setup[table].get("name", ""), name)


def setting_text(setup: Setup, key: str) -> str:
    """A key and its value in a few words, such as "roulette selection" or "mutation rate 0.1"."""
    table, _, name = key.partition(".")
    if key == "algorithm":
        return "recommended" if setup.algorithm == "recommended" else setup.algorithm.upper()
    if key == "all_optima":
        return "all optima" if setup.all_optima else "one optimum"
    if key == "population.first":
        return "given first population" if setup[key] else "random first population"
    if key == "islands.count":
        return counted(setup.islands, "island") if setup.islands > 1 else "no islands"
    role = table.replace("_", " ")
    if name != "name":
        return f"{mid_sentence(label_of(setup, key))} {value_text(setup[key])[:24]}"
    title = name_label(table, setup[key])
    return (
        title
        if table == "problem"
        else f"no {role}"
        if title == "None"
        else f"{mid_sentence(title)} {role}"
    )


def difference(setup: Setup, other: Setup) -> str:
    """A short name for a setup that tells it from another. It is empty if they are equal."""
    keys = differing_keys(setup, other)
    if not keys:
        return ""
    key = "problem.name" if "problem.name" in keys else keys[0]
    text = setting_text(setup, key)
    if key.endswith(".name") and not text.startswith("no "):
        text = text.removesuffix(f" {key.partition('.')[0].replace('_', ' ')}")
    return text


def changes_in_words(old: Setup, new: Setup, keys: Iterable[str]) -> str:
    """A list such as "mutation from bit flip to Gaussian and mutation rate from 0.01 to 0.1"."""

    def value(setup: Setup, key: str) -> str:
        table, _, name = key.partition(".")
        is_component = name == "name"
        return (
            mid_sentence(name_label(table, setup[key])) if is_component else value_text(setup[key])
        )

    return listing(
        f"{mid_sentence(label_of(new, key))} from {value(old, key)} to {value(new, key)}"
        for key in keys
    )


def summary(setup: Setup, table: str) -> str:
    """One table in a line: its component, and the values that matter or are unusual."""
    values, parts = setup[table], []
    if table == "stop":
        return _stop_summary(setup)
    if table == "evaluation":
        reuse = {"untouched": "changed children", "parents": "children unlike any parent"}
        return in_words(reuse.get(values["reuse"], "each genotype once"))
    if table == "islands":
        return _islands_summary(setup)
    if table == "record":
        return f"Every {counted(values['every'], 'generation').removeprefix('1 ')}"
    if table == "population":
        parts.append("Multiset" if values["kind"] == "multiset" else "Simple")
    elif table != "problem":
        parts.append(name_label(table, values["name"]))
    for key, parameter in setup.parameters(table).items():
        value, label = values[key], label_of(setup, f"{table}.{key}")
        is_unusual = value != parameter.default or key in _TELLING_KEYS.get(table, ())
        if table == "problem" and not parts:
            is_unusual = value is not None and (not parameter.applies or parameter.applies(values))
        is_shown = not parameter.hidden and (table != "population" or key not in ("kind", "size"))
        if is_unusual and is_shown and value != AUTO:
            parts.append(_phrase(label, value))
    if table == "initialisation" and (first := setup["population.first"]):
        is_whole = len(set(first)) >= setup["population.size"]
        parts = [f"{len(first):,} given", *(() if is_whole else map(mid_sentence, parts))]
    return capitalised(", ".join(parts).replace(", of ", " of "))


def _phrase(label: str, value: Any) -> str:
    text, words = value_text(value), mid_sentence(label)
    text = text if len(text) <= 30 else f"{text[:29]}…"
    if label in _PHRASES:
        return _PHRASES[label].format(text)
    is_count = type(value) is int and words.endswith("s") and " " not in words
    return words if value is True else f"{text} {words}" if is_count else f"{words} {text}"


def _islands_summary(setup: Setup) -> str:
    values = setup["islands"]
    if setup.islands == 1:
        return "None"
    if not values["migrants"]:
        return f"{setup.islands}, isolated"
    shapes = {"ring": "in a ring", "full": "all linked", "random": "linked at random"}
    return f"{setup.islands} {shapes[values['topology']]}, every {values['every']:,}"


def _stop_summary(setup: Setup) -> str:
    wordings = {"optimum": "optimum", "target": "fitness {}", "stagnation": "{} idle generations"}
    rules = [
        wordings.get(rule, f"{{}} {rule[:-1] if value == 1 else rule}").format(value_text(value))
        for rule, value in setup.stop_rules.items()
    ]
    return capitalised(" or ".join(rules) or "never")
