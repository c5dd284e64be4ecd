"""Changes to the population by hand. Each one is an edit of the timeline, so it is replayed."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from engine.compiler.structs import Ints
from engine.core.encoding import Genotype
from engine.simulation.island_layout import islands_of, placed
from engine.simulation.simulation import Simulation
from engine.simulation.state import Rows
from engine.support.errors import InputError
from engine.support.limits import MAX_POPULATION_BYTES
from engine.support.wording import count
from engine.timeline.timeline import Timeline

MAX_COPIES = 10_000


def insert(timeline: Timeline, genotype: Genotype, copies: int = 1) -> None:
    """Add copies of a genotype. It is evaluated, unless the population already holds it."""
    rows = timeline.simulation.checkpoint().population
    _put(timeline, len(rows), genotype, copies, f"inserted {count(copies, 'individual')}")


def rewrite(timeline: Timeline, row: int, genotype: Genotype, copies: int | None = None) -> None:
    """Give a row another genotype, and perhaps another number of copies."""
    rows = _rows_with(timeline, [row])
    copies = int(rows.copies[row]) if copies is None else copies
    _put(timeline, row, genotype, copies, f"edited row {row}")


def remove(timeline: Timeline, chosen: Collection[int]) -> None:
    """Take out rows with all their copies. The next replacement fills their places if it can."""
    rows = _rows_with(timeline, chosen)
    left = rows.take(np.delete(np.arange(len(rows)), list(chosen)))
    if not len(left):
        raise InputError("A population needs at least one row. To replace all, use an extinction.")
    state = replace(timeline.simulation.checkpoint().for_editing(), population=left)
    timeline.edit(f"removed {count(len(rows) - len(left), 'row')}", state=state)


def rows_holding(rows: Rows, genes: Ints) -> Ints:
    return np.flatnonzero((rows.genes == genes).all(axis=1))


def _rows_with(timeline: Timeline, chosen: Collection[int]) -> Rows:
    rows = timeline.simulation.checkpoint().population
    if not chosen or not all(0 <= row < len(rows) for row in chosen):
        raise InputError(f"Choose from the rows 0 to {len(rows) - 1}.")
    return rows


def _put(timeline: Timeline, row: int, genotype: Genotype, copies: int, what: str) -> None:
    setup, state = timeline.setup, timeline.simulation.checkpoint().for_editing()
    problem, rows = setup.problem, state.population
    genes = problem.encoding.parse(genotype)
    most = max(min(MAX_COPIES, MAX_POPULATION_BYTES // genes.nbytes), rows.copies.max())
    if not 1 <= copies <= most:
        raise InputError(f"Copies must be from 1 to {most:,}, not {copies:,}.")
    twins = rows_holding(rows, genes)
    if len(twins):
        new = replace(rows.take(twins[:1]), copies=np.array([copies]))
    else:
        layout = timeline.simulation.core.population.layout_of_columns
        columns = layout.split(layout.starts[np.newaxis])
        new = Rows(genes[np.newaxis], np.array([copies]), np.array([np.nan]), columns)
    if setup.islands > 1 and row < len(rows):  # An edited row stays on its island.
        new = placed(new, islands_of(rows, setup.islands)[row : row + 1])
    edited = Rows.joined([rows.take(slice(row)), new, rows.take(slice(row + 1, None))])
    trial = Simulation(setup, replace(state, population=edited)).snapshot()
    feasible = trial.feasible[rows_holding(trial.state.population, genes)].all()
    if not feasible and (problem.rejecting or problem.repair):
        raise InputError(
            f"That genotype breaks a constraint ({problem.phenotype(genes)}), and this setup "
            "admits only feasible ones."
        )
    timeline.edit(what, state=trial.state)
