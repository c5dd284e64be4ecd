"""Puts chosen genotypes through a problem's compiled kernels, and damages its files."""

import random

import numpy as np

import engine
from engine.compiler.kernels import call


def build(name, **values):
    problem = engine.load({"problem": {"name": name, **values}}).problem
    problem.settle()
    return problem


def holding(problem, genotypes, **population):
    """A simulation whose first population is exactly these genotypes, unrepaired."""
    first = [" ".join(map(repr, genes)) for genes in np.asarray(genotypes).tolist()]
    population = {"kind": "simple", "size": len(first), "first": first, **population}
    return engine.Simulation(engine.load({"seed": 1, "problem": problem, "population": population}))


def fitness(problem, genotypes):
    return holding(problem, genotypes).snapshot().fitness


def repaired(problem, genotypes):
    run = holding(problem, genotypes).core
    run.population.score[:] = np.nan
    call(run.repair, run, run.population, 0)
    call(run.improve, run, run.population, 0)
    return run.population.genes[: len(genotypes)].copy()


def all_bit_strings(length):
    return np.arange(2**length)[:, np.newaxis] >> np.arange(length) & 1


def damaged(text, count):
    """Copies of a file's text, each with a few characters replaced, added or removed."""
    rng = random.Random(1)
    pieces = ["", "\n", " ", "0", "-", "1", "9" * 30, ":", ",", ".", "e", "%", "x", "EOF", "²", "٣"]
    for _ in range(count):
        variant = text
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(variant) + 1)
            variant = variant[:start] + rng.choice(pieces) + variant[start + rng.randrange(4) :]
        yield variant
