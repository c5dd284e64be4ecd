"""The engine beside genoxide, DEAP and pymoo, on the same work, in one run.

The work is the plain GA: binary tournament, one-point crossover at 0.75, bit flip, generational
replacement. Each figure is the fastest of several runs, timed around the whole call.
"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import engine


@dataclass(frozen=True)
class Workload:
    label: str
    problem: str
    length: int
    size: int
    rate: float
    elites: int = 0

    def fitness(self, bits: np.ndarray) -> np.ndarray:
        if self.problem == "onemax":
            return bits.sum(axis=-1)
        return 8 * bits.reshape(*bits.shape[:-1], -1, 8).all(axis=-1).sum(axis=-1)

    def fitness_of_list(self) -> Callable[[list[int]], int]:
        if self.problem == "onemax":
            return sum
        return lambda bits: 8 * sum(all(bits[at : at + 8]) for at in range(0, len(bits), 8))


WORKLOADS = [
    Workload("W1", "royal-road", 64, 128, 0.01),
    Workload("W3", "onemax", 1000, 1000, 0.001),
    Workload("W1, one elite", "royal-road", 64, 128, 0.01, elites=1),
    Workload("tiny", "onemax", 20, 16, 0.05),
    Workload("two words", "onemax", 100, 100, 0.01),
    Workload("dense flips", "onemax", 300, 500, 0.03),
    Workload("many blocks", "royal-road", 512, 256, 0.002),
    Workload("wide", "onemax", 200, 10_000, 0.005),
    Workload("long", "onemax", 10_000, 100, 0.0001),
    Workload("large", "onemax", 10_000, 10_000, 0.0001),
]


def tables(work: Workload, generations: int) -> dict:
    blocks = {"blocks": work.length // 8} if work.problem == "royal-road" else {}
    return {
        "problem": {"name": work.problem, **(blocks or {"length": work.length})},
        "population.size": work.size,
        "mutation.probability": work.rate,
        "stop.generations": generations,
    }


def muga(work: Workload, generations: int, changes: dict | None = None) -> None:
    plain = {"replacement": {"name": "generational", "elites": work.elites}, "record.every": 100}
    engine.run(engine.load("sga-royal-road", tables(work, generations) | plain | (changes or {})))


def muga_multiset(work: Workload, generations: int) -> None:
    """Not the same work: the paper's full MGA, with statistics every generation."""
    engine.run(engine.load("mga-royal-road", tables(work, generations)))


def genoxide(
    work: Workload, generations: int, fitness: Callable | None = None, batch: bool = False
) -> None:
    import genoxide as gx
    from genoxide.problems.binary import OneMax, RoyalRoad

    problem = OneMax(work.length) if work.problem == "onemax" else RoyalRoad(work.length // 8)
    gx.Ga(
        gx.Binary(work.length),
        population_size=work.size,
        select=gx.Tournament(2),
        crossover=gx.PointCrossover(1),
        crossover_rate=0.75,
        mutation=gx.BitFlip(rate=work.rate),
        scheme=gx.Generational(work.elites),
        seed=1,
    ).run(fitness or problem, generations=generations, batch=batch)


def deap(work: Workload, generations: int, fitness: Callable | None = None) -> None:
    from deap import algorithms, base, tools

    class Fitness(base.Fitness):
        weights = (1.0,)

    class Individual(list):
        def __init__(self, bits, values=()):
            super().__init__(bits)
            self.fitness = Fitness(values)

    fitness = fitness or work.fitness_of_list()
    toolbox = base.Toolbox()
    toolbox.register("clone", lambda one: Individual(one, one.fitness.values))
    toolbox.register("evaluate", lambda bits: (fitness(bits),))
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("mate", tools.cxOnePoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=work.rate)
    first = [Individual(random.choices((0, 1), k=work.length)) for _ in range(work.size)]
    algorithms.eaSimple(first, toolbox, 0.75, 1.0, generations, verbose=False)


def pymoo(work: Workload, generations: int) -> None:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.pntx import SinglePointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize

    class Negated(Problem):
        def _evaluate(self, bits, out):
            out["F"] = -work.fitness(bits)

    algorithm = GA(
        work.size,
        BinaryRandomSampling(),
        crossover=SinglePointCrossover(prob=0.75),
        mutation=BitflipMutation(prob_var=work.rate),
        eliminate_duplicates=False,
    )
    minimize(Negated(n_var=work.length, vtype=bool), algorithm, ("n_gen", generations + 1), seed=1)


Runner = Callable[[Workload, int], None]


def microseconds(runners: list[Runner], work: Workload, generations: int) -> list[float]:
    """Per generation. The runners take turns, so that a busy moment cannot favour one."""
    best = [float("inf")] * len(runners)
    for _ in range(5):
        for place, runner in enumerate(runners):
            began = time.perf_counter()
            runner(work, generations)
            best[place] = min(best[place], time.perf_counter() - began)
    return [1e6 * seconds / generations for seconds in best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out DEAP and pymoo")
    quick = parser.parse_args().quick
    print("µs per generation\n")
    print("| Work | Bits | Size | MuGA | genoxide | Ratio | Full MGA | DEAP | pymoo |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for work in WORKLOADS:
        generations = max(50, int(2e7 / (work.size * (8 + work.length / 64))))
        ours, theirs, full = microseconds([muga, genoxide, muga_multiset], work, generations)
        slow = ["", ""]
        if not quick and work.label in ("W1", "W3"):
            timings = microseconds([deap, pymoo], work, max(10, 20_000 // work.size))
            slow = [f"{value:,.0f}" for value in timings]
        print(
            f"| {work.label} | {work.length:,} | {work.size:,} | {ours:,.2f} | {theirs:,.2f} "
            f"| {theirs / ours:.1f} | {full:,.2f} | {slow[0]} | {slow[1]} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
