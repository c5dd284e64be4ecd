"""The stages that a setup goes through, and the tables that each reads and writes."""

from typing import NamedTuple

from engine.core.trace import Stage
from engine.playback.event import Phase
from engine.playback.tables import Place
from engine.setups.setup import Setup
from engine.stages.roles import OPERATOR_ROLES

PRODUCTS = {
    Stage.PARENTS: "Parents",
    Stage.BREEDING: "Children",
    Stage.SELECTION: "Mating pool",
    Stage.CROSSOVER: "Crossed",
    Stage.MUTATION: "Mutated",
    Stage.REPAIR: "Repaired",
    Stage.LOCAL_SEARCH: "Improved",
    Stage.EVALUATION: "Evaluated",
    Stage.REPLACEMENT: "Survivors",
    Stage.RESCALING: "Rescaled",
    Stage.EXTINCTION: "Extinction",
}
"""What each stage makes."""


def product_of(phase: Phase) -> str:
    return "Feasible" if phase.only_rejects else PRODUCTS[phase.stage]


def stages_of(setup: Setup) -> list[Stage]:
    """The stages that a generation of this setup goes through."""
    used = {OPERATOR_ROLES[role].stage: setup[role]["name"] for role in setup.roles_in_use}
    if Stage.SELECTION in used:
        del used[Stage.BREEDING]  # its parts are the stages
    # A multiset's rescaling is shown even if it does nothing, since the paper has it.
    stages = {stage for stage, name in used.items() if name != "none" or stage == Stage.RESCALING}
    stages |= {Stage.PARENTS, Stage.EVALUATION}
    if setup.problem.repair or setup.problem.rejecting:
        stages.add(Stage.REPAIR)
    return [stage for stage in Stage if stage in stages]


class Panel(NamedTuple):
    """A table that a stage reads or writes."""

    title: str
    place: Place
    frozen: bool = False
    """Whether it is shown as it was when the stage began, since the stage changes it in place."""


def panels_of(phase: Phase) -> list[Panel]:
    """The stage's inputs, then its output."""
    parents, pool = Panel("Parents", Place.PARENTS), Panel("Mating pool", Place.POOL)
    children, survivors = Place.CHILDREN, Place.SURVIVORS
    offspring = Panel("Offspring", phase.scene.offspring)
    newborn = Panel("Children", children, frozen=True)
    return {
        Stage.PARENTS: [parents],
        Stage.BREEDING: [parents, Panel("Children", children)],
        Stage.SELECTION: [parents, pool],
        Stage.CROSSOVER: [pool, Panel("Children", children)],
        Stage.MUTATION: [newborn, Panel("Mutated children", children)],
        Stage.REPAIR: [newborn, Panel(f"{product_of(phase)} children", children)],
        Stage.LOCAL_SEARCH: [newborn, Panel("Improved children", children)],
        Stage.EVALUATION: [newborn, offspring],
        Stage.REPLACEMENT: [parents, offspring, Panel("Survivors", survivors)],
        Stage.RESCALING: [
            Panel("Survivors", survivors, frozen=True),
            Panel("Rescaled", survivors),
        ],
        Stage.EXTINCTION: [
            Panel("Before", survivors, frozen=True),
            Panel("Archive", Place.ARCHIVE),
            Panel("After", survivors),
        ],
    }[phase.stage]
