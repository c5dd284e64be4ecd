"""Finds the calls of a plug-in that lie behind an event."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.trace import Stage
from engine.playback.boundaries import StageStart
from engine.playback.event import Event
from engine.playback.events.crossover import Copying, Mating
from engine.playback.events.evaluation import Evaluation
from engine.playback.events.extinction import Newcomer
from engine.plugins.fitness import PythonProblem
from engine.plugins.invocation import Invocation


@dataclass(frozen=True)
class Calls:
    """Every call that one stage made of a plug-in, and the one to show first."""

    invocations: tuple[Invocation, ...]
    chosen: int = 0
    remark: str = ""


def calls_behind(event: Event) -> Calls | None:
    """Returns None if no plug-in had a part in the event.

    A call that changed nothing has no event, so the stage's other calls come too.
    """
    role = "problem" if event.phase.stage == Stage.EVALUATION else event.stage
    if isinstance(event, Newcomer):
        role = "initialisation"
    if role == "problem" and event.kind == "summary" and _adapts(event):
        role = "adaptation"  # it is called once the children have their fitness
    calls = tuple(call for call in event.scene.calls if call.code.role == role)
    is_copy = isinstance(event, Copying) or (isinstance(event, Mating) and not event.crossed)
    if not calls or is_copy:
        return None
    last = event.scene.calls[-1]
    if last.is_last_kept and event.notes_read > last.notes and not isinstance(event, Evaluation):
        return None  # its own call may be among those that were not kept
    if role == "adaptation":
        return Calls(calls)
    begun = sum(call.notes < event.notes_read for call in calls)
    if isinstance(event, StageStart):
        return Calls(calls, min(begun, len(calls) - 1))
    if isinstance(event, Evaluation):
        return _scoring(event, calls, begun)
    is_summary = event.kind == "summary"
    return Calls(calls, max(0, begun - 1)) if role != "problem" or is_summary else None


def _adapts(event: Event) -> bool:
    return any(call.code.role == "adaptation" for call in event.scene.calls)


def _scoring(event: Evaluation, calls: tuple[Invocation, ...], begun: int) -> Calls | None:
    """A batch is scored before any of it is noted, so a row is known by its genes and fitness."""
    problem, found = event.scene.problem, None
    assert isinstance(problem, PythonProblem)
    alone = problem.invocation(event.entry.genes[np.newaxis], (0, range(1)))
    genes, fitness = _as_rows(alone)[0], problem.sign * event.entry.score
    for place in reversed(range(begun)):
        rows = np.flatnonzero((_as_rows(calls[place]) == genes).all(axis=1))
        if len(rows):
            remark = f"{event.entry.label} is row {rows[0]:,} of the batch." * problem.batch
            if fitness in np.ravel(calls[place].result):
                return Calls(calls, place, remark)
            found = found or Calls(calls, place, remark)
    return found


def _as_rows(call: Invocation) -> NDArray[Any]:
    genes = call.arguments["genes"]
    if isinstance(genes, dict):  # named variables come as one value each, or in a batch as columns
        genes = np.array([*genes.values()], object).T
    return np.atleast_2d(genes)
