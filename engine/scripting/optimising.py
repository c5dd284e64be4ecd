"""`minimize` and `maximize`: a whole run of any callable, in one call."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

import numpy as np

from engine.compiler.kernels import Function
from engine.core.encoding import Encoding
from engine.plugins.callables import callable_problem
from engine.plugins.components import Plugin
from engine.plugins.fitness import PythonProblem
from engine.plugins.loading import plugins
from engine.plugins.told import ToldProblem, awaiting_values
from engine.scripting.setups import (
    HasPast,
    changes_from,
    checked_space,
    continued,
    new_setup,
    past_in,
)
from engine.setups.setup import Setup
from engine.simulation.simulation import Simulation
from engine.support.errors import InputError, RunError, suggestion
from engine.support.progress import progress_bar
from engine.timeline.branches import TimelineSnapshot
from engine.timeline.result import Result
from engine.timeline.running import progress, run
from engine.timeline.saved import recovery
from engine.timeline.saved.reading import read
from engine.timeline.saved.writing import save

_BAR_AFTER_SECONDS = 0.5
_OF_THE_PROBLEM = (
    "constraints",
    "batch",
    "noisy",
    "describe",
    "draw",
    "objectives",
    "reference_point",
)


class Options(TypedDict, total=False):
    evaluations: int | None
    generations: int | None
    seconds: float | None
    target: float | None
    seed: int | None
    constraints: Function | Sequence[Function] | None
    objectives: int | Sequence[str]
    reference_point: Sequence[float] | None
    batch: bool
    noisy: bool
    first: Any
    algorithm: str | None
    all_optima: bool | None
    settings: Mapping[str, Any] | None
    describe: Function | None
    draw: Function | None
    on_generation: Callable[[Simulation], object] | None
    progress: bool
    resume: HasPast | str | os.PathLike[str] | None


def minimize(f: Function, space: Encoding | None = None, **options: Unpack[Options]) -> Result:
    """Search `space` for the genes with the lowest `f(genes)`.

    `space` may be left out if `f` has `@engine.problem`. The keywords are all optional:

    evaluations, generations, seconds: the budget, which is 100,000 evaluations by default.
    target: a fitness at which to stop.
    seed: the same seed gives the same run. The result tells which one was drawn otherwise.
    constraints: a function of the genes, whose values are all at most 0 when they are feasible.
    objectives: how many values `f` returns, or their names. The result then has a `front`.
    reference_point: the corner from which that front's hypervolume is measured.
    batch: whether `f` takes many genotypes at once, and returns a fitness for each.
    noisy: whether `f` gives different values for the same genes.
    first: one or more genotypes for the first population.
    algorithm: the name of an algorithm, in place of the recommended one.
    all_optima: search for every global optimum. The result lists them as `optima`.
    settings: any other keys of a setup, such as {"population.size": 20}.
    describe, draw: give the phenotype and its picture, as for `@engine.problem`.
    on_generation: is called with the simulation after every generation. True stops the run.
    progress: False turns off the bar that a terminal shows.
    resume: an earlier result or a saved run, to go on with.

    An exception, Ctrl-C included, has the run so far as its `result`, and that run is saved.
    """
    return _optimise("min", f, space, options)


def maximize(f: Function, space: Encoding | None = None, **options: Unpack[Options]) -> Result:
    """Search `space` for the genes with the highest `f(genes)`. See `minimize` for the keywords."""
    return _optimise("max", f, space, options)


def _optimise(goal: str, f: Function, space: Encoding | None, given: Mapping[str, Any]) -> Result:
    options = dict(given)
    if unknown := [name for name in options if name not in Options.__annotations__]:
        hint = suggestion(unknown[0], Options.__annotations__)
        raise TypeError(f"{goal}imize has no keyword '{unknown[0]}'. {hint}")
    on_generation, has_bar = options.pop("on_generation", None), options.pop("progress", True)
    if not (on_generation is None or callable(on_generation)):
        raise InputError(f"on_generation must be a function, not {on_generation!r:.60}.")
    setup = _setup(goal, f, space, options)
    try:
        with progress_bar("starting", _BAR_AFTER_SECONDS) if has_bar else nullcontext() as show:
            on_progress = (lambda now: show(progress(now), _status(now))) if show else None
            return run(setup, on_progress, on_generation)
    except BaseException as error:
        if cut_short := vars(error).get("result"):
            _rescue(error, cut_short.past)
        raise


def _setup(goal: str, f: Function, space: Encoding | None, options: dict[str, Any]) -> Setup:
    own = {name: options.pop(name) for name in _OF_THE_PROBLEM if name in options}
    if space is None:
        problem = _declared(f, own)
    else:
        problem = callable_problem(f, checked_space(space), goal=goal, **own)
    earlier, settings = options.pop("resume", None), options.pop("settings", None)
    space = space or new_setup(problem, settings or {}).problem.encoding
    changes = changes_from(space, settings, **options)
    if earlier is None:
        setup = new_setup(problem, changes)
    else:
        past = read(Path(earlier)) if isinstance(earlier, str | os.PathLike) else past_in(earlier)
        setup = continued(past, problem, changes)
    if setup.problem.goal != goal:
        other = setup.problem.goal
        raise InputError(f'The problem has the goal "{other}", so use engine.{other}imize.')
    return setup


def _declared(f: Function, own: Mapping[str, Any]) -> Plugin:
    """The problem that `@engine.problem` has made of a function."""
    problems = (each for each in plugins() if each.role == "problem")
    found = next((each for each in problems if each.code.function is f), None)
    if found is None:
        raise InputError("Give the space after the function, as in (f, engine.Reals(5, -1, 1)).")
    if own:
        raise InputError(f"Give {', '.join(own)} to @engine.problem, or give the space here.")
    return found


def _status(now: Simulation) -> str:
    best = "none feasible" if now.best_fitness is None else f"best {now.best_fitness:.7g}"
    if now.setup.problem.objectives:
        best = f"hypervolume {now.log.table[now.log.columns.index('hypervolume'), -1]:.6g}"
    return f"{now.evaluations:,} evaluations, {best}"


def _rescue(error: BaseException, past: TimelineSnapshot) -> None:
    """Count every paid value in the error's result, and save them in case the process ends."""
    with suppress(InputError, RunError):
        vars(error)["result"] = _with_paid_values(past)
    cache, stride = past.last_state.cache, past.setup.problem.blank_values(1).size
    batches = cache.journal.since(0).values() if cache else ()
    if not all(np.isnan(values[::stride]).all() for values in batches):  # some fitness is known
        with suppress(InputError):  # a full disk must not hide the first error
            save(past, path := recovery.new_path("interrupted"))
            error.add_note(f"The run is saved. To go on, call again with resume={str(path)!r}.")


def _with_paid_values(past: TimelineSnapshot) -> Result:
    """The result as if the budget had ended at the call that failed."""
    setup, state = past.setup.afresh(), past.last_state
    assert isinstance(setup.problem, PythonProblem)
    with awaiting_values() as awaited:
        replay = Simulation(replace(setup, problem=ToldProblem.like(setup.problem)), state)
        if not awaited:
            replay.advance(1)
    if replay.generation > state.generation:
        raise RunError("No generation was cut short.")
    return Result.ending_in(replace(replay.snapshot(), setup=setup), past)
