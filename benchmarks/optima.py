"""The peak ratio of `all_optima` on the CEC 2013 niching suite, beside pymoo's NicheGA.

It needs `ioh`. The peak ratio is the share of a function's global optima that a run lists within
1e-4 of their value, on the suite's budget. Only the odd-numbered functions were used for tuning.
"""

import argparse
import time
from importlib import import_module
from importlib.util import find_spec
from statistics import mean

import numpy as np

import engine

ioh = import_module("ioh") if find_spec("ioh") else None
ACCURACY = 1e-4
GENES = (1, 1, 1, 2, 2, 2, 2, 3, 3, 2, 2, 2, 2, 3, 3, 5, 5, 10, 10, 20)
BUDGETS = (50_000,) * 5 + (200_000,) * 2 + (400_000,) * 2 + (200_000,) * 4 + (400_000,) * 7


class Function:
    """One function as the suite defines it, from which `ioh` departs for F5, F7 and F9."""

    def __init__(self, number):
        self.f = ioh.problem.CEC2013.create(1100 + number, 1, GENES[number - 1])
        self.lower, self.upper = self.f.bounds.lb, self.f.bounds.ub
        self.budget, self.top, self.radius = BUDGETS[number - 1], self.f.optimum.y, self.f.rho
        if number == 5:
            self.lower, self.upper = np.array([-1.9, -1.1]), np.array([1.9, 1.1])
        if number in (7, 9):
            self.radius = 0.2

    def peak_ratio(self, points):
        """From the best down, a point counts unless a better one lies within the radius."""
        points = np.array(points)
        values, peaks = np.array(self.f(points)), []
        for row in np.argsort(-values):
            is_apart = all(np.linalg.norm(points[row] - peak) > self.radius for peak in peaks)
            if is_apart and abs(values[row] - self.top) <= ACCURACY:
                peaks.append(points[row])
        return min(1.0, len(peaks) / self.f.n_optima)


def muga(function, seed):
    space = engine.Reals(len(function.lower), function.lower, function.upper)
    result = engine.maximize(
        lambda rows: function.f(rows),
        space, batch=True, all_optima=True, evaluations=function.budget, seed=seed,
    )  # fmt: skip
    assert function.f.state.evaluations <= function.budget
    return [genes for genes, _ in result.optima]


def niche_ga(function, seed):
    from pymoo.algorithms.soo.nonconvex.ga_niching import NicheGA
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Negated(Problem):
        def _evaluate(self, rows, out):
            out["F"] = -np.array(function.f(rows))

    problem = Negated(n_var=len(function.lower), xl=function.lower, xu=function.upper)
    result = minimize(problem, NicheGA(), ("n_eval", function.budget), seed=seed)
    return result.pop.get("X")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", type=int, default=range(1, 21))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=1001)
    parser.add_argument("--peer", action="store_true", help="run NicheGA in place of MuGA")
    options = parser.parse_args()
    if not ioh:
        print("Left out: ioh is not installed.")
        return
    search, ratios = niche_ga if options.peer else muga, {}
    print("| Function | Peak ratio | Each run | CPU seconds a run |\n|---|--:|---|--:|")
    for number in options.functions:
        runs, began = [], time.process_time()
        for seed in range(options.first_seed, options.first_seed + options.runs):
            function = Function(number)
            runs.append(function.peak_ratio(search(function, seed)))
        ratios[number], seconds = mean(runs), (time.process_time() - began) / options.runs
        each = " ".join(f"{ratio:.3f}" for ratio in runs)
        print(f"| F{number} | {ratios[number]:.3f} | {each} | {seconds:.1f} |", flush=True)
    for name, remainders in (("Odd", [1]), ("Even", [0]), ("All", [0, 1])):
        if chosen := [ratio for number, ratio in ratios.items() if number % 2 in remainders]:
            print(f"| {name} | {mean(chosen):.3f} | | |")


if __name__ == "__main__":
    main()
