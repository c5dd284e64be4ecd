"""The crossover stage: from the mating pool to the brood."""

from typing import Any

from engine.core.kernels import Function, kernel
from engine.core.run import Run
from engine.core.trace import Note


@kernel
def cross_pairs(operator: Function, view: Function, values: Any, run: Run) -> None:
    """Consecutive pairs of the pool mate. The operator turns copies of them into children."""
    parents, brood = run.population, run.brood
    for pair in range(run.pool_size // 2):
        mother, father = run.pool[2 * pair], run.pool[2 * pair + 1]
        crossing = run.rng.chance(run.crossover_probability)
        run.trace.note(Note.MATE, mother, father, crossing, 1)
        first, second = brood.append(parents, mother, 1), brood.append(parents, father, 1)
        if crossing:
            operator(view(run, brood, first), view(run, brood, second), run, *values)
            brood.touch(first)
            brood.touch(second)
        if run.children_per_pair == 1 or brood.support > run.offspring_size:
            brood.drop_last()
