"""Puts chosen genotypes through a problem's compiled kernels, and damages its files."""

import csv
import random
from contextlib import suppress
from pathlib import Path

import numpy as np

import engine
from engine.compiler.kernels import call
from engine.core.registry import lookup
from engine.problems.files.kinds import kind_of
from engine.problems.solutions import write_solution
from engine.support.files import DataFile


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


def file_of(content, name="data"):
    return DataFile(Path(name), content.encode() if isinstance(content, str) else content)


def check_damaged_files(name, text, count=60, **values):
    """Each damaged copy is read or refused with a message, by recognition and by that problem."""
    read = 0
    for variant in damaged(text, count):
        with suppress(engine.InputError):
            kind_of(file_of(variant))
        with suppress(engine.InputError):
            problem = lookup("problem", name).function(file_of(variant), **values)
            words = problem.encoding.random(1, np.random.default_rng(1))[0]
            read += bool(problem.full_phenotype(words))
    assert 0 < read < count


def exported(problem, words, folder):
    """The rows of a solution's file, by their headings."""
    write_solution(folder / "solution.csv", problem, words)
    with open(folder / "solution.csv", encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))
