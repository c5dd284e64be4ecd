"""The statistics that a run's components add to `COLUMNS`: plotted state, and users' functions.

Each is named after its role, as in `mutation.step` or `statistic.median`.
"""

import math

import numpy as np

from engine.compiler.kernels import Hook, call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats
from engine.core.declarations import State
from engine.core.run import Run
from engine.plugins.components import PluginStatistic
from engine.setups.setup import Setup
from engine.simulation.statistics import COLUMNS, SAVED, SIZES, of_the_problem, with_own
from engine.stages.roles import STATISTIC


def savings_state(setup: Setup) -> dict[str, State]:
    """Savings are counted only for trees, where equal children are common, and not on islands."""
    is_counted = setup.problem.encoding.varies_in_size and setup.islands == 1
    return {SAVED: State("The children that have needed no evaluation.")} if is_counted else {}


def _plotted_state(setup: Setup) -> dict[str, str]:
    """The key in the run's state for each of these columns."""
    operators = (setup.components[role] for role in setup.roles_in_use)
    return {
        f"{each.role}.{name}": each.state_key(name)
        for each in operators
        for name, state in each.state.items()
        if state.plotted
    } | {name: name for name in savings_state(setup)}


def _column_of(name: str) -> str:
    return f"{STATISTIC}.{name.replace('-', '_')}"


def columns_of(setup: Setup) -> tuple[str, ...]:
    """The names of all the statistics that a run of this setup records."""
    names = [*_plotted_state(setup), *map(_column_of, setup["record.statistics"] or ())]
    return with_own([*names, *of_the_problem(setup.problem)])


def install_own_statistics(run: Run, setup: Setup) -> None:
    names, state = columns_of(setup)[len(COLUMNS) :], _plotted_state(setup)
    spans = run.layout_of_state.spans
    run.plotted = np.array([spans[state[n]][0] if n in state else -1 for n in names], np.int64)
    run.own_statistics = values = np.full(len(names), math.nan)
    calls = {
        names.index(_column_of(each.name)): each.call(run, setup.problem.encoding)
        for each in setup.components.values()
        if isinstance(each, PluginStatistic)
    }

    def compute() -> float:
        values[:] = math.nan
        for place, statistic in calls.items():
            values[place] = statistic()
        return 0.0

    if calls:
        run.compute_statistics = Hook.python(compute, run.fail)
    if SIZES[0] in names:
        hook = setup.problem.encoding.sizes_hook(values[names.index(SIZES[0]) :])
        run.compute_statistics = hook_of(_call_both, run.compute_statistics, hook)
    if savings_state(setup):
        run.savings = run.state_of(SAVED)


@kernel
def _call_both(run: Run, first: Hook, second: Hook) -> None:
    call(first, run)
    call(second, run)


@kernel
def measure_own(run: Run, into: Floats) -> None:
    """A user's function may fail, which ends the generation."""
    call(run.compute_statistics, run)
    for line in range(len(into)):
        place = run.plotted[line]
        into[line] = run.state[place] if place >= 0 else run.own_statistics[line]
