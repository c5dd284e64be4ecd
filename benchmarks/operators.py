"""Each operator that genoxide also has, in the same plain GA in both, in CPU time.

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
from genoxide.problems.binary import OneMax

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


def plain(label: str, problem: dict, genome: Any, fitness: Any, *operators: Pairing) -> Pairing:
    ours = {"problem": problem, "population": {"kind": "simple", "size": SIZE}}
    theirs = {"genome": genome, "population_size": SIZE, "crossover_rate": 0.9, "seed": 1}
    for each in (
        pairing("selection", "tournament", gx.Tournament(2)),
        pairing("replacement", "generational", gx.Generational(0)),
        *operators,
    ):
        ours, theirs = ours | each.ours, theirs | each.theirs
    if problem["name"] != "onemax":
        theirs["objective"] = "minimize"
    return Pairing(label, ours, theirs, fitness)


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


def workloads() -> list[Pairing]:
    bits = plain(
        "OneMax, 256",
        {"name": "onemax", "length": 256},
        gx.Binary(256),
        OneMax(256),
        pairing("crossover", "n-point", gx.PointCrossover(1)),
        pairing("mutation", "bit-flip", gx.BitFlip(rate=1 / 256)),
    )
    real_operators = (
        pairing("crossover", "simulated-binary", gx.SimulatedBinaryCrossover(15)),
        pairing("mutation", "polynomial", gx.PolynomialMutation(20, rate=1 / 30)),
    )
    sphere, rastrigin = (
        plain(
            f"{name.title()}, 30",
            {"name": name, "dimensions": 30},
            gx.Real((-5.12, 5.12), 30),
            getattr(gx.problems, name.title())(30),
            *real_operators,
        )
        for name in ("sphere", "rastrigin")
    )
    cities = {"name": "tsp", "cities": 100, "repair": "none"}
    tours = plain(
        "Tour, 100",
        cities,
        gx.Permutation(100),
        TourLengths(cities),
        pairing("crossover", "order", gx.OrderCrossover()),
        pairing("mutation", "inversion", gx.InversionMutation()),
    )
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
    groups = ((bits, on_bits), (sphere, on_reals), (rastrigin, on_reals[:1]), (tours, on_tours))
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
