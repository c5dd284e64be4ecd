"""Phrases that describe the state of a run."""

import math

from engine.simulation.snapshot import Snapshot
from muga_gui.widgets.text import counted, number


def census(snapshot: Snapshot) -> str:
    individuals = counted(snapshot.statistics["individuals"], "individual")
    if snapshot.setup["population.kind"] == "simple":
        return individuals
    return f"{individuals} in {counted(snapshot.statistics['support'], 'genotype')}"


def best_ever(snapshot: Snapshot) -> str:
    """Describe the best feasible fitness of the whole run, and its gap to the optimum."""
    best, optimum = snapshot.statistics["best_ever"], snapshot.optimum
    if math.isnan(best):
        return "no feasible solution yet"
    if snapshot.problem.noisy:
        error = snapshot.best_error
        spread = "(one noisy evaluation)" if error is None else f"± {error:.2g}"
        return f"best ever {best:,.5g} {spread}"
    text = f"best ever {number(best)}"
    if optimum is None:
        return text
    if snapshot.findings.evaluations_to_optimum:
        return f"{text} (optimal)"
    gap = abs(optimum - best)
    share = f", {100 * gap / abs(optimum):.2g}%" if optimum and gap < abs(optimum) / 2 else ""
    return f"{text} (gap {gap:,.5g}{share})"


def best_now(snapshot: Snapshot) -> str:
    """Describe the fitness of the population's fittest row."""
    text = f"best now {number(snapshot.statistics['best'])}"
    if not snapshot.feasible[snapshot.best_row]:
        return f"{text} (infeasible)"
    return f"{text} (with noise)" if snapshot.problem.noisy else text


def stop_sentence(snapshot: Snapshot) -> str:
    stop = snapshot.setup["stop"]
    reason = snapshot.stop_reason or ""
    causes = {
        "optimum": "the optimum was found",
        "target": "the target fitness was reached",
        "stagnation": f"the best ever did not improve for {stop['stagnation']} generations",
        "stalled": "no new genotype has needed evaluating for a long time",
    }
    cause = causes.get(reason) or f"the limit of {number(stop[reason])} {reason} was reached"
    return f"Stopped at generation {snapshot.generation:,}: {cause}."
