"""Differential evolution and particle swarms beside genoxide and scipy.

It measures CPU time, and evaluations to a target. Both sides evaluate their own compiled problems.
Give `speed` or `evaluations` to make only one of the tables.
"""

import sys
from functools import cache

import numpy as np
from scipy.optimize import differential_evolution

import engine
from benchmarks.strategies import SEEDS, TARGET, gx, microseconds, peer_problem, quartiles, setup

BUDGET = 100_000
_AS_GENOXIDE = {"mean_of_rates": "arithmetic"}
VARIANTS = {
    "de": ("de", {}),
    "de, best/1": ("de", {"strategy": "best-1", "dither": 0.5}),
    "shade": ("shade", _AS_GENOXIDE),
    "l-shade": ("l-shade", {"horizon": BUDGET, **_AS_GENOXIDE}),
    "pso": ("pso", {}),
    "pso, ring": ("pso", {"topology": "ring"}),
}
_PEER_DE = {
    "de": {"strategy": "rand1", "control": {"f": 0.5, "cr": 0.9}},
    "de, best/1": {"strategy": "best1", "control": {"min_f": 0.5, "max_f": 1.0, "cr": 0.9}},
    "shade": {"strategy": {"p": 0.11, "archive": 2.6}, "control": {"memory": 6}},
    "l-shade": {"l_shade": BUDGET},
}


def own(variant, name, genes, size, seed=1, **stop):
    algorithm, breeding = VARIANTS[variant]
    tables = {
        "breeding": breeding,
        "population": {"size": size},
        "stop": {"optimum": False, **stop},
    }
    return setup(algorithm, name, genes, seed, **tables)


@cache
def peer_genome(name, genes):
    """genoxide's problems have other bounds, so it is given MuGA's."""
    lower, upper = setup("de", name, genes).problem.encoding.bounds
    return gx.Real((lower[0], upper[0]), length=genes)


def peer(variant, genome, size, seed=1):
    common = {"population_size": size, "objective": "minimize", "seed": seed}
    if variant in _PEER_DE:
        return gx.De(genome, restarts="never", **_PEER_DE[variant], **common)
    return gx.Pso(genome, ring=1 if "ring" in variant else None, **common)


def speed(variant, name, genes, size, generations):
    ours, problem = (
        own(variant, name, genes, size, generations=generations),
        peer_problem(name, genes),
    )
    time = microseconds(lambda: engine.Simulation(ours).step(generations), generations)
    other = microseconds(
        lambda: peer(variant, peer_genome(name, genes), size).run(problem, generations=generations),
        generations,
    )
    cells = f"{variant} | {name} {genes} | {size:,} | {generations:,}"
    return f"| {cells} | {time:,.1f} | {other:,.1f} | {other / time:.1f} |"


def own_evaluations(variant, name, genes, size, seed):
    result = engine.run(own(variant, name, genes, size, seed, target=TARGET, evaluations=BUDGET))
    return result.summary["evaluations"] if result.best_fitness <= TARGET else np.inf


def genoxide_evaluations(variant, name, genes, size, seed):
    problem = peer_problem(name, genes)
    result = peer(variant, peer_genome(name, genes), size, seed).run(
        problem, target=TARGET, evaluations=BUDGET
    )
    return result.evaluations if result.best_fitness <= TARGET else np.inf


def scipy_evaluations(variant, name, genes, size, seed):
    """scipy draws a gene afresh when it passes a bound, where MuGA goes halfway to the bound."""
    problem, is_best = own(variant, name, genes, size).problem, "best" in variant
    bounds, rng = problem.encoding.bounds, np.random.default_rng(seed)
    result = differential_evolution(
        lambda x: problem.heights(list(x)), [*zip(*bounds, strict=True)],
        strategy="best1bin" if is_best else "rand1bin", mutation=(0.5, 1) if is_best else 0.5,
        recombination=0.9, init=rng.uniform(*bounds, (size, genes)), rng=rng, tol=0, polish=False,
        updating="deferred", vectorized=True, maxiter=BUDGET // size - 1,
        callback=lambda intermediate_result: intermediate_result.fun <= TARGET,
    )  # fmt: skip
    return size * (result.nit + 1) if result.fun <= TARGET else np.inf


def print_speed():
    print("| Algorithm | Problem | Size | Generations | MuGA, µs a generation | genoxide | Ratio |")
    print("|---|---|--:|--:|--:|--:|--:|")
    shapes = [("rastrigin", genes, 100, 250) for genes in (10, 30)]
    shapes += [("rastrigin", 2, 20, 2000), ("rosenbrock", 10, 40, 1000)]
    shapes += [("rosenbrock", 300, 100, 50), ("rastrigin", 100, 1000, 20)]
    for variant in ("de", "shade", "pso"):
        for shape in shapes:
            print(speed(variant, *shape), flush=True)
    for variant in ("de, best/1", "l-shade", "pso, ring"):
        print(speed(variant, *shapes[0]), flush=True)


def print_evaluations():
    print(f"Median evaluations to {TARGET:g} in {len(SEEDS)} runs, with the quartiles.\n")
    print("| Algorithm | Problem | MuGA | genoxide | scipy |\n|---|---|--:|--:|--:|")
    for variant in VARIANTS:
        counters = [own_evaluations, genoxide_evaluations]
        counters += [scipy_evaluations] * variant.startswith("de")
        for name in ("sphere", "rosenbrock" if "shade" in variant else "ackley"):
            counts = ([each(variant, name, 10, 50, seed) for seed in SEEDS] for each in counters)
            print(f"| {variant} | {name} 10 | {' | '.join(map(quartiles, counts))} |", flush=True)


if __name__ == "__main__":
    if not gx:
        sys.exit("This benchmark needs genoxide.")
    for table in sys.argv[1:] or ("speed", "evaluations"):
        {"speed": print_speed, "evaluations": print_evaluations}[table]()
