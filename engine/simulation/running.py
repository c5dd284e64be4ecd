"""A whole run in one call."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.core.errors import InputError
from engine.simulation.history import Columns
from engine.simulation.setup import Setup
from engine.simulation.simulation import Simulation
from engine.simulation.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Result:
    summary: dict[str, Any]
    history: Columns
    final: Snapshot
    """The last generation's rows."""


def check_it_ends(setup: Setup) -> None:
    """Refuse a run that nobody is there to pause and that no rule could ever stop."""
    stop = setup["stop"]
    rules = {rule for rule, value in stop.items() if value is not None and value is not False}
    cause = "there is no stop rule"
    setup.problem.settle()
    if "optimum" in rules and setup.problem.optimum is None:
        rules.remove("optimum")
        cause = "this problem's optimum is not known"
    if "extinctions" in rules and setup["extinction.name"] == "none":
        rules.remove("extinctions")
        cause = 'extinction.name is "none"'
    if not rules:
        raise InputError(
            f"stop: the run would never end, since {cause}. "
            "Add stop.generations, stop.evaluations or stop.seconds.",
            "stop",
        )


def progress(simulation: Simulation) -> float:
    """How near the nearest countable stop rule is, from 0 to 1."""
    run, stop = simulation.core, simulation.setup["stop"]
    reached = {
        "generations": run.generation,
        "evaluations": run.evaluations,
        "seconds": simulation.seconds,
        "extinctions": run.extinctions,
    }
    return min(1.0, max((n / stop[rule] for rule, n in reached.items() if stop[rule]), default=0.0))


def run(setup: Setup, on_progress: Callable[[Simulation], object] | None = None) -> Result:
    """Evolve until a stop rule is met. `on_progress` is called about 50 times a second."""
    check_it_ends(setup)
    simulation = Simulation(setup)
    while simulation.advance():
        if on_progress:
            on_progress(simulation)
    final = simulation.snapshot()
    return Result(final.summary, simulation.history, final)
