"""Giving a setup the plug-in code that was loaded last."""

from collections.abc import Mapping, Sequence
from typing import Any

from engine.plugins.components import Plugin
from engine.plugins.loading import plugins
from engine.plugins.placeholders import Placeholder
from engine.setups.setup import Setup
from engine.stages.roles import STATISTIC, WRITABLE_ROLES


def with_current_code(setup: Setup) -> Setup:
    return with_code(setup, {plugin.key: plugin for plugin in plugins()})


def successors(before: Sequence[Plugin], after: Sequence[Plugin]) -> dict[Plugin, Plugin]:
    """Each component's new version. If one of a role left and one came, it was renamed."""
    found = {old: new for old in before for new in after if old.key == new.key}
    for role in WRITABLE_ROLES:
        left = [old for old in before if old.role == role and old not in found]
        came = [new for new in after if new.role == role and new not in found.values()]
        if len(left) == len(came) == 1:
            found[left[0]] = came[0]
    return found


def with_code(setup: Setup, versions: Mapping[str, Plugin]) -> Setup:
    """The setup with these versions of its plug-ins; the setup itself if it has them already.

    A parameter that was left at its default follows the new default. A removed one is dropped.
    A component that has no version there keeps its code. So does a placeholder, since only
    opening its file again checks that the stored genotypes fit the real code.
    """
    held, document = setup.plugins, setup.document()
    for key, old in setup.plugins.items():
        if (new := versions.get(key)) and new is not old and not isinstance(old, Placeholder):
            held[new.key] = new
            if old.role == STATISTIC:
                names = document["record"]["statistics"]
                document["record"]["statistics"] = [new.name if n == old.name else n for n in names]
                continue
            document[old.role] = {"name": new.name} | {
                name: value
                for name, value in setup.values(old.role).items()
                if name in new.parameters and not _is_default(value, old.parameters[name].default)
            }
    if held == setup.plugins:
        return setup
    del document["plugins"]
    return Setup.of(document, held=held)


def _is_default(value: Any, default: Any) -> bool:
    return bool(value == (tuple(default) if isinstance(default, list) else default))


def can_continue(old: Setup, new: Setup) -> bool:
    """Whether the genotypes of a run under `old` still mean the same under `new`."""
    return old["problem"] == new["problem"] and old.problem.encoding == new.problem.encoding
