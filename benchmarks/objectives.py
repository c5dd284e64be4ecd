"""NSGA-II beside genoxide's, sorting into fronts, and the hypervolumes after 25,000 evaluations.

A time is the least CPU time of several runs. Ours includes the statistics of every generation.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np

import engine
from engine.compiler.native import compiled
from engine.core.fronts import Fronts
from engine.pareto.sorting import sort_fronts
from engine.simulation.front import statistics_of

PROBLEMS = ("zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "dtlz1", "dtlz2", "dtlz3", "dtlz4", "dtlz7")
SEEDS = range(1, 8)


def least_seconds(work: Callable[[], object], runs: int = 5) -> float:
    times = []
    for _ in range(runs + 1):  # the first may compile
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def ours(name: str, algorithm: str, seed: int, **keys: object) -> engine.Result:
    document = {"seed": seed, "algorithm": algorithm, "problem": {"name": name}}
    return engine.run(engine.load(document, {key.replace("_", "."): keys[key] for key in keys}))


def genoxide(name: str, size: int, generations: int, seed: int = 1, third: bool = False) -> object:
    import genoxide as gx

    kind = getattr(gx.problems, name.capitalize())
    problem = kind(objectives=3) if name.startswith("dtlz") else kind()
    shared = {
        "objectives": problem.objectives,
        "seed": seed,
        "crossover": gx.SimulatedBinaryCrossover(30 if third else 15),
        "mutation": gx.PolynomialMutation(20, rate=1 / problem.dimensions),
    }
    if third:
        directions = gx.das_dennis(3, 12) if name.startswith("dtlz") else gx.das_dennis(2, 99)
        algorithm = gx.Nsga3(problem.genome, reference_directions=directions, **shared)
        return algorithm.run(problem, evaluations=size * (generations + 1))
    algorithm = gx.Nsga2(problem.genome, population_size=size, **shared)
    return algorithm.run(problem, generations=generations)


def speed() -> None:
    print("| NSGA-II, µs a generation | Size | MuGA | genoxide | Ratio |\n|---|--:|--:|--:|--:|")
    for name in ("zdt1", "dtlz2"):
        for size, generations in ((20, 2000), (100, 250), (1000, 250), (10_000, 10)):
            keys = {"population_size": size, "stop_generations": generations}
            own = least_seconds(lambda: ours(name, "nsga2", 1, **keys), 3)  # noqa: B023
            theirs = least_seconds(lambda: genoxide(name, size, generations), 2)  # noqa: B023
            own, theirs = (1e6 * each / generations for each in (own, theirs))
            print(f"| {name} | {size:,} | {own:,.0f} | {theirs:,.0f} | {theirs / own:.1f} |")


def sorting() -> None:
    print("| Sorting, ms | Objectives | 1,000 | 10,000 | 100,000 |\n|---|--:|--:|--:|--:|")
    rng = np.random.default_rng(1)
    for shape in ("random points", "one front"):
        for objectives in (2, 3, 5):
            cells = []
            for count in (1000, 10_000, 100_000)[: 3 if objectives < 5 else 2]:
                points = rng.random((count, objectives))
                points /= points.sum(axis=1, keepdims=True) if shape == "one front" else 1
                fronts = Fronts.of(points)
                cells.append(1e3 * least_seconds(lambda: compiled(sort_fronts)(fronts), 3))  # noqa: B023
            print(f"| {shape} | {objectives} | {' | '.join(f'{cell:.2f}' for cell in cells)} |")


def quality() -> None:
    print("| Median hypervolume | Default | NSGA-II | genoxide's NSGA-II | genoxide's NSGA-III |")
    print("|---|--:|--:|--:|--:|")
    for name in PROBLEMS:
        problem = engine.load({"problem": {"name": name}}).problem
        corner = np.array(problem.objectives.reference_point)
        volumes = [
            [
                ours(name, each, seed, stop_evaluations=25_000).summary["hypervolume"]
                for seed in SEEDS
            ]
            for each in ("recommended", "nsga2")
        ]
        for third in (False, True):
            fronts = (np.array(genoxide(name, 100, 249, s, third).front_objectives) for s in SEEDS)
            volumes.append([statistics_of(problem, each, corner)["hypervolume"] for each in fronts])
        print(f"| {name} | {' | '.join(f'{np.median(each):.4f}' for each in volumes)} |")


def main() -> None:
    parts = {part.__name__: part for part in (speed, sorting, quality)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="only this table")
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
