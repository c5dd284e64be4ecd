"""The mutation stage: changes the newest rows of the brood in place."""

import math
from typing import Any

from engine.compiler.kernels import Function, kernel
from engine.compiler.words import rarely
from engine.core.random import spacing_of
from engine.core.run import Run
from engine.core.trace import Note


@kernel
def _is_due(run: Run) -> bool:
    return run.mutation_probability >= 1 or run.rng.chance(run.mutation_probability)


@kernel
def mutate_each(run: Run, operator: Function, view: Function, values: Any) -> None:
    """The operator returns whether it changed the genes."""
    brood = run.brood
    for row in range(run.newborn, brood.support):
        run.child = row
        if _is_due(run) and operator(view(run, brood, row), run, *values):
            run.note(Note.MUTATE, row)
            brood.touch(row)


@kernel
def mutate_clones(run: Run, operator: Function, view: Function, values: Any) -> None:
    """Mutate each child, and tell the k-th child with a genotype that it is clone k."""
    brood, clones = run.brood, run.clones
    clones.clear()
    for row in range(run.newborn, brood.support):
        run.child, clone = row, clones.copies[clones.insert(brood, row, 1)]
        if _is_due(run) and operator(view(run, brood, row), run, clone, *values):
            run.note(Note.MUTATE, row, clone)
            brood.touch(row)


@kernel
def mutate_genes(run: Run, operator: Function, view: Function, values: Any) -> None:
    """Each gene mutates with the probability that is the operator's first parameter.

    The brood is read as one long genome, skipping from one mutation straight to the next.
    """
    brood, length, spacing = run.brood, run.length, spacing_of(values[0])
    gene = run.newborn * length + run.rng.failures(spacing)
    while gene < brood.support * length:
        row, position = divide(gene, length)
        run.child = row
        operator(view(run, brood, row), position, run, *values)
        brood.score[row] = math.nan
        gene += 1 + run.rng.failures(spacing)
        if rarely(run.trace.on) and gene >= (row + 1) * length:
            run.note(Note.MUTATE, row)
            brood.touch(row)


@kernel
def divide(number: int, divisor: int) -> tuple[int, int]:
    """`divmod` below 2^50, by a multiplication."""
    quotient = int((number + 0.5) * (1 / divisor))
    return quotient, number - quotient * divisor
