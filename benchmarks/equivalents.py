"""Each operator and problem that genoxide also has, in the same plain GA in both, in CPU time.

Each row changes one thing in the plain GA of its encoding: binary tournament, crossover at 0.9,
generational replacement, 100 individuals. genoxide has no built-in permutation problem, so there
it gets a NumPy batch function. The last column is the ratio if that function took no time at all,
while MuGA still pays for its own.
"""

import argparse
import time
from dataclasses import dataclass, field
from typing import Any

import genoxide as gx
import numpy as np
from genoxide import problems
from genoxide.problems import binary

import engine

SIZE = 100
SECONDS = 0.05
"""The least that genoxide takes for a timed run, so that starting one hardly counts."""


@dataclass(frozen=True)
class Pairing:
    """The same GA as setup tables and as arguments of `genoxide.Ga`."""

    label: str
    ours: dict[str, Any] = field(default_factory=dict)
    theirs: dict[str, Any] = field(default_factory=dict)
    fitness: Any = None

    def changed(self, other: "Pairing") -> "Pairing":
        label = f"{self.label} | {other.label}"
        return Pairing(label, self.ours | other.ours, self.theirs | other.theirs, self.fitness)


def pairing(role: str, name: str, theirs: Any, **values: Any) -> Pairing:
    ours = {role: {"name": name, **values}}
    argument = {"selection": "select", "replacement": "scheme"}.get(role, role)
    label = ", ".join([f"{name} {role}", *(f"{value} {key}" for key, value in values.items())])
    if role == "crossover":
        ours[role]["probability"] = 0.9
    return Pairing(label, ours, {argument: theirs})


def plain(problem: dict, fitness: Any, genome: Any = None) -> Pairing:
    """The plain GA on our problem, and on genoxide's `fitness`."""
    built = engine.load({"problem": problem}).problem
    rate = 1 / built.encoding.length
    variation = {
        "bits": (
            pairing("crossover", "n-point", gx.PointCrossover(1)),
            pairing("mutation", "bit-flip", gx.BitFlip(rate=rate)),
        ),
        "reals": (
            pairing("crossover", "simulated-binary", gx.SimulatedBinaryCrossover(15)),
            pairing("mutation", "polynomial", gx.PolynomialMutation(20, rate=rate)),
        ),
        "permutation": (
            pairing("crossover", "order", gx.OrderCrossover()),
            pairing("mutation", "inversion", gx.InversionMutation()),
        ),
    }
    ours = {"algorithm": "sga", "problem": problem, "population": {"size": SIZE}}
    theirs = {
        "genome": genome or fitness.genome,
        "objective": f"{built.goal}imize",
        "population_size": SIZE,
        "crossover_rate": 0.9,
        "seed": 1,
    }
    for each in (
        pairing("selection", "tournament", gx.Tournament(2)),
        pairing("replacement", "generational", gx.Generational(0)),
        *variation[built.encoding.name],
    ):
        ours, theirs = ours | each.ours, theirs | each.theirs
    words = (value for value in problem.values() if isinstance(value, str))
    return Pairing(f"{' '.join(words)}, {built.encoding.length:,}", ours, theirs, fitness)


class TourLengths:
    """A batch fitness that keeps count of its own time."""

    def __init__(self, problem: dict) -> None:
        self.distances = engine.load({"problem": problem}).problem.cities.matrix()
        self.seconds = 0.0

    def __call__(self, tours: np.ndarray) -> np.ndarray:
        began = time.thread_time()
        lengths = self.distances[tours, np.roll(tours, 1, axis=1)].sum(axis=1)
        self.seconds += time.thread_time() - began
        return lengths


def other_problems() -> list[Pairing]:
    knapsack = {"name": "knapsack", "items": "uncorrelated", "constraint": "penalty"}
    functions = {
        "rastrigin": problems.Rastrigin,
        "rosenbrock": problems.Rosenbrock,
        "ackley": problems.Ackley,
        "griewank": problems.Griewank,
        "schwefel": problems.Schwefel2_26,
    }
    return [
        plain({"name": "leading-ones", "length": 200}, binary.LeadingOnes(200)),
        plain({"name": "trap", "blocks": 40, "block_size": 5}, binary.Trap(40, 5)),
        plain({"name": "royal-road", "blocks": 30, "block_size": 6}, binary.RoyalRoad(30, 6)),
        plain({"name": "royal-road-r2", "blocks": 16}, binary.RoyalRoad(16, 8, True)),
        *(
            plain(
                {"name": "nk", "length": 100, "neighbours": kind}, binary.NkLandscape(100, 4, kind)
            )
            for kind in ("adjacent", "random")
        ),
        *(plain({**knapsack, "size": size}, binary.Knapsack(size)) for size in (50, 1000, 10_000)),
        *(plain({"name": name, "dimensions": 30}, each(30)) for name, each in functions.items()),
        plain({"name": "himmelblau"}, problems.Himmelblau()),
        plain({"name": "six-hump-camel"}, problems.SixHumpCamel()),
    ]


def workloads() -> list[Pairing]:
    bits = plain({"name": "onemax", "length": 256}, binary.OneMax(256))
    sphere = plain({"name": "sphere", "dimensions": 30}, problems.Sphere(30))
    cities = {"name": "tsp", "cities": 100, "repair": "none"}
    tours = plain(cities, TourLengths(cities), gx.Permutation(100))
    few = {"population": {"kind": "simple", "size": SIZE, "offspring": 10}}
    steady = pairing("replacement", "generational", gx.SteadyState(10))
    on_bits = [
        Pairing("plain"),
        pairing("selection", "roulette", gx.Roulette()),
        pairing("selection", "stochastic-universal", gx.StochasticUniversalSampling()),
        pairing("selection", "rank", gx.Rank(1.5)),
        pairing("selection", "truncation", gx.Truncation(0.5)),
        pairing("selection", "uniform", gx.RandomSelection()),
        pairing("crossover", "n-point", gx.PointCrossover(4), cuts=4),
        pairing("crossover", "uniform", gx.UniformCrossover()),
        pairing("mutation", "one-bit", gx.BitFlip(count=1)),
        pairing("replacement", "best", gx.MuPlusLambda(SIZE)),
        Pairing("steady state, 10 children", steady.ours | few, steady.theirs),
    ]
    on_reals = [
        Pairing("plain: simulated-binary, polynomial"),
        pairing("crossover", "arithmetic", gx.ArithmeticCrossover()),
        pairing("crossover", "blend", gx.BlendCrossover(0.5)),
        pairing("mutation", "gaussian", gx.GaussianMutation(0.1, rate=1 / 30)),
        pairing("replacement", "best", gx.MuPlusLambda(SIZE)),
    ]
    on_tours = [
        Pairing("plain: order, inversion"),
        pairing("crossover", "pmx", gx.PartiallyMappedCrossover()),
        pairing("crossover", "cycle", gx.CycleCrossover()),
        pairing("crossover", "edge-recombination", gx.EdgeRecombinationCrossover()),
        pairing("mutation", "swap", gx.SwapMutation()),
        pairing("mutation", "insertion", gx.InsertionMutation()),
        pairing("replacement", "best", gx.MuPlusLambda(SIZE)),
    ]
    groups = [(bits, on_bits), (sphere, on_reals), (tours, on_tours)]
    groups += [(each, [Pairing("plain")]) for each in other_problems()]
    return [base.changed(change) for base, changes in groups for change in changes]


def muga(work: Pairing, generations: int) -> float:
    document = {"seed": 1, "record": {"every": 100}, "stop": {"generations": generations}}
    began = time.thread_time()
    engine.run(engine.load(document | work.ours))
    return time.thread_time() - began


def genoxide(work: Pairing, generations: int) -> tuple[float, float]:
    """The whole time, and the time outside a Python fitness function."""
    batch = isinstance(work.fitness, TourLengths)
    if batch:
        work.fitness.seconds = 0.0
    began = time.thread_time()
    gx.Ga(**work.theirs).run(work.fitness, generations=generations, batch=batch)
    whole = time.thread_time() - began
    return whole, whole - (work.fitness.seconds if batch else 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only the rows with this word")
    word = parser.parse_args().word
    print("µs per generation\n")
    print("| Problem | Operator | MuGA | genoxide | Ratio | Without its NumPy fitness |")
    print("|---|---|--:|--:|--:|--:|")
    for work in workloads():
        if word not in work.label:
            continue
        generations = 100
        while genoxide(work, generations)[0] < SECONDS:
            generations *= 2
        turns = [(muga(work, generations), *genoxide(work, generations)) for _ in range(5)]
        ours, theirs, bare = 1e6 * np.min(turns, axis=0) / generations
        strict = f"{bare / ours:.1f}" if bare < theirs else ""
        figures = f"{ours:,.1f} | {theirs:,.1f} | {theirs / ours:.1f} | {strict}"
        print(f"| {work.label} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
