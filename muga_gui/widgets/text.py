"""Numbers and states in words."""

import html
import math

from engine.simulation.snapshot import Snapshot
from engine.simulation.wording import noun_for


def number(value: float) -> str:
    """Whole numbers in full, tiny ones to three digits, and others to seven."""
    if math.isnan(value):
        return "–"
    if abs(value) < 1e15 and value == int(value):
        return f"{value:,.0f}"
    return f"{value:.3g}" if abs(value) < 1e-3 else f"{value:,.7g}"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{number(count)} {noun_for(count, noun, plural)}"


def tooltip(text: str) -> str:
    """Text that Qt shows as it is, wrapped, even if it looks like markup."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def census(snapshot: Snapshot) -> str:
    individuals = counted(snapshot.statistics["individuals"], "individual")
    if snapshot.setup["population.kind"] == "simple":
        return individuals
    return f"{individuals} in {counted(snapshot.statistics['support'], 'genotype')}"


def best_so_far(snapshot: Snapshot) -> str:
    best, optimum = snapshot.statistics["best_ever"], snapshot.problem.optimum
    if math.isnan(best):
        return "no feasible solution yet"
    if optimum is None:
        return f"best {number(best)}"
    if snapshot.state.counters["evaluations_to_optimum"]:
        return f"best {number(best)} (optimal)"
    gap = abs(optimum - best)
    share = f", {100 * gap / abs(optimum):.2g}%" if optimum and gap < abs(optimum) / 2 else ""
    return f"best {number(best)} (gap {gap:,.5g}{share})"


def stop_sentence(snapshot: Snapshot) -> str:
    stop = snapshot.setup["stop"]
    reason = snapshot.stop_reason or ""
    causes = {
        "optimum": "the optimum was found",
        "target": "the target fitness was reached",
        "stagnation": f"the best did not improve for {stop['stagnation']} generations",
        "stalled": "no new genotype has needed evaluating for a long time",
    }
    cause = causes.get(reason) or f"the limit of {number(stop[reason])} {reason} was reached"
    return f"Stopped at generation {snapshot.generation:,}: {cause}."
