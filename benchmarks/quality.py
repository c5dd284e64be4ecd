"""What naming only a problem achieves, beside other libraries' usual GAs, at equal evaluations.

A cell is the expected evaluations to the optimum (all evaluations over successes) and the runs
that found it; where none did, the median of the best fitness. The other libraries call MuGA's own
fitness code, which also counts their evaluations. Nothing here depends on timing.
"""

import argparse
import contextlib
import random
from collections.abc import Callable

import numpy as np

import engine
from engine.compiler.kernels import call
from engine.core.run import Run
from engine.simulation.assembly import build_run

BUDGET = 100_000
SIZE = 128

PROBLEMS = {
    "Royal Road R1": {"name": "royal-road"},
    "50-item knapsack, penalty": {
        "name": "knapsack",
        "constraint": "penalty",
        "greedy_start": False,
    },
    "MZ1": {"name": "mz1"},
    "10 traps of 4 bits": {"name": "trap", "blocks": 10, "block_size": 4},
    "OneMax, 800": {"name": "onemax", "length": 800},
    "NK, 48 and 4": {"name": "nk", "length": 48, "k": 4},
    "3-SAT, 50 variables": {"name": "maxsat", "variables": 50},
    "Sphere, 30": {"name": "sphere", "dimensions": 30},
    "Rosenbrock, 10": {"name": "rosenbrock", "dimensions": 10},
    "Rastrigin, 10": {"name": "rastrigin", "dimensions": 10},
    "Ackley, 10": {"name": "ackley", "dimensions": 10},
    "32 queens": {"name": "n-queens", "size": 32},
    "Tour of 40, no repair": {"name": "tsp", "cities": 40, "repair": "none"},
}


class Finished(Exception):
    """The optimum is found or the budget is spent."""


class Judge:
    """A problem as a batch function to minimise, which ends the run when it is decided."""

    def __init__(self, problem: dict) -> None:
        population = {"kind": "simple", "size": SIZE}
        setup = engine.load({"problem": problem, "population": population})
        self.encoding, self.run = setup.problem.encoding, build_run(setup)
        self.kind, self.length = self.encoding.name, self.encoding.length

    def __call__(self, genes: np.ndarray) -> np.ndarray:
        run, count = self.run, len(genes)
        run.brood.load(self.encoding.pack(genes), np.ones(count, int), np.full(count, np.nan))
        call(run.fitness, run, run.brood)
        if run.evaluations_to_optimum or run.evaluations >= BUDGET:
            raise Finished
        return -run.brood.score[:count]


def genoxide(judge: Judge, seed: int, plus: bool) -> None:
    import genoxide as gx

    rate = 1 / judge.length
    if judge.kind == "bits":
        genome, operators = gx.Binary(judge.length), (gx.PointCrossover(2), gx.BitFlip(rate=rate))
    elif judge.kind == "reals":
        genome = gx.Real(list(zip(judge.encoding.lower, judge.encoding.upper, strict=True)))
        operators = gx.SimulatedBinaryCrossover(), gx.PolynomialMutation(rate=rate)
    else:
        genome = gx.Permutation(judge.length)
        operators = gx.OrderCrossover(), gx.InversionMutation()
    gx.Ga(
        genome,
        population_size=SIZE,
        select=gx.Tournament(2),
        crossover=operators[0],
        mutation=operators[1],
        scheme=gx.MuPlusLambda(SIZE) if plus else gx.Generational(1),
        objective="minimize",
        seed=seed,
    ).run(judge, generations=BUDGET, batch=True)


def deap(judge: Judge, seed: int) -> None:
    """`eaSimple` with the settings of DEAP's OneMax example: tournaments of 3, 0.5 and 0.2."""
    from deap import algorithms, base, tools

    class Fitness(base.Fitness):
        weights = (-1.0,)

    class Individual(list):
        def __init__(self, genes, values=()):
            super().__init__(genes)
            self.fitness = Fitness(values)

    random.seed(seed)
    rng, shape, rate = np.random.default_rng(seed), (SIZE, judge.length), 1 / judge.length
    toolbox = base.Toolbox()
    toolbox.register("clone", lambda one: Individual(one, one.fitness.values))
    toolbox.register("evaluate", judge)
    toolbox.register("map", lambda _, some: judge(np.array(some))[:, None].tolist() if some else [])
    toolbox.register("select", tools.selTournament, tournsize=3)
    if judge.kind == "bits":
        first = rng.integers(2, size=shape)
        toolbox.register("mate", tools.cxTwoPoint)
        toolbox.register("mutate", tools.mutFlipBit, indpb=rate)
    elif judge.kind == "reals":
        bounds = {"low": judge.encoding.lower, "up": judge.encoding.upper}
        first = rng.uniform(*bounds.values(), shape)
        toolbox.register("mate", tools.cxSimulatedBinaryBounded, eta=15, **bounds)
        toolbox.register("mutate", tools.mutPolynomialBounded, eta=20, indpb=rate, **bounds)
    else:
        first = rng.random(shape).argsort()
        toolbox.register("mate", tools.cxPartialyMatched)
        toolbox.register("mutate", tools.mutShuffleIndexes, indpb=2 * rate)
    population = [Individual(genes) for genes in first.tolist()]
    algorithms.eaSimple(population, toolbox, 0.5, 0.2, BUDGET, verbose=False)


def pymoo(judge: Judge, seed: int) -> None:
    """Its `GA`, which keeps the best of parents and children and breeds duplicates again."""
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.ox import OrderCrossover
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.mutation.inversion import InversionMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling, PermutationRandomSampling
    from pymoo.optimize import minimize

    class Judged(Problem):
        def _evaluate(self, genes, out):
            out["F"] = judge(genes)

    bounds, operators = {}, ()
    if judge.kind == "bits":
        operators = BinaryRandomSampling(), TwoPointCrossover(), BitflipMutation()
    elif judge.kind == "reals":
        bounds = {"xl": np.array(judge.encoding.lower), "xu": np.array(judge.encoding.upper)}
    else:
        operators = PermutationRandomSampling(), OrderCrossover(), InversionMutation()
    algorithm = GA(
        SIZE, **dict(zip(("sampling", "crossover", "mutation"), operators, strict=False))
    )
    minimize(Judged(n_var=judge.length, **bounds), algorithm, ("n_gen", BUDGET), seed=seed)


def muga(problem: dict, seed: int) -> Run:
    simulation = engine.Simulation(engine.load({"problem": problem, "seed": seed}))
    simulation.step(BUDGET)
    return simulation.core


def judged(library: Callable[..., None], **options: bool) -> Callable[[dict, int], Run]:
    def run(problem: dict, seed: int) -> Run:
        judge = Judge(problem)
        with contextlib.suppress(Finished):
            library(judge, seed, **options)
        return judge.run

    return run


def cell(solver: Callable[[dict, int], Run], problem: dict, count: int) -> str:
    runs = [solver(problem, seed) for seed in range(1, count + 1)]
    successes = sum(run.evaluations_to_optimum > 0 for run in runs)
    if not successes:
        return f"best {np.median([run.sign * run.best_score for run in runs]):.4g} (0/{count})"
    spent = sum(run.evaluations_to_optimum or run.evaluations for run in runs)
    return f"{round(spent / successes, -2):,.0f} ({successes}/{count})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50, help="for MuGA; genoxide gets a fifth")
    parser.add_argument("--slow-runs", type=int, default=0, help="for DEAP and pymoo: minutes each")
    options = parser.parse_args()
    columns = {
        "MuGA default": (muga, options.runs),
        "genoxide, generational": (judged(genoxide, plus=False), options.runs // 5),
        "genoxide, μ + λ": (judged(genoxide, plus=True), options.runs // 5),
        "DEAP": (judged(deap), options.slow_runs),
        "pymoo": (judged(pymoo), options.slow_runs),
    }
    columns = {name: column for name, column in columns.items() if column[1]}
    print(f"| Problem | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for label, problem in PROBLEMS.items():
        cells = [cell(solver, problem, count) for solver, count in columns.values()]
        print(f"| {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
