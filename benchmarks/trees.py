"""Genetic programming beside genoxide's: time, cost against the rows of data, and successes.

A time is the least CPU time of several runs. Ours includes the statistics of every generation.
`benchmarks.laws` measures how often physical laws are recovered.
"""

import argparse
from functools import partial
from statistics import mean, median
from typing import Any

import engine
from benchmarks.objectives import least_seconds

KOZAS_QUARTIC = {
    "name": "regression",
    "functions": ["+", "-", "*", "/", "sin", "cos", "exp", "log"],
    "constants": False,
}
GENERATIONS = 30
SEEDS = range(1, 21)


def setup_of(problem: dict[str, Any], algorithm: str, seed: int, **stop: Any) -> engine.Setup:
    document = {"seed": seed, "algorithm": algorithm, "problem": problem}
    return engine.load(document | ({"stop": stop} if stop else {}))


def genoxide(seed: int, **stop: Any) -> Any:
    import genoxide as gx

    problem = gx.gp.regression.problems.Koza1()
    trees = gx.gp.Gp(problem.primitives())
    algorithm = gx.Ga(
        trees, population_size=500, initial_genomes=trees.ramped_half_and_half(500, seed=seed),
        select=gx.Tournament(7), crossover=gx.gp.SubtreeCrossover(),
        mutation=gx.gp.SubtreeMutation(), mutation_rate=0.1, objective="minimize", seed=seed,
    )  # fmt: skip
    return algorithm.run(problem.regression(linear_scaling=False), **stop)


def speed() -> None:
    """How far the trees bloat varies with the seed, so the times are means over ten."""
    print("| Koza's quartic, 500 trees | µs a generation | Mean size at the end |\n|---|--:|--:|")
    for algorithm, size in (("sga", 64), ("mga", 64), ("sga", 1024), ("mga", 1024)):
        problem = KOZAS_QUARTIC | {"max_size": size}
        setups = [setup_of(problem, algorithm, s, generations=GENERATIONS) for s in SEEDS[:10]]
        setups = [each.changed({"mutation.probability": 0.1}) for each in setups]
        seconds = mean(least_seconds(partial(engine.run, each), 2) for each in setups)
        nodes = mean(engine.run(each).final.statistics["size.mean"] for each in setups)
        name = f"`{algorithm}`, at most {size:,} nodes"
        print(f"| {name} | {1e6 * seconds / GENERATIONS:,.0f} | {nodes:.0f} |")
    runs = (partial(genoxide, seed, generations=GENERATIONS) for seed in SEEDS[:10])
    seconds = mean(least_seconds(run, 2) for run in runs)
    print(f"| genoxide | {1e6 * seconds / GENERATIONS:,.0f} | |")


def rows() -> None:
    """Every size evaluates the same 500 random trees."""
    print("| Rows | ms for 500 trees | ns a tree and row |\n|--:|--:|--:|")
    for points in (100, 1000, 10_000, 100_000, 1_000_000):
        setup = setup_of(KOZAS_QUARTIC | {"points": points}, "sga", 1)
        seconds = least_seconds(partial(engine.Simulation, setup), 2)
        print(f"| {points:,} | {1e3 * seconds:,.1f} | {1e9 * seconds / 500 / points:.1f} |")


def _successes(problem: dict[str, Any], algorithm: str, evaluations: int) -> str:
    stop = {"evaluations": evaluations, "optimum": True, "generations": 5000}
    summaries = [engine.run(setup_of(problem, algorithm, s, **stop)).summary for s in SEEDS]
    costs = [each["evaluations"] for each in summaries if each["stop_reason"] == "optimum"]
    return f"{len(costs)} ({median(costs):,.0f})" if costs else "0"


def quality() -> None:
    algorithms = "recommended", "sga", "mga"
    print(f"| Solved of 20 (median evaluations) | Budget | {' | '.join(algorithms)} |")
    print("|---|--:|--:|--:|--:|")
    for name, problem, evaluations in (
        ("Quartic", {"name": "regression"}, 25_000),
        ("Quartic, Koza's functions and no constants", KOZAS_QUARTIC, 25_000),
        ("6-multiplexer", {"name": "multiplexer"}, 100_000),
        ("11-multiplexer", {"name": "multiplexer", "address_bits": 3}, 200_000),
        ("Even 4-parity", {"name": "even-parity"}, 200_000),
        ("Santa Fe ant", {"name": "ant"}, 200_000),
    ):
        cells = (_successes(problem, algorithm, evaluations) for algorithm in algorithms)
        print(f"| {name} | {evaluations:,} | {' | '.join(cells)} |", flush=True)
    solved = sum(genoxide(seed, evaluations=25_000).best_fitness < 1e-10 for seed in SEEDS)
    print(f"\ngenoxide solves the quartic in {solved} of 20 runs of 25,000 evaluations.")


def main() -> None:
    parts = {part.__name__: part for part in (speed, rows, quality)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts, help="only this table")
    chosen = parser.parse_args().part
    for name in [chosen] if chosen else parts:
        parts[name]()
        print()


if __name__ == "__main__":
    main()
