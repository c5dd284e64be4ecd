"""Builds the plain data and the hooks of a run from its setup."""

import math

import numpy as np

from engine.compiler.native import hook_of
from engine.core import constraints
from engine.core.declarations import Column, Layout, State
from engine.core.fitness_cache import MAX_REMEMBERED
from engine.core.parameters import AUTO
from engine.core.population import Population
from engine.core.random import Rng
from engine.core.run import Run
from engine.core.trace import NO_TRACE, Table, Trace
from engine.plugins.evaluation import reusing_all
from engine.plugins.file_watching import watch_files
from engine.plugins.fitness import PythonProblem
from engine.plugins.placeholders import absence_in
from engine.setups.setup import Setup
from engine.simulation import island_layout as islands
from engine.simulation.constraint_handling import install_handling
from engine.simulation.front import archive_size, install_front
from engine.simulation.loop import MAX_IDLE_GENERATIONS, SPARE_EVALUATIONS, Loop
from engine.simulation.optima import install_optima, optima_table, radius_of, room_for_optima
from engine.simulation.own_statistics import columns_of, install_own_statistics, savings_state
from engine.simulation.undeclared_noise import has_undeclared_noise
from engine.stages import retesting
from engine.stages.extinguishing import strike
from engine.stages.newcomers import add_newcomers
from engine.support.limits import MAX_COUNT, MAX_CUTS

ARCHIVE_ROWS = 256  # or the size, if that is larger
_IMPROVEMENT_ROWS = 1 << 16
_LOG_ROWS = 4096
_SCRATCH_ROWS = 4


def build_run(setup: Setup, rows: int = 0, archived: int = 0, joined: Run | None = None) -> Run:
    """An empty run, with room for at least that many rows of population and of archive.

    It is one population, unless it is built in `joined`, which holds the state of every island.
    """
    problem, run = setup.problem, joined or Run()
    run.length = problem.encoding.length
    run.size, run.offspring_size = setup["population.size"], setup.offspring
    run.most_children = setup.most_children
    run.is_offspring_fixed = setup["population.offspring"] != AUTO
    run.initial_size = min(run.size, setup["population.initial"] or run.size)
    run.radius = setup["population.radius"]
    run.reusing_parents = setup["evaluation.reuse"] != "untouched"
    run.all_optima, run.optimum_radius = setup.all_optima, radius_of(problem.encoding)
    run.rng = Rng(setup.seed)
    run.best_score = run.assured_score = -math.inf
    run.improvements = np.empty((_IMPROVEMENT_ROWS, 2))
    run.declare_state(whole_state_of(setup) if joined else state_declared_by(setup))
    room = room_for_optima(problem.encoding) * (setup.islands if joined else 1)
    run.optima = optima_table(problem.encoding, room)
    _add_tables(run, setup, rows, archived)

    problem.install(run, setup["evaluation"])
    if isinstance(problem, PythonProblem):
        watch_files()
    if setup["evaluation.reuse"] == "all" and not run.cache:
        run.fitness = reusing_all(problem, run)
    absence = absence_in(each for role, each in setup.components.items() if role == "problem")
    for role in setup.roles_in_use:
        operator = setup.components[role]
        if absence and getattr(operator, "reads_problem", False):
            absence.install(run, role)
        else:
            operator.install(run, problem, setup.values(role))
    install_handling(run, problem)
    install_own_statistics(run, setup)
    run.populate = hook_of(add_newcomers)
    if run.extinguish.code:
        run.strike = hook_of(strike)
        install_optima(run, setup)
    if run.noisy:
        run.retest = hook_of(retesting.retest, run.state_of(retesting.BEST_SAMPLES))
    if problem.objectives:
        install_front(run, setup)
    if run.radius > 0:
        problem.encoding.install_distance(run)
    return run


def operators_state(setup: Setup) -> dict[str, State]:
    operators = [setup.components[role] for role in setup.roles_in_use]
    return {
        each.state_key(name): state.sized_for(setup)
        for each in operators
        for name, state in each.state.items()
    }


def whole_state_of(setup: Setup) -> dict[str, State]:
    """All that a checkpoint holds: the state of one population, and then that of each island."""
    own = state_declared_by(setup)
    return own | islands.islands_state(own, setup.islands) if setup.islands > 1 else own


def state_declared_by(setup: Setup) -> dict[str, State]:
    own = operators_state(setup) | savings_state(setup)
    own |= constraints.STATE if setup.problem.constraints else {}
    own |= setup.problem.objectives.state if setup.problem.objectives else {}
    return own | (retesting.STATE if setup.problem.noisy else {})


def columns_declared_by(setup: Setup) -> dict[str, Column]:
    """Components that declare the same name share that column."""
    columns = {
        **(constraints.COLUMNS if setup.problem.constraints else {}),
        **(setup.problem.objectives.columns if setup.problem.objectives else {}),
        **setup.problem.columns,
        **(islands.COLUMNS if setup.islands > 1 else {}),
    }
    for role in setup.roles_in_use:
        columns = {**setup.components[role].columns, **columns}
    return columns


def _add_tables(run: Run, setup: Setup, rows: int, archived: int) -> None:
    words, merging = setup.problem.encoding.words, setup["population.kind"] == "multiset"
    operators = (setup.components[role] for role in setup.roles_in_use)
    hidden = {name: column for each in operators for name, column in each.hidden_columns.items()}
    columns = Layout(columns_declared_by(setup) | hidden, run.length)
    run.trace = Trace(words + len(setup.problem.objectives or ()))

    def table(room: int, is_multiset: bool, name: Table = Table.UNTRACED) -> Population:
        trace = NO_TRACE if name == Table.UNTRACED else run.trace
        made = Population(room, words, is_multiset, name, trace, columns)
        if setup.problem.constraints:
            made.penalty = setup.problem.constraints.weight
        return made

    # Parents and children together, which some replacements start from.
    union = max(rows, run.size) + run.most_children + 2
    archive_rows = max(ARCHIVE_ROWS, run.size, archived, archive_size(setup))
    run.population = table(union, merging, Table.POPULATION)
    run.survivors = table(union, merging, Table.SURVIVORS)
    run.brood = run.offspring = table(union, False, Table.BROOD)
    if merging:
        run.offspring = table(run.most_children + 2, True, Table.OFFSPRING)
    run.archive = table(archive_rows, True, Table.ARCHIVE)
    run.clones = table(union, True)
    run.champion, run.suspect, run.nursery = table(1, False), table(1, False), table(2, False)
    run.trials = table(
        retesting.trials_for(run.offspring_size) if setup.problem.noisy else 1, False
    )

    run.pool = np.zeros(2 * run.most_children, np.int64)
    run.scratch = np.empty((_SCRATCH_ROWS, run.length + 1), np.int64)
    run.scratch_floats = np.empty(run.length + 1)
    width = max(MAX_CUTS, 2 * union, archive_rows + 1)
    run.shortlist = np.zeros(width, np.int64)
    run.distances = np.zeros(max(width, len(run.optima.copies)))
    run.pending = np.zeros(union, np.int64)


def build_loop(setup: Setup) -> Loop:
    loop, stop = Loop(), setup["stop"]
    for rule in ("generations", "evaluations", "stagnation", "extinctions"):
        setattr(loop, f"max_{rule}", MAX_COUNT if stop[rule] is None else stop[rule])
    # A run that has ceased to evaluate anything would wait for ever for any other rule.
    bounded = any(stop[rule] is not None for rule in ("generations", "seconds", "stagnation"))
    waiting = stop["optimum"] or stop["target"] is not None or stop["evaluations"] is not None
    loop.max_idle = MAX_IDLE_GENERATIONS if waiting and not bounded else MAX_COUNT
    problem, target = setup.problem, stop["target"]
    is_trusted = not has_undeclared_noise(problem)
    is_aimed = target is not None and is_trusted
    loop.target_score = problem.score_reaching(target) if is_aimed else math.inf
    optimal = math.inf if problem.optimum is None else problem.score_reaching(problem.optimum)
    is_finer = is_aimed and loop.target_score > optimal
    loop.until_optimum = stop["optimum"] and is_trusted and not is_finer and not setup.all_optima
    loop.spare_evaluations = SPARE_EVALUATIONS if [*setup.stop_rules] == ["optimum"] else MAX_COUNT
    if not is_trusted and set(setup.stop_rules) <= {"optimum", "target"} and setup.stop_rules:
        loop.max_evaluations = SPARE_EVALUATIONS
    if setup.all_optima and [*setup.stop_rules] == ["optimum"]:
        loop.max_evaluations = SPARE_EVALUATIONS
    is_counted = setup["evaluation.reuse"] == "all" and is_trusted and not problem.noisy
    # The work of a built-in problem's own local search counts as evaluations, but of no genotype.
    is_counted &= problem.runs_users_code or setup["local_search.name"] == "none"
    genotypes = problem.encoding.genotype_count if is_counted else math.inf
    can_end = stop["generations"] is None and genotypes <= MAX_REMEMBERED
    loop.max_genotypes = int(genotypes) if can_end else MAX_COUNT
    loop.record_every = setup["record.every"]
    loop.log = np.empty((_LOG_ROWS, len(columns_of(setup))))
    return loop
