"""Ways to run one operator alone: as plain Python with scripted draws, or compiled in its stage."""

from types import SimpleNamespace

import numpy as np

import engine
from engine.compiler.kernels import call
from engine.core.random import Rng
from engine.core.trace import NO_TRACE
from engine.encodings.bits import Bits, BitString
from engine.simulation.assembly import build_run


class Script:
    """Stands in for the generator: each kind of draw returns the values listed for it, in order."""

    def __init__(self, **draws):
        self.draws = {name: list(values) for name, values in draws.items()}

    def two_different(self, limit):
        return Rng.two_different(self, limit)

    def word(self):
        """A scripted chance becomes the lowest word if it comes true, and else the highest."""
        return (
            self.draws["chance"].pop(0) - 1 if "chance" in self.draws else self.draws["word"].pop(0)
        )

    def __getattr__(self, name):
        return lambda *_: self.draws[name].pop(0)


def scripted(lower=(), upper=(), **draws):
    """Enough of a run for a crossover or mutation called as plain Python."""
    return SimpleNamespace(
        rng=Script(**draws) if draws else Rng(1),
        lower=lower,
        upper=upper,
        scratch=np.zeros((8, 80), np.int64),
        note=lambda *_: None,
        shortlist=np.zeros(80, np.int64),
        trace=NO_TRACE,
    )


def bit_string(text):
    return BitString(Bits(len(text)).parse(text), len(text))


def text_of(genes):
    return Bits(genes.length).text(genes.words)


def onemax(length):
    return {"name": "onemax", "length": length}


def run_of(problem, size=16, offspring=None, kind="multiset", radius=0.0, **tables):
    """An empty run, whose `encoding` is at hand."""
    population = {"kind": kind, "size": size, "offspring": offspring or size, "radius": radius}
    setup = engine.load({"seed": 1, "problem": problem, "population": population, **tables})
    run = build_run(setup, 16)
    run.encoding = setup.problem.encoding
    return run


def fill(run, population, rows):
    """Load rows of (copies, genotype, score)."""
    copies, genotypes, scores = zip(*rows, strict=True)
    genes = np.array([run.encoding.parse(genotype) for genotype in genotypes])
    population.load(genes, np.array(copies), np.array(scores, float))


def rows_of(run, population):
    return [
        (population.copies[row], run.encoding.text(population.genes[row]), population.score[row])
        for row in range(population.support)
    ]


def brood_of(run):
    return run.encoding.unpack(run.brood.genes[: run.brood.support])


def crossed(run, parents, pool):
    """The children of a mating pool, given as places in `parents`."""
    fill(run, run.population, [(1, genotype, 0) for genotype in parents])
    run.pool[: len(pool)], run.pool_size = pool, len(pool)
    run.brood.support = run.brood.individuals = 0
    call(run.cross, run)
    return brood_of(run)


def mutated(run, genotype, clones):
    """That many equal children, after the mutation stage."""
    genes = np.tile(run.encoding.parse(genotype), (clones, 1))
    run.brood.load(genes, np.ones(clones, np.int64), np.zeros(clones))
    call(run.mutate, run)
    return brood_of(run)


def assert_rate(observed, expected, trials):
    """Within 4.5 standard errors of a binomial share."""
    expected = np.asarray(expected, float)
    allowed = 4.5 * np.sqrt(expected * (1 - expected) / trials) + 1e-12
    assert (abs(observed - expected) <= allowed).all(), (observed, expected)


def assert_distribution(values, cumulative):
    """Kolmogorov and Smirnov's test, at a level of about one in 10,000."""
    values = np.sort(np.ravel(values))
    gap = abs(cumulative(values) - (np.arange(len(values)) + 0.5) / len(values)).max()
    assert gap < 2.2 / np.sqrt(len(values))
