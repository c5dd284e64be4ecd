"""Phrases that describe the state of a run."""

import math
from collections.abc import Sequence
from pathlib import Path

from engine.core.constraints import METHOD_KEYS
from engine.core.objectives import ranks_in, text_of
from engine.setups.presets import described_presets
from engine.setups.variants import differing_keys
from engine.simulation.snapshot import Snapshot
from engine.support.files import DataFile
from muga_gui.session.frame import Frame, RunView
from muga_gui.widgets.labels import capitalised, name_label
from muga_gui.widgets.text import counted, number

_HANDLING = tuple(f"problem.{key}" for key in (*METHOD_KEYS, "constraint"))


def census(snapshot: Snapshot) -> str:
    individuals = counted(snapshot.statistics["individuals"], "individual")
    if snapshot.setup.islands > 1:
        return f"{individuals} on {snapshot.setup.islands} islands"
    if snapshot.setup["population.kind"] == "simple":
        return individuals
    return f"{individuals} in {counted(snapshot.statistics['support'], 'genotype')}"


def best_ever(snapshot: Snapshot, with_gap: bool = True) -> str:
    """Describe the best feasible fitness of the whole run, and its gap to the optimum."""
    best, optimum = snapshot.statistics["best_ever"], snapshot.optimum
    if snapshot.problem.objectives and snapshot.has_solution:
        return f"hypervolume {number(snapshot.statistics['hypervolume'])}"
    if math.isnan(best):
        least = snapshot.least_violation
        nearest = "" if least is None else f" (least violation {number(least)})"
        return f"no feasible solution yet{nearest}"
    if snapshot.problem.noisy:
        error = snapshot.best_error
        spread = "(one noisy evaluation)" if error is None else f"± {error:.2g}"
        return f"best ever {best:,.5g} {spread}"
    text = f"best ever {number(best)}"
    if optimum is None or not with_gap:
        return text
    if snapshot.findings.evaluations_to_optimum:
        return f"{text} (optimal)"
    gap = abs(optimum - best)
    share = f", {100 * gap / abs(optimum):.2g}%" if optimum and gap < abs(optimum) / 2 else ""
    return f"{text} (gap {gap:,.5g}{share})"


def best_now(snapshot: Snapshot) -> str:
    """Describe the fitness of the population's fittest row."""
    if snapshot.problem.is_constrained and not snapshot.feasible.any():
        return f"best now is infeasible, by {number(snapshot.violation[snapshot.best_row])}"
    if snapshot.problem.objectives:
        return f"{counted(snapshot.statistics['front_size'], 'point')} on the front"
    text = f"best now {number(snapshot.statistics['best'])}"
    if not snapshot.feasible[snapshot.best_row]:
        return f"{text} (infeasible)"
    return f"{text} (with noise)" if snapshot.problem.noisy else text


def stop_sentence(snapshot: Snapshot) -> str:
    stop = snapshot.setup["stop"]
    reason = snapshot.stop_reason or ""
    best = "front" if snapshot.problem.objectives else "best ever"
    causes = {
        "optimum": "the optimum was found",
        "target": "the target fitness was reached",
        "stagnation": f"the {best} did not improve for {stop['stagnation']} generations",
        "exhausted": "every possible genotype has been evaluated",
        "stalled": "no new genotype has needed evaluating for a long time",
    }
    cause = causes.get(reason) or f"the limit of {counted(stop[reason], reason[:-1])} was reached"
    return f"Stopped at generation {snapshot.generation:,}: {cause}."


def setup_title(frame: Frame) -> str:
    """Name the open setup: by its file, its preset's title, or else its problem."""
    if frame.file:
        return frame.file.name
    if frame.origin:
        preset = described_presets().get(frame.origin)
        name = preset.title if preset else Path(frame.origin).name
        return name if frame.source else f"{name} (changed)"
    file = frame.setup["problem"].get("file")
    name = name_label("problem", frame.setup["problem.name"])
    return f"{name}: {file.name}" if isinstance(file, DataFile) else name


def aim_sentence(snapshot: Snapshot) -> str:
    rises = snapshot.problem.goal == "max"
    if snapshot.problem.objectives:
        return f"{'Higher' if rises else 'Lower'} is better in each objective."
    if snapshot.optimum is None:
        return f"{'Higher' if rises else 'Lower'} fitness is better, and the optimum is not known."
    verb = "rises" if rises else "falls"
    return f"It is solved when the fitness {verb} to {number(snapshot.optimum)}."


def has_optimum_now(snapshot: Snapshot) -> bool:
    return snapshot.problem.noisy or bool(snapshot.optimal.any())


def race_sentence(left: RunView, right: RunView) -> str:
    """Say which of two runs is ahead. It is empty if neither is, or their problems differ."""
    views, (one, other) = (left, right), (left.snapshot, right.snapshot)
    if any(
        key not in _HANDLING and key.startswith("problem.")
        for key in differing_keys(one.setup, other.setup)
    ):
        return ""
    costs = [view.snapshot.findings.evaluations_to_optimum or math.inf for view in views]
    scores = [view.snapshot.findings.best_score for view in views]
    if costs[0] != costs[1] and not (max(costs) == math.inf and _could_catch_up(views, costs)):
        said = f"{views[costs.index(min(costs))].label} solved it with fewer evaluations"
    elif scores[0] != scores[1] and costs.count(math.inf):
        said = f"{views[scores.index(max(scores))].label} is ahead"
    else:
        return ""
    return f"{capitalised(said)}, but another seed may change that."


def _could_catch_up(views: Sequence[RunView], costs: Sequence[float]) -> bool:
    unsolved = views[costs.index(math.inf)].snapshot
    return bool(unsolved.statistics["evaluations"] < min(costs))


def goal_sentence(snapshot: Snapshot) -> tuple[str, str]:
    """Say how near the problem is to being solved. The first text is empty until it has been."""
    best, evaluations = snapshot.statistics["best_ever"], snapshot.findings.evaluations_to_optimum
    if snapshot.optimum is not None and evaluations:
        optimum, cost = number(snapshot.optimum), counted(evaluations, "evaluation")
        lost = "" if has_optimum_now(snapshot) else " That individual has died; see Best ever."
        return "Solved.", f"The fitness reached the optimum, {optimum}, after {cost}.{lost}"
    if snapshot.problem.objectives and snapshot.has_solution:
        found = f"{snapshot.front_text}, measured from {text_of(snapshot.reference_point)}"
        return "", f"{aim_sentence(snapshot)} The run has {found}."
    if math.isnan(best):
        return "", f"{aim_sentence(snapshot)} No feasible solution has been found yet."
    return "", f"{aim_sentence(snapshot)} The best so far is {number(best)}."


def row_sentence(snapshot: Snapshot, row: int, subject: str) -> str:
    """Read one row of the table aloud. `subject` is a phrase such as "The fittest row"."""
    copies, first = int(snapshot.copies[row]), int(snapshot.copies[:row].sum())
    fitness = number(snapshot.fitness[row])
    breaks = "" if snapshot.feasible[row] else " It is infeasible."
    if snapshot.problem.objectives:
        rank = ranks_in(snapshot.state.population.score[row : row + 1])[0]
        place = breaks or f" It is in front {rank:.0f}."
        held = f"{copies:,} copies, and " * (copies > 1)
        return f"{subject} has {held}the objectives {text_of(snapshot.objectives[row])}.{place}"
    if copies == 1:
        return f"{subject} is one individual, with index {first:,} and fitness {fitness}.{breaks}"
    indexes = f"{first:,} {'and' if copies == 2 else 'to'} {first + copies - 1:,}"
    return (
        f"{subject} has {copies:,} copies: equal individuals with indexes {indexes}, "
        f"each of fitness {fitness}.{breaks}"
    )
