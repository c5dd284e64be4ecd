"""The fitness kernels, 2-opt, opening a knapsack, and what the default setup makes of TSPLIB.

    python -m benchmarks.problems [FOLDER]

FOLDER holds TSPLIB files. Without it, only generated cities are used.
"""

import math
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import engine
from engine.compiler.kernels import call
from engine.problems.files.kinds import inspect_file
from engine.problems.ioh_suites import usable_problems
from engine.problems.knapsack.built_in import generate
from engine.support.files import DataFile

ROWS = 1000
SECONDS_A_RUN = 5
RUNS = {"berlin52.tsp": 200, "br17.atsp": 20, "att48.tsp": 20, "gr96.tsp": 20, "a280.tsp": 5}


def stage_seconds(problem: dict[str, Any], stage: str, rows: int) -> float:
    """CPU time that the `evaluate` or `repair` stage takes for one random genotype."""
    population = {"kind": "simple", "size": rows}
    run = engine.Simulation(engine.load({"problem": problem, "population": population})).core
    for row in range(rows):
        call(run.randomise, run, run.population, row)
    genes, spent, rounds = run.population.genes.copy(), 0.0, 0
    while spent < 0.05:
        run.population.genes[:], run.population.score[:] = genes, math.nan
        began = time.process_time()
        call(getattr(run, stage), run, run.population, 0)
        spent, rounds = spent + time.process_time() - began, rounds + 1
    return spent / rounds / rows


def print_kernels() -> None:
    print("| Problem, at its default size | Genes | ns an evaluation |\n|---|--:|--:|")
    for name in usable_problems():
        genes = engine.load({"problem": {"name": name}}).problem.encoding.length
        print(f"| {name} | {genes} | {1e9 * stage_seconds({'name': name}, 'fitness', ROWS):.0f} |")


def print_repairs() -> None:
    print("\n| Cities | 2-opt, ms for a random tour | 3-opt |\n|--:|--:|--:|")
    for cities in (100, 1000, 10_000):
        problems = ({"name": "tsp", "cities": cities, "repair": r} for r in ("2-opt", "3-opt"))
        times = (stage_seconds(problem, "improve", 20_000 // cities) for problem in problems)
        print(f"| {cities:,} |", *(f"{1e3 * seconds:.3g} |" for seconds in times))


def milliseconds_to_open(correlation: str, size: int) -> tuple[float, bool]:
    """From a CSV file's bytes to the optimum, and whether that was proven."""
    items = generate(correlation, size, 1000, seed=1)
    lines = (f"Item {n},{items.values[n]:.0f},{items.weights[n]:.0f}\n" for n in range(size))
    file = DataFile(Path("items.csv"), ("name,value,weight\n" + "".join(lines)).encode())
    began = time.perf_counter()
    problem, _ = inspect_file(file, {"capacity": items.capacity})
    return 1000 * (time.perf_counter() - began), problem.optimum is not None


def print_opening() -> None:
    print("\n| 10,000 knapsack items in CSV | ms to read and solve | Optimum |")
    print("|---|--:|---|")
    for correlation in ("uncorrelated", "weakly-correlated", "strongly-correlated"):
        elapsed, proven = milliseconds_to_open(correlation, 10_000)
        print(f"| {correlation} | {elapsed:,.0f} | {'proven' if proven else 'unknown'} |")


def print_solving(folder: Path) -> None:
    print(f"\n| File | Solved within {SECONDS_A_RUN} s | Median evaluations | Longest run, s |")
    print("|---|--:|--:|--:|")
    for name, runs in RUNS.items():
        if not (folder / name).is_file():
            continue
        problem, solved, longest = {"name": "tsp", "file": str(folder / name)}, [], 0.0
        stop = {"seconds": SECONDS_A_RUN, "optimum": True}
        for seed in range(runs):
            setup = engine.load({"seed": seed, "problem": problem, "stop": stop})
            began = time.perf_counter()
            summary = engine.run(setup).summary
            longest = max(longest, time.perf_counter() - began if seed else summary["seconds"])
            solved += filter(None, [summary["evaluations_to_optimum"]])
        middle = f"{median(solved):,.0f}" if solved else "–"
        print(f"| {name} | {len(solved)} of {runs} | {middle} | {longest:.3f} |")


if __name__ == "__main__":
    print_kernels()
    print_repairs()
    print_opening()
    if sys.argv[1:]:
        print_solving(Path(sys.argv[1]))
