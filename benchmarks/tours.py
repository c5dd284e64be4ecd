"""The default on tours, beside one run of LKH, and the time that a first tour takes.

    python -m benchmarks.tours [TSPLIB FILE ...]

MuGA gets half of the processor time that LKH took, and its first population is made in that time.
Gaps are to the published optimum, or else to the shortest tour that either found.
"""

import sys
import time
from pathlib import Path
from statistics import mean
from typing import Any

import elkai
import numpy as np

import engine

RUNS, CLOSE_ENOUGH = 10, 0.0002
_SCALE = 100  # LKH takes whole numbers
GENERATED = {
    f"{layout}, {cities:,} cities": {"layout": layout, "cities": cities, "instance": 7}
    for layout in ("random", "clusters")
    for cities in (400, 700, 1000)
}


def lkh(table: dict[str, Any]) -> tuple[float, float]:
    """The seconds that one run takes, and the length of its tour."""
    cities = engine.load({"problem": table}).problem.cities  # type: ignore[attr-defined]
    whole = np.rint(cities.matrix() * (1 if "file" in table else _SCALE)).astype(int)
    solver, start = elkai.DistanceMatrix(whole.tolist()), time.process_time()
    tour = solver.solve_tsp(runs=1)
    return time.process_time() - start, cities.length(np.array(tour[:-1]))


def progress(table: dict[str, Any], seed: int, seconds: float) -> list[tuple[float, float]]:
    """The time and the best length after each generation that ends within that many seconds."""
    start, reached = time.process_time(), list[tuple[float, float]]()
    simulation = engine.Simulation(engine.load({"seed": seed, "problem": table, "stop": {}}))
    while (spent := time.process_time() - start) <= seconds:
        reached.append((spent, simulation.summary["best_fitness"]))
        simulation.step()
    return reached


def compare(name: str, table: dict[str, Any]) -> None:
    seconds, length = lkh(table)
    runs = [progress(table, 100 + seed, seconds / 2) for seed in range(RUNS)]
    lengths = [run[-1][1] for run in runs]
    best = engine.load({"problem": table}).problem.optimum or min(length, *lengths)
    times = [[t for t, found in run if found <= best * (1 + CLOSE_ENOUGH)] for run in runs]
    close = [each[0] for each in times if each]
    cells = f"{seconds:.1f} s", f"{length / best - 1:.3%}", f"{mean(lengths) / best - 1:.3%}"
    print("", name, *cells, len(close), f"{mean(close):.2f} s" if close else "", "", sep=" | ")


def first_tour(cities: int, initialisation: str) -> float:
    table, size = {"name": "tsp", "cities": cities}, 10
    changes = {"population.size": size, "initialisation.name": initialisation}
    setup = engine.load({"seed": 1, "problem": table}, changes)
    engine.Simulation(setup)  # This compiles it, and finds each city's neighbours.
    start = time.process_time()
    engine.Simulation(setup)
    return (time.process_time() - start) / size


def main() -> None:
    files = {Path(name).stem: {"file": str(Path(name).resolve())} for name in sys.argv[1:]}
    engine.run(engine.load({"problem": {"name": "tsp", "cities": 100}, "stop": {"generations": 2}}))
    print(f"| Cities | LKH | Its gap | Our mean gap | Of {RUNS} within 0.02% | Their mean time |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, table in (files | GENERATED).items():
        compare(name, {"name": "tsp", **table})
    print("\n| Cities | A first tour with 2-opt: `near-neighbour` | `random` |\n|--:|--:|--:|")
    for cities in (2_500, 5_000, 10_000, 20_000):
        times = (
            f"{1e3 * first_tour(cities, name):.1f} ms" for name in ("near-neighbour", "random")
        )
        print("", f"{cities:,}", *times, "", sep=" | ")


if __name__ == "__main__":
    main()
