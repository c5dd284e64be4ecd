"""The stages that a setup goes through, and the tables that each reads and writes."""

from typing import NamedTuple

from engine.core.trace import Stage
from engine.simulation.playback.event import Phase
from engine.simulation.playback.tables import Place
from engine.simulation.setup import Setup

PRODUCTS = {
    Stage.PARENTS: "Parents",
    Stage.SELECTION: "Mating pool",
    Stage.CROSSOVER: "Crossed",
    Stage.MUTATION: "Mutated",
    Stage.REPAIR: "Repaired",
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
    optional = {
        Stage.REPAIR: bool(setup.problem.repair or setup.problem.rejecting),
        Stage.RESCALING: setup["population.kind"] == "multiset",
        Stage.EXTINCTION: setup["extinction.name"] != "none",
    }
    return [stage for stage in Stage if optional.get(stage, True)]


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
        Stage.SELECTION: [parents, pool],
        Stage.CROSSOVER: [pool, Panel("Children", children)],
        Stage.MUTATION: [newborn, Panel("Mutated children", children)],
        Stage.REPAIR: [newborn, Panel(f"{product_of(phase)} children", children)],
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
