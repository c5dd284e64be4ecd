"""Plug-ins for the checks: each of `FAULTY` has one planted fault, and `SOUND` have none."""

import re
from textwrap import dedent

import engine

_REALS = engine.Reals.example(1)

HEADER = """\
import random

import numpy as np

import engine


def one_cut(first, second, rng):
    cut = 1 + int(rng.random() * (len(first) - 1))
    first[cut:], second[cut:] = second[cut:].copy(), first[cut:].copy()
    return first, second

"""


def _named(text):
    return re.search(r"def (\w+)", text)[1], dedent(text)


def _faulty(*cases):
    return {_named(text)[0]: (check, words, _named(text)[1]) for check, words, text in cases}


def write(folder, *sources):
    path = folder / "plugin.py"
    path.write_text(HEADER + "\n".join(sources))
    return path


# fmt: off
FAULTY = _faulty(
    ("VALID", "lacks", """
    @engine.crossover(engine.Permutation)
    def repeats_cities(first, second, rng):
        return one_cut(first, second, rng)
    """),
    ("VALID", f"outside {_REALS.lower[0]} to {_REALS.upper[0]}", """
    @engine.mutation(engine.Reals)
    def leaves_bounds(genes, rng):
        return genes + rng.normal(0, 0.01, len(genes))
    """),
    ("VALID", "0 genes instead of 1", """
    @engine.mutation(engine.Bits)
    def drops_a_gene(genes, rng):
        return 1 - genes[1:]
    """),
    ("SMALL", "At length 1", """
    @engine.crossover(engine.Bits)
    def needs_two_genes(first, second, rng):
        cut = rng.integers(1, len(first))
        return np.r_[first[:cut], second[cut:]], np.r_[second[:cut], first[cut:]]
    """),
    ("SMALL", "At length 1", """
    @engine.mutation(engine.Bits)
    def needs_ten_genes(genes, rng):
        genes[rng.choice(len(genes), 10, replace=False)] ^= 1
        return genes
    """),
    ("SMALL", "had not ended", """
    @engine.mutation(engine.Permutation)
    def hangs_on_one_gene(genes, rng):
        a = b = rng.integers(len(genes))
        while a == b:
            b = rng.integers(len(genes))
        genes[[a, b]] = genes[[b, a]]
        return genes
    """),
    ("RUNS", "had not ended", """
    @engine.mutation(engine.Bits)
    def always_hangs(genes, rng):
        while True:
            pass
    """),
    ("RUNS", "ValueError", """
    @engine.mutation(engine.Bits)
    def needs_a_one(genes, rng):
        genes[rng.choice(np.flatnonzero(genes))] = 0
        return genes
    """),
    ("SEEDED", "two different results", """
    @engine.mutation(engine.Bits)
    def uses_numpy_random(genes, rng):
        genes[np.random.randint(len(genes))] ^= 1
        return genes
    """),
    ("SEEDED", "two different results", """
    @engine.crossover(engine.Bits)
    def uses_own_generator(first, second, rng):
        return one_cut(first, second, np.random.default_rng())
    """),
    ("SEEDED", "shared state", """
    @engine.mutation(engine.Bits)
    def reseeds_random(genes, rng):
        random.seed(int(rng.integers(2**30)))
        genes[random.randrange(len(genes))] ^= 1
        return genes
    """),
    ("SEEDED", "two different results", """
    @engine.selection
    def picks_unseeded(fitness, copies, count, rng):
        return np.random.randint(len(fitness), size=count)
    """),
    ("CHANGES", "never crosses", """
    @engine.crossover(engine.Bits)
    def never_crosses(first, second, rng):
        cut = rng.integers(len(first))
        return np.r_[first[:cut], first[cut:]], np.r_[second[:cut], second[cut:]]
    """),
    ("CHANGES", "never crosses", """
    @engine.crossover(engine.Reals)
    def swaps_whole_parents(first, second, rng):
        return second, first
    """),
    ("CHANGES", "equal to its parent", """
    @engine.mutation(engine.Bits)
    def changes_a_copy(genes, rng):
        genes.copy()[rng.integers(len(genes))] ^= 1
        return genes
    """),
    ("CHANGES", "stayed as they were", """
    @engine.rescaling
    def keeps_copies(fitness, copies, rng):
        return copies
    """),
    ("CHANGES", "No child ever survived", """
    @engine.replacement
    def keeps_parents(fitness, copies, is_child, size, rng):
        return np.flatnonzero(~is_child)
    """),
    ("RATE", "tossed twice", """
    @engine.crossover(engine.Bits)
    def tosses_twice(first, second, rng, probability: float = 0.75):
        if rng.random() < probability and rng.random() < probability:
            return one_cut(first, second, rng)
        return first, second
    """),
    ("RATE", "The engine already tosses the coin", """
    @engine.crossover(engine.Bits)
    def tosses_again(first, second, rng):
        return one_cut(first, second, rng) if rng.random() < 0.75 else (first, second)
    """),
    ("RATE", "of the children change", """
    @engine.mutation(engine.Bits)
    def falls_short(genes, rng, probability: float = 0.5):
        if rng.random() < 0.8 * probability:
            genes[rng.integers(len(genes))] ^= 1
        return genes
    """),
    ("RATE", "wrong way round", """
    @engine.mutation(engine.Bits)
    def compares_backwards(genes, rng, probability: float = 0.1):
        if rng.random() > probability:
            genes[rng.integers(len(genes))] ^= 1
        return genes
    """),
    ("RATE", "used at all", """
    @engine.crossover(engine.Bits)
    def ignores_probability(first, second, rng, probability: float = 0.75):
        return one_cut(first, second, rng)
    """),
    ("RATE", "of the genes change", """
    @engine.mutation(engine.Bits)
    def flips_too_few(genes, rng, probability: float = 0.05):
        return genes ^ (rng.random(len(genes)) < 0.75 * probability)
    """),
    ("RATE", "of the genes change", """
    @engine.mutation(engine.Bits)
    def flips_too_many(genes, rng, probability: float = 0.05):
        return genes ^ (rng.random(len(genes)) < 2 * probability)
    """),
    ("RUNS", "ValueError", """
    @engine.selection
    def needs_positive_fitness(fitness, copies, count, rng):
        return rng.choice(len(fitness), count, p=fitness / fitness.sum())
    """),
    ("VALID", "nan", """
    @engine.problem(engine.Bits(12))
    def gives_nan(genes):
        return genes.sum() or float("nan")
    """),
    ("REPEATABLE", "noisy=True", """
    @engine.problem(engine.Bits(12))
    def hides_noise(genes):
        return genes.sum() + random.random()
    """),
    ("REPEATABLE", "each row alone", """
    @engine.problem(engine.Bits(12), batch=True)
    def mixes_rows(genes):
        return genes.sum(axis=1).cumsum()
    """),
    ("SEEDED", "does not come from the seed", """
    @engine.problem(engine.Bits(12), noisy=True)
    def unseeded_noise(genes):
        return genes.sum() + random.random()
    """),
    ("OPTIMUM", "beats the declared optimum", """
    @engine.problem(engine.Reals(3, -1, 1), optimum=0)
    def forgets_its_goal(genes):
        return genes @ genes
    """),
)

SOUND = dict(map(_named, [
    """
    @engine.mutation(engine.Bits)
    def flip_block(genes, rng, length: int = 3):
        start = rng.integers(len(genes))
        genes[start : start + length] ^= 1
        return genes
    """, """
    @engine.crossover(engine.Bits, engine.Reals)
    def cuts_once(first, second, rng):
        return one_cut(first, second, rng)
    """, """
    @engine.crossover(engine.Bits)
    def may_cut_nothing(first, second, rng, probability: float = 0.75):
        if rng.random() < probability:
            a, b = sorted(rng.integers(len(first) + 1, size=2))
            first[a:b], second[a:b] = second[a:b].copy(), first[a:b].copy()
        return first, second
    """, """
    @engine.crossover(engine.Bits)
    def swaps_few_genes(first, second, rng, swap: float = 0.01):
        mask = rng.random(len(first)) < swap
        return np.where(mask, second, first), np.where(mask, first, second)
    """, """
    @engine.mutation(engine.Bits)
    def redraws_each(genes, rng, probability: float = 0.05):
        fresh = rng.integers(2, size=len(genes))
        return np.where(rng.random(len(genes)) < probability, fresh, genes)
    """, """
    @engine.mutation(engine.Bits)
    def sets_one(genes, rng, probability: float = 0.3):
        if rng.random() < probability:
            genes[rng.integers(len(genes))] = 1
        return genes
    """, """
    @engine.mutation(engine.Bits)
    def swaps_two_bits(genes, rng, probability: float = 0.5):
        if rng.random() < probability:
            a, b = rng.integers(len(genes), size=2)
            genes[a], genes[b] = genes[b], genes[a]
        return genes
    """, """
    @engine.mutation(engine.Bits)
    def names_it_rate(genes, rng, rate: float = 0.01):
        return genes ^ (rng.random(len(genes)) < rate)
    """, """
    @engine.mutation(engine.Reals)
    def jitters(genes, rng, probability: float = 0.2):
        noise = rng.normal(0, 0.5, len(genes)) * (rng.random(len(genes)) < probability)
        return np.clip(genes + noise, -5, 5) if noise.any() else genes
    """, """
    @engine.mutation(engine.Permutation)
    def swaps_each(genes, rng, probability: float = 0.05):
        for a in np.flatnonzero(rng.random(len(genes)) < probability):
            b = rng.integers(len(genes))
            genes[a], genes[b] = genes[b], genes[a]
        return genes
    """, """
    @engine.selection
    def binary_duel(fitness, copies, count, rng):
        a, b = rng.choice(len(fitness), (2, count), p=copies / copies.sum())
        return np.where(fitness[a] >= fitness[b], a, b)
    """, """
    @engine.replacement
    def fittest_first(fitness, copies, is_child, size, rng):
        return np.argsort(-fitness)
    """, """
    @engine.rescaling
    def caps_copies(fitness, copies, rng):
        return np.minimum(copies, 50)
    """, """
    @engine.extinction
    def now_and_then(fitness, copies, rng):
        return rng.random() < 0.05
    """, """
    @engine.problem(engine.Bits(40), goal="max", optimum=40)
    def ones_in_front(genes):
        return genes.cumprod().sum()
    """, """
    @engine.problem(engine.Reals(5, -5, 5), goal="min", noisy=True, batch=True)
    def noisy_bowl(genes, rng):
        return (genes**2).sum(axis=1) + rng.normal(size=len(genes))
    """,
]))
# fmt: on
