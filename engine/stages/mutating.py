"""The mutation stage: changes the newest rows of the brood in place."""

import math
from typing import Any

from engine.compiler.kernels import Function, kernel
from engine.compiler.words import rarely
from engine.core.details import Detail
from engine.core.draws import Draw, happens, settle_next_gene
from engine.core.random import spacing_of
from engine.core.run import Run
from engine.core.trace import Note


@kernel
def _is_due(run: Run) -> bool:
    run.trace.detail(Detail.SUBJECT, run.child)
    return run.mutation_probability >= 1 or happens(run, Draw.MUTATING, run.mutation_probability)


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
    if rarely(run.trace.on):
        gene = _settle_by_child(run, spacing, run.newborn, 0, gene)
    while gene < brood.support * length:
        row, position = divide(gene, length)
        run.child = row
        operator(view(run, brood, row), position, run, *values)
        brood.score[row] = math.nan
        gene += 1 + run.rng.failures(spacing)
        if rarely(run.trace.on):
            gene = _settle_by_child(run, spacing, row, position + 1, gene)


@kernel
def _settle_by_child(run: Run, spacing: float, first_row: int, start: int, gene: int) -> int:
    """Note a skip to `gene` as a draw for each child that it reaches, so that each can be chosen.

    It starts at position `start` of `first_row`, which is above 0 once that child has mutated.
    """
    length = run.length
    for row in range(first_row, run.brood.support):
        if start == 0:
            run.trace.detail(Detail.SUBJECT, row)
        position = settle_next_gene(run, spacing, start, gene - row * length, length)
        if position < length:
            return row * length + position
        if start > 0:
            run.note(Note.MUTATE, row)
            run.brood.touch(row)
        if gene < (row + 1) * length:  # a choice spared this gene, so the skip is drawn afresh
            gene = (row + 1) * length + run.rng.failures(spacing)
        start = 0
    return gene


@kernel
def divide(number: int, divisor: int) -> tuple[int, int]:
    """`divmod` below 2^50, by a multiplication."""
    quotient = int((number + 0.5) * (1 / divisor))
    return quotient, number - quotient * divisor
