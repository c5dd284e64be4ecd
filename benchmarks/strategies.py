"""Evolution strategies beside genoxide and pycma: CPU time, and evaluations to a target.

Both sides evaluate their own compiled problems. Peers that are not installed are left out.
"""

import statistics
import time
from importlib import import_module
from importlib.util import find_spec

import numpy as np

import engine

TARGET, SEEDS = 1e-8, range(1, 22)
gx, pycma = (import_module(name) if find_spec(name) else None for name in ("genoxide", "cma"))


def peer_problem(name, genes):
    return getattr(gx.problems, name.capitalize())(genes)


def setup(algorithm, name, genes, seed=1, **tables):
    problem = {"name": name, "dimensions": genes}
    return engine.load({"algorithm": algorithm, "seed": seed, "problem": problem, **tables})


def peer(algorithm, problem, seed=1):
    common = {"objective": "minimize", "seed": seed}
    if algorithm == "cma-es":
        return gx.Cmaes(problem.genome, restarts="never", **common)
    return gx.Es(
        problem.genome, parents=15, offspring=100, rho=2, recombination="dominant", **common
    )


def microseconds(work, generations):
    """For one generation of a whole run, with its start. It is the least of seven runs."""
    times = []
    for _ in range(7):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return 1e6 * min(times) / generations


def speed(algorithm, name, genes, generations):
    ours = setup(algorithm, name, genes, stop={"generations": generations, "optimum": False})
    own = microseconds(lambda: engine.Simulation(ours).step(generations), generations)
    cells = f"{algorithm}, {name} {genes}, {generations:,} generations | {own:.2f}"
    if not gx:
        return f"| {cells} | | |"
    problem = peer_problem(name, genes)
    other = microseconds(
        lambda: peer(algorithm, problem).run(problem, generations=generations), generations
    )
    return f"| {cells} | {other:.2f} | {other / own:.1f} |"


def own_evaluations(name, genes, seed, active):
    stop = {"target": TARGET, "evaluations": 2000 * genes, "optimum": False}
    result = engine.run(setup("cma-es", name, genes, seed, stop=stop, breeding={"active": active}))
    return result.summary["evaluations"] if result.best_fitness <= TARGET else np.inf


def pycma_evaluations(name, genes, seed, active):
    """It starts as MuGA does: from the best of a random population, with σ at 0.3 of the range."""
    first = engine.Simulation(setup("cma-es", name, genes, seed))
    problem = first.setup.problem
    lower, upper = problem.encoding.bounds
    options = {"seed": seed, "verbose": -9, "ftarget": TARGET, "maxfevals": 2000 * genes}
    options |= {"bounds": [lower, upper], "CMA_active": active}
    search = pycma.CMAEvolutionStrategy(first.best, 0.3 * (upper - lower)[0], options)
    search.optimize(lambda x: problem.heights(list(x)))
    return first.evaluations + search.countevals if search.best.f <= TARGET else np.inf


def quartiles(counts):
    solved = [each for each in counts if each < np.inf]
    low, middle, high = statistics.quantiles(solved)
    return f"{middle:,.0f} ({low:,.0f} to {high:,.0f}), {len(solved)} solved"


def main():
    print("| Work | MuGA, µs a generation | genoxide | Ratio |\n|---|--:|--:|--:|")
    for genes, generations in ((2, 2000), (5, 2000), (10, 2000), (30, 2000), (100, 200), (300, 20)):
        print(speed("cma-es", "rosenbrock", genes, generations), flush=True)
    for genes in (10, 30):
        print(speed("cma-es", "rosenbrock", genes, 250))
    for genes in (2, 10, 30, 100):
        print(speed("es", "rosenbrock", genes, 500), flush=True)
    print(f"\nMedian evaluations to {TARGET:g} in {len(SEEDS)} runs, with the quartiles.\n")
    print("| Problem | `active` | MuGA | pycma |\n|---|---|--:|--:|")
    for name, genes in (("sphere", 10), ("rosenbrock", 5), ("rosenbrock", 10)):
        for active in (True, False):
            counters = [own_evaluations, *[pycma_evaluations] * bool(pycma)]
            cells = [quartiles([n(name, genes, seed, active) for seed in SEEDS]) for n in counters]
            print(f"| {name} {genes} | {str(active).lower()} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
