"""The crossover stage: from the mating pool to the brood."""

from typing import Any

from engine.compiler.kernels import Function, kernel
from engine.core.draws import Draw, happens
from engine.core.run import Run
from engine.core.trace import Note

_CACHED_WORDS = 1 << 17  # in a larger table, reading a random row waits for memory


@kernel
def cross_pairs(run: Run, operator: Function, view: Function, values: Any) -> None:
    """Consecutive pairs of the pool mate. The operator turns copies of them into children."""
    brood, far = run.brood, run.population.genes.size > _CACHED_WORDS
    for pair in range(run.pool_size // 2):
        if far:
            for row in run.pool[2 * pair + 2 : min(2 * pair + 4, run.pool_size)]:
                run.population.expect(row)
        mother, father = run.pool[2 * pair], run.pool[2 * pair + 1]
        crossing = happens(run, Draw.CROSSING, run.crossover_probability)
        first, second = _copy_parents(run, mother, father, crossing, 1)
        if crossing:
            operator(view(run, brood, first), view(run, brood, second), run, *values)
        _deliver(run, crossing, True)


@kernel
def cross_clones(run: Run, operator: Function, view: Function, values: Any) -> None:
    """Two genotypes of the pool mate as often as both have a copy left; the rest pass unchanged.

    The operator is told the number of the mating.
    """
    brood = run.brood
    for pair in range(0, _group_pool(run), 2):
        mother, father, more, fewer, crossing = _couple(run, pair)
        for clone in range(1, more + 1):
            if brood.support >= run.offspring_size:
                return
            if clone > fewer:
                _pass_unchanged(run, mother, clone)
                continue
            first, second = _copy_parents(run, mother, father, crossing, clone)
            if crossing:
                operator(view(run, brood, first), view(run, brood, second), run, clone, *values)
            _deliver(run, crossing, True)


@kernel
def cross_all_clones(run: Run, operator: Function, view: Function, values: Any) -> None:
    """Unlike in `cross_clones`, spare copies mate with the partner's last clone, for one child.

    The operator is told each parent's clone number.
    """
    brood = run.brood
    for pair in range(0, _group_pool(run), 2):
        mother, father, more, fewer, crossing = _couple(run, pair)
        for clone in range(1, more + 1):
            if brood.support >= run.offspring_size:
                return
            if fewer == 0:
                _pass_unchanged(run, mother, clone)
                continue
            first, second = _copy_parents(run, mother, father, crossing, clone)
            if crossing:
                genes, partner = view(run, brood, first), view(run, brood, second)
                operator(genes, partner, run, clone, min(clone, fewer), *values)
            _deliver(run, crossing, clone <= fewer)


@kernel
def _group_pool(run: Run) -> int:
    """Gather the pool in `run.clones`, with a parent's row for each genotype in `run.pending`."""
    groups = run.clones
    groups.clear()
    for row in run.pool[: run.pool_size]:
        run.pending[groups.insert(run.population, row, 1)] = row
    return groups.support


@kernel
def _couple(run: Run, group: int) -> tuple[int, int, int, int, bool]:
    """The rows and copies of this group and the next, the larger first, and whether they cross."""
    rows, copies, other = run.pending, run.clones.copies, group + 1
    if other == run.clones.support:
        return rows[group], rows[group], copies[group], 0, False
    if copies[other] > copies[group]:
        group, other = other, group
    crossing = happens(run, Draw.CROSSING, run.crossover_probability)
    return rows[group], rows[other], copies[group], copies[other], crossing


@kernel
def _copy_parents(
    run: Run, mother: int, father: int, crossing: bool, mating: int
) -> tuple[int, int]:
    run.trace.note(Note.MATE, mother, father, crossing, mating)
    run.child = run.brood.append(run.population, mother, 1)
    return run.child, run.brood.append(run.population, father, 1)


@kernel
def _deliver(run: Run, crossed: bool, both: bool) -> None:
    """Keep the last two rows of the brood, or only the first of them."""
    brood = run.brood
    if crossed:
        brood.touch(brood.support - 2)
        brood.touch(brood.support - 1)
    if not both or run.children_per_pair == 1 or brood.support > run.offspring_size:
        brood.drop_last()


@kernel
def _pass_unchanged(run: Run, row: int, clone: int) -> None:
    """A copy with no partner is noted as a mating with itself, and gives one child."""
    run.trace.note(Note.MATE, row, row, 0, clone)
    run.brood.append(run.population, row, 1)
