"""A plug-in with three subtle bugs: an off-by-one, an aliased view and a wrong mapping."""

BUGS = '''\
import numpy as np

import engine


@engine.mutation(engine.Permutation)
def shift_block(genes, rng):
    """Move one gene to a later place."""
    start, end = sorted(rng.choice(len(genes), 2, replace=False))
    moved = genes[start]
    for i in range(start, end - 1):
        genes[i] = genes[i + 1]
    genes[end] = moved
    return genes


@engine.crossover(engine.Bits)
def swap_tails(first, second, rng):
    cut = rng.integers(len(first))
    tail = first[cut:]
    first[cut:] = second[cut:]
    second[cut:] = tail
    return first, second


def pmx_child(donor, other, left, right):
    child = other.copy()
    child[left:right] = donor[left:right]
    mapping = {other[i]: donor[i] for i in range(left, right)}
    for i in [*range(left), *range(right, len(child))]:
        gene = child[i]
        if gene in mapping:
            gene = mapping[gene]
        child[i] = gene
    return child


@engine.crossover(engine.Permutation)
def my_pmx(first, second, rng):
    left, right = sorted(rng.choice(len(first) + 1, 2, replace=False))
    one = pmx_child(first, second, left, right)
    two = pmx_child(second, first, left, right)
    return one, two
'''
