"""The stages that a setup goes through, and the tables that each reads and writes."""

from typing import NamedTuple

from engine.simulation.playback.event import Phase, StageName
from engine.simulation.playback.tables import Place
from engine.simulation.setup import Setup

PRODUCTS = {
    StageName.PARENTS: "Parents",
    StageName.SELECTION: "Mating pool",
    StageName.CROSSOVER: "Crossed",
    StageName.MUTATION: "Mutated",
    StageName.REPAIR: "Repaired",
    StageName.EVALUATION: "Evaluated",
    StageName.REPLACEMENT: "Survivors",
    StageName.RESCALING: "Rescaled",
    StageName.EXTINCTION: "Extinction",
}
"""What each stage makes."""


def product_of(phase: Phase) -> str:
    return "Feasible" if phase.only_rejects else PRODUCTS[phase.stage]


def stages_of(setup: Setup) -> list[StageName]:
    """The stages that a generation of this setup goes through."""
    optional = {
        StageName.REPAIR: bool(setup.problem.repair or setup.problem.rejecting),
        StageName.RESCALING: setup["population.kind"] == "multiset",
        StageName.EXTINCTION: setup["extinction.name"] != "none",
    }
    return [stage for stage in StageName if optional.get(stage, True)]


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
        StageName.PARENTS: [parents],
        StageName.SELECTION: [parents, pool],
        StageName.CROSSOVER: [pool, Panel("Children", children)],
        StageName.MUTATION: [newborn, Panel("Mutated children", children)],
        StageName.REPAIR: [newborn, Panel(f"{product_of(phase)} children", children)],
        StageName.EVALUATION: [newborn, offspring],
        StageName.REPLACEMENT: [parents, offspring, Panel("Survivors", survivors)],
        StageName.RESCALING: [
            Panel("Survivors", survivors, frozen=True),
            Panel("Rescaled", survivors),
        ],
        StageName.EXTINCTION: [
            Panel("Before", survivors, frozen=True),
            Panel("Archive", Place.ARCHIVE),
            Panel("After", survivors),
        ],
    }[phase.stage]
