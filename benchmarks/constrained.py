"""The default on problems with constraints: how often it reaches the best known value, how soon.

The designs are formulas. The g-problems of CEC 2006 are pymoo's own functions, given as a batch,
with the competition's rules: an equality may be off by 1e-4, and so may the fitness.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

import engine
from benchmarks.designs import DESIGNS

EVALUATIONS = 100_000
# The best known values (Liang and others, 2006). For g20 and g22 no method is known to reach one.
G_PROBLEMS = {
    1: -15.0, 2: -0.8036191042, 3: -1.0005001, 4: -30665.5386717834, 5: 5126.4967140071,
    6: -6961.8138755802, 7: 24.3062090681, 8: -0.0958250415, 9: 680.6300573745,
    10: 7049.2480205286, 11: 0.7499, 12: -1.0, 13: 0.053941514, 14: -47.7648884595,
    15: 961.7150222899, 16: -1.9051552586, 17: 8853.5396748064, 18: -0.8660254038,
    19: 32.6555929502, 21: 193.72451007, 23: -400.0551, 24: -5.5080132716,
}  # fmt: skip


def design(name: str, seed: int, changes: dict) -> dict:
    table = {"name": "formula", **DESIGNS[name], "tolerance": 1e-7 * DESIGNS[name]["optimum"]}
    return engine.run(engine.load({"seed": seed, "problem": table}, changes)).summary


def g_problem(number: int, seed: int, changes: dict) -> dict:
    from pymoo.problems import get_problem

    problem, found = get_problem(f"g{number}"), {}

    def constraints(genes):
        found.clear()
        with np.errstate(all="ignore"):
            problem._evaluate(genes, found)
        values = [_columns(found[key], len(genes)) for key in "GH" if key in found]
        if "H" in found:
            values[-1] = abs(values[-1]) - 1e-4
        return np.nan_to_num(np.hstack(values), nan=np.inf)

    def fitness(genes):
        return np.ravel(found["F"])  # the constraints have just been given the same rows

    space = engine.Reals(problem.n_var, problem.xl, problem.xu)
    return engine.minimize(
        fitness, space, constraints=constraints, batch=True, seed=seed, evaluations=EVALUATIONS,
        target=G_PROBLEMS[number] + 1e-4, settings=changes,
    ).summary  # fmt: skip


def _columns(values, rows: int) -> np.ndarray:
    return np.column_stack(values) if isinstance(values, list) else np.reshape(values, (rows, -1))


def print_row(label: str, best: float, run: Callable[[int], dict], runs: int) -> None:
    summaries = [run(seed) for seed in range(100, 100 + runs)]
    solved = [each["evaluations"] for each in summaries if each["stop_reason"] != "evaluations"]
    found = [each["best_fitness"] for each in summaries if each["best_fitness"] is not None]
    print(
        f"| {label} | {best:.8g} | {len(found)} | {len(solved)} "
        f"| {f'{np.median(solved):,.0f}' if solved else ''} "
        f"| {f'{np.median(found):.8g}' if found else ''} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--handling", default="feasibility-first")
    given = parser.parse_args()
    changes = {"problem.constraint_handling": given.handling}
    print(f"Of {given.runs} runs, each with {EVALUATIONS:,} evaluations\n")
    print("| Problem | Best known | Feasible | Solved | Median evaluations | Median best |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, table in DESIGNS.items():
        print_row(name, table["optimum"], partial(design, name, changes=changes), given.runs)
    for number, best in G_PROBLEMS.items():
        print_row(f"g{number:02}", best, partial(g_problem, number, changes=changes), given.runs)


if __name__ == "__main__":
    main()
