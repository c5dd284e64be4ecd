"""Which statistics can be plotted, and which runs and branches have curves."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from engine.simulation.statistics import COLUMNS, SAVED, SIZES
from muga_gui.session.frame import Frame, Statistics
from muga_gui.style import theme


@dataclass(frozen=True)
class PlotDefinition:
    title: str
    columns: dict[str, str]
    """Statistics and their labels. The first is drawn strongest."""
    y_label: str
    tip: str
    kind: Literal["fitness", "gap", "share", "count", "own", "front"]
    """What its values are, which decides the vertical axis."""


CHARTS = {
    "fitness": PlotDefinition(
        "Fitness", {"best": "best now", "mean": "mean", "best_ever": "best ever"}, "",
        "How good the best individual and the average one are", "fitness",
    ),
    "gap": PlotDefinition(
        "Gap to the optimum", {"best_ever": "best ever"}, "log scale",
        "How far the best ever is from the optimum, on a logarithmic axis", "gap",
    ),
    "diversity": PlotDefinition(
        "Diversity", {"genetic_diversity": "of genes", "different_alleles": "alleles left"},
        "0 is all alike", "How much the individuals differ from each other", "share",
    ),
    "population": PlotDefinition(
        "Population size", {"individuals": "individuals", "support": "support"}, "number",
        "How many individuals there are, and in how many rows", "count",
    ),
    "evaluations": PlotDefinition(
        "Evaluations", {"evaluations": "evaluations"}, "so far",
        "How often the fitness has been calculated", "count",
    ),
    "optima": PlotDefinition(
        "Optima held", {"optima_found": "genotypes", "peaks_found": "peaks"}, "number",
        "How many different optimal genotypes the population has", "count",
    ),
}  # fmt: skip
_OF_THE_FRONT = {
    "hypervolume": PlotDefinition(
        "Hypervolume", {"hypervolume": ""}, "higher is better",
        "How much of the objectives' space the front dominates, up to the reference point", "front",
    ),
    "igd": PlotDefinition(
        "Distance from the true front", {"igd": ""}, "IGD",
        "The mean distance from a point of the true front to the nearest that was found", "front",
    ),
    "front_size": PlotDefinition(
        "Size of the front", {"front_size": ""}, "points",
        "How many different trade-offs the front has", "count",
    ),
}  # fmt: skip
_OF_ONE_FITNESS = ("fitness", "gap", "optima")


_OF_TREES = {
    SIZES[1]: PlotDefinition(
        "Size", {SIZES[1]: "mean", SIZES[0]: "best now"}, "nodes",
        "How large the trees are. Growth that brings no better fitness is bloat", "count",
    ),
    SAVED: PlotDefinition(
        "Evaluations saved", {SAVED: "saved"}, "so far",
        "The children that needed no evaluation, since an equal tree had had one", "count",
    ),
}  # fmt: skip


class Source(NamedTuple):
    """A run or a branch that has curves."""

    label: str
    colour: str
    full: bool
    """Whether it shows every statistic of a plot, or only the first."""
    columns: tuple[str, ...] = COLUMNS
    """The names of the lines of its tables."""


def sources_of(frame: Frame) -> dict[Source, Statistics]:
    series = theme.colours.series
    found = {
        Source(view.label if frame.compared else "", view.colour, True, view.columns): view.history
        for view in frame.views
    }
    for place, (name, history) in enumerate(frame.other_branches.items()):
        found[Source(name, series[2 + place % (len(series) - 2)], False)] = history
    return found


def definitions_for(frame: Frame | None) -> dict[str, PlotDefinition]:
    """Return the usual plots, then one for each statistic that the runs' components add."""
    names = [name for source in sources_of(frame) for name in source.columns] if frame else []
    tip = "A value that one of this run's components records"
    usual = CHARTS
    if frame and frame.setup.problem.objectives:
        usual = {name: each for name, each in _OF_THE_FRONT.items() if name in names}
        usual |= {name: each for name, each in CHARTS.items() if name not in _OF_ONE_FITNESS}
    usual = usual | {name: each for name, each in _OF_TREES.items() if name in names}
    return usual | {
        f"own {name}": PlotDefinition(_title(name), {name: ""}, "", tip, "own")
        for name in names
        if name not in (*COLUMNS, *_OF_THE_FRONT, *SIZES, SAVED)
    }


def _title(name: str) -> str:
    """Return "Mutation step" for `mutation.step`, and "Median" for `statistic.median`."""
    return name.removeprefix("statistic.").replace(".", " ").replace("_", " ").capitalize()
