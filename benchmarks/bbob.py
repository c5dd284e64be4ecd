"""The default for real genes on the 24 BBOB functions, beside genoxide's L-SHADE and BIPOP-CMA-ES.

A figure is the share of the 51 targets from 1e2 to 1e-8 that are reached in 10,000 × D evaluations.
The default was tuned on the odd-numbered functions only, and on other instances and seeds.
It needs `ioh`. The peers are left out if genoxide is not installed.
"""

import argparse
import time
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np

import engine
from engine.cli.options import parse_settings

TARGETS = np.logspace(2, -8, 51)
FUNCTIONS = range(1, 25)
BOUND = 5.0
ioh, gx = (import_module(name) if find_spec(name) else None for name in ("ioh", "genoxide"))


def muga(settings, f, genes, seed, **stop):
    space = engine.Reals(genes, -BOUND, BOUND)
    settings = {"record.every": 1000, **settings}
    engine.minimize(f, space, batch=True, seed=seed, settings=settings, progress=False, **stop)


def l_shade(f, genes, seed, **stop):
    space = gx.Real((-BOUND, BOUND), length=genes)
    search = gx.De(space, l_shade=stop["evaluations"], objective="minimize", seed=seed)
    search.run(f, batch=True, **stop)


def bipop(f, genes, seed, **stop):
    space = gx.Real((-BOUND, BOUND), length=genes)
    gx.Cmaes(space, restarts="bipop", objective="minimize", seed=seed).run(f, batch=True, **stop)


def share_reached(optimiser, function, instance, genes, budget):
    """One run. Evaluations past the budget, as in a peer's last generation, do not count."""
    problem = ioh.get_problem(function, instance, genes)
    lowest, left = np.inf, budget * genes

    def f(points):
        nonlocal lowest, left
        values = np.array(problem(points.tolist()))
        lowest = values[: max(left, 0)].min(initial=lowest)
        left -= len(values)
        return values

    seed, optimum = 100 * instance + function, problem.optimum.y
    optimiser(f, genes, seed, evaluations=left, target=optimum + TARGETS[-1] / 2)
    return np.mean(lowest - optimum <= TARGETS)


def overhead(name, settings, evaluations=200_000):
    """Microseconds of CPU time for an evaluation of 10 genes, with its compiled fitness."""
    stop = {"evaluations": evaluations, "optimum": False}
    setup = engine.load({"seed": 1, "problem": {"name": name, "dimensions": 10}, "stop": stop})
    times = []
    for _ in range(3):
        began = time.process_time()
        engine.Simulation(setup.changed(settings)).step(evaluations)
        times.append(time.process_time() - began)
    return 1e6 * min(times) / evaluations


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    numbers = {"type": int, "nargs": "+"}
    parser.add_argument("--dimensions", default=[5, 10, 20], **numbers)
    parser.add_argument("--instances", default=[101, 102, 103, 104, 105], **numbers)
    parser.add_argument("--budget", type=int, default=10_000, help="evaluations for each gene")
    parser.add_argument("--set", action="append", metavar="KEY=VALUE")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    given = parser.parse_args()
    if not ioh:
        print("Left out: ioh is not installed.")
        return
    settings = parse_settings(given.set)
    optimisers = {"MuGA": partial(muga, settings)}
    if gx and not given.alone:
        optimisers |= {"L-SHADE": l_shade, "BIPOP-CMA-ES": bipop}
    print("| D | Optimiser | All | Odd | Even | f1 to f24, in % |\n|--:|---|--:|--:|--:|---|")
    for genes in given.dimensions:
        for name, optimiser in optimisers.items():
            run = partial(share_reached, optimiser, genes=genes, budget=given.budget)
            shares = np.mean([[run(f, each) for each in given.instances] for f in FUNCTIONS], 1)
            means = " | ".join(f"{part.mean():.3f}" for part in (shares, shares[::2], shares[1::2]))
            percents = " ".join(f"{100 * share:.0f}" for share in shares)
            print(f"| {genes} | {name} | {means} | {percents} |", flush=True)
    print("\n| Problem, 10 genes | µs an evaluation, fitness included |\n|---|--:|")
    for name in ("sphere", "rosenbrock", "rastrigin"):
        print(f"| {name} | {overhead(name, settings):.2f} |")


if __name__ == "__main__":
    main()
