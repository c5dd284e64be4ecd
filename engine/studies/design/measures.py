"""The measures that a study can take of a run."""

from dataclasses import dataclass
from typing import Literal

from engine.simulation.statistics import is_own

TARGET_DISTANCES = tuple(10 ** (fifths / 5) for fifths in range(10, -41, -1))
"""The 51 distances from the optimum, 1e2 to 1e-8, that are the usual targets on BBOB."""


@dataclass(frozen=True)
class Measure:
    label: str
    column: str = ""
    """The column of a run's history that ends in this value, if there is one."""
    better: Literal["fitter", "higher", "lower", ""] = ""
    """The side that is better. It is empty for a measure that only describes a run."""


OF_THE_FRONT = {
    "hypervolume": Measure("Hypervolume", "hypervolume", "higher"),
    "igd": Measure("Distance from the true front (IGD)", "igd", "lower"),
    "front_size": Measure("Size of the front", "front_size"),
}


class _Measures(dict[str, Measure]):
    def __missing__(self, name: str) -> Measure:
        """Each statistic that a component adds, such as `mutation.step`, is a measure too."""
        if not is_own(name):
            raise KeyError(name)
        return OF_THE_FRONT.get(name) or Measure(name, name)


MEASURES = _Measures({
    "best_fitness": Measure("Best fitness ever", "best_ever", "fitter"),
    "final_best_fitness": Measure("Best in the current population", "best", "fitter"),
    "kept_fitness": Measure("Best fitness kept at the end", "", "fitter"),
    "mean_fitness": Measure("Mean fitness", "mean", "fitter"),
    "success": Measure("Success rate", "", "higher"),
    "evaluations_to_target": Measure("Evaluations to the target", "", "lower"),
    "targets_reached": Measure("Share of the targets reached", "", "higher"),
    "optima_found": Measure("Optima held", "optima_found", "higher"),
    "peaks_found": Measure("Peaks held", "peaks_found", "higher"),
    "evaluations": Measure("Evaluations", "evaluations"),
    "generations": Measure("Generations"),
    "individuals": Measure("Individuals", "individuals"),
    "support": Measure("Support", "support"),
    "genetic_diversity": Measure("Genetic diversity", "genetic_diversity"),
    "different_alleles": Measure("Different alleles", "different_alleles"),
    "extinctions": Measure("Extinctions", "extinctions"),
    "seconds": Measure("Seconds", "", "lower"),
})  # fmt: skip
OF_ONE_FITNESS = (
    *(name for name, measure in MEASURES.items() if measure.better == "fitter"),
    *("success", "evaluations_to_target", "targets_reached", "optima_found", "peaks_found"),
)
