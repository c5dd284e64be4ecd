"""Everything that a setup can name, as plain data."""

from typing import Any

import resources
from engine.core.encoding import Encoding
from engine.core.registry import Component, all_components
from engine.setups.algorithms import ALGORITHMS
from engine.setups.presets import described_presets
from engine.stages.roles import OPERATOR_ROLES


def _described(component: Component) -> dict[str, Any]:
    return {
        "name": component.name,
        "summary": component.summary,
        "encodings": [kind.name for kind in component.encodings if kind is not Encoding],
        "parameters": [
            {"name": name, "default": each.default, "accepts": each.accepts, "help": each.help}
            for name, each in component.parameters.items()
        ],
    }


def catalogue() -> dict[str, Any]:
    def role(name: str) -> list[dict[str, Any]]:
        return [_described(component) for component in all_components(name)]

    return {
        "algorithms": [{"name": name, "summary": text} for name, text in ALGORITHMS.items()],
        "problems": role("problem"),
        "operators": {name: role(name) for name in OPERATOR_ROLES},
        "presets": [
            {key: getattr(preset, key) for key in ("name", "summary", "title", "topic")}
            for preset in described_presets().values()
        ],
        "studies": [{"name": n, "summary": s} for n, s in resources.catalogue("studies").items()],
    }
