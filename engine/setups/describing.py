"""A setup's algorithm in one line."""

from engine.setups.algorithms import departures
from engine.setups.setup import Setup
from engine.stages.roles import OPERATOR_ROLES

_USUAL = {"initialisation": "random", "breeding": "mating"}


def algorithm_line(setup: Setup) -> str:
    """Its name, whether it was changed, and the stages that really run."""
    stages = [f"{setup['population.kind']} population of {setup['population.size']:,}"]
    for role in setup.roles_in_use:
        name = setup[role]["name"]
        if name not in ("none", _USUAL.get(role)):
            stages.append(f"{name} {OPERATOR_ROLES[role].title.lower()}")
    changed = departures(setup.tables, setup.algorithm, setup.problem, setup.all_optima)
    changes = f" with changes to {', '.join(changed)}" if changed else ""
    return (
        f"{setup.algorithm}{' for every optimum' * setup.all_optima}{changes}: {', '.join(stages)}"
    )
