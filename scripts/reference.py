"""Writes docs/reference.md from the registry: `python -m scripts.reference`."""

from collections.abc import Mapping
from pathlib import Path

import resources
from engine.core.encoding import Encoding
from engine.core.parameters import Parameter
from engine.core.registry import all_components
from engine.setups.algorithms import ALGORITHMS
from engine.setups.tables import PLAIN_TABLES
from engine.stages.roles import OPERATOR_ROLES, ROLES

PAGE = Path(__file__).parents[1] / "docs/reference.md"


def _keys(parameters: Mapping[str, Parameter]) -> list[str]:
    lines = ["| Key | Default | Takes | Meaning |", "|---|---|---|---|"]
    for name, each in parameters.items():
        default = str(each.default).lower() if isinstance(each.default, bool) else each.default
        shown = "" if default in (None, "") else f"`{default}`"
        cells = f"`{name}`", shown, each.accepts, each.help
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return [*lines, ""] if parameters else []


def reference() -> str:
    lines = ["# Reference", "", "Every component and key of a [setup](setups.md).", ""]
    lines += ["## algorithm", "", "| Name | Is |", "|---|---|"]
    lines += [*(f"| `{name}` | {summary} |" for name, summary in ALGORITHMS.items()), ""]
    for role in ROLES:
        lines += [f"## [{role}]", ""]
        lines += [OPERATOR_ROLES[role].summary, ""] if role in OPERATOR_ROLES else []
        for component in all_components(role):
            name = component.name
            only = ", ".join(kind.name for kind in component.encodings if kind is not Encoding)
            lines += [f"### {name}" + (f" ({only})" if only else ""), "", component.description, ""]
            lines += _keys(component.parameters)
    for table, parameters in PLAIN_TABLES.items():
        lines += [f"## [{table}]", "", *_keys(parameters)]
    for kind in ("presets", "studies"):
        lines += [f"## {kind.capitalize()}", "", "| Name | Is |", "|---|---|"]
        lines += [f"| `{name}` | {text} |" for name, text in resources.catalogue(kind).items()]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
