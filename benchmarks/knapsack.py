"""The knapsack: a generation beside genoxide's built-in problem, and opening and solving a file.

Both engines run the plain GA of `benchmarks.peers` on uncorrelated items with half the total
weight as the capacity. genoxide has no repair, so that column is MuGA's alone.
"""

import time
from pathlib import Path

import engine
from benchmarks.peers import Workload, microseconds
from engine.core.files import DataFile
from engine.problems.files.kinds import inspect_file
from engine.problems.knapsack.built_in import generate


def muga(work: Workload, generations: int, constraint: str = "penalty") -> None:
    problem = {"items": "uncorrelated", "size": work.length, "constraint": constraint}
    tables = {
        "problem": {"name": "knapsack", **problem},
        "population.size": work.size,
        "mutation.probability": work.rate,
        "replacement": {"name": "generational"},
        "record.every": 100,
        "stop.generations": generations,
    }
    engine.run(engine.load("sga-knapsack", tables))


def muga_with_repair(work: Workload, generations: int) -> None:
    muga(work, generations, "repair")


def genoxide(work: Workload, generations: int) -> None:
    import genoxide as gx
    from genoxide.problems.binary import Knapsack

    gx.Ga(
        gx.Binary(work.length),
        population_size=work.size,
        select=gx.Tournament(2),
        crossover=gx.PointCrossover(1),
        crossover_rate=0.75,
        mutation=gx.BitFlip(rate=work.rate),
        scheme=gx.Generational(0),
        seed=1,
    ).run(Knapsack(work.length), generations=generations)


def milliseconds_to_open(correlation: str, size: int) -> tuple[float, bool]:
    """From a CSV file's bytes to the optimum, and whether that was proven."""
    items = generate(correlation, size, 1000, seed=1)
    lines = (f"Item {n},{items.values[n]:.0f},{items.weights[n]:.0f}\n" for n in range(size))
    file = DataFile(Path("items.csv"), ("name,value,weight\n" + "".join(lines)).encode())
    began = time.perf_counter()
    problem, _ = inspect_file(file, {"capacity": items.capacity})
    return 1000 * (time.perf_counter() - began), problem.optimum is not None


def main() -> None:
    print("µs per generation of 128\n")
    print("| Items | MuGA, penalty | genoxide | Ratio | MuGA, repair |")
    print("|--:|--:|--:|--:|--:|")
    for length, generations in ((50, 10_000), (1000, 2000), (10_000, 400)):
        work = Workload("", "knapsack", length, 128, min(0.01, 1 / length))
        ours, theirs, repaired = microseconds([muga, genoxide, muga_with_repair], work, generations)
        print(
            f"| {length:,} | {ours:,.1f} | {theirs:,.1f} | {theirs / ours:.1f} | {repaired:,.1f} |"
        )
    print("\n| 10,000 items in CSV | ms to read and solve | Optimum |")
    print("|---|--:|---|")
    for correlation in ("uncorrelated", "weakly-correlated", "strongly-correlated"):
        elapsed, proven = milliseconds_to_open(correlation, 10_000)
        print(f"| {correlation} | {elapsed:,.0f} | {'proven' if proven else 'unknown'} |")


if __name__ == "__main__":
    main()
