"""The default for bits on 20 problems, beside GOMEA and genoxide's GA, and without each part.

A run has 100,000 evaluations. A cell is the expected evaluations to the optimum, in thousands, and
the runs that found it. Only the first half of the problems had a part in choosing the default.
Each seed has its own order of shuffled genes, and its own NK landscape.
"""

import argparse
import contextlib
import time
from collections.abc import Callable

import numpy as np

import engine
from benchmarks import quality

BUDGET = quality.BUDGET
LENGTH = 100
TUNED = (
    "F1", "F3", "F7", "F10", "F17", "F22", "F19", "F19, shuffled", "Trap", "Trap, shuffled",
)  # fmt: skip
HELD_OUT = (
    "F2", "F6", "F14", "F23", "F20", "F20, shuffled", "HIFF", "HIFF, shuffled",
    "NK", "NK, shuffled",
)  # fmt: skip
PARTS = {
    "Default": {},
    "No climbers": {"breeding.name": "mating", "extinction.generations": 50},
    "No flips": {"breeding.flips": False},
    "No groups": {"breeding.groups": False},
    "No probes": {"breeding.probes": False},
    "No multiset": {"population.kind": "simple"},
    "No reuse": {"evaluation.reuse": "untouched"},
    "No extinctions": {"extinction.name": "none"},
}

Fitness = Callable[[np.ndarray], np.ndarray]


def trap(rows: np.ndarray) -> np.ndarray:
    ones = rows.reshape(len(rows), -1, 5).sum(axis=2)
    return np.where(ones == 5, 5, 4 - ones).sum(axis=1)


def hiff(rows: np.ndarray) -> np.ndarray:
    total, ones, size = np.zeros(len(rows)), rows, 1
    while size <= rows.shape[1]:
        total += size * (ones % size == 0).sum(axis=1)
        ones, size = ones[:, ::2] + ones[:, 1::2], 2 * size
    return total


def problem_named(name: str, seed: int) -> tuple[Fitness, int, float]:
    """A function of a batch, its number of genes and its maximum."""
    if name == "Trap":
        return trap, LENGTH, LENGTH
    if name == "HIFF":
        return hiff, 128, 128 * 8
    if name == "NK":
        table = {"name": "nk", "length": LENGTH, "k": 4, "instance": seed}
        landscape = engine.load({"problem": table}).problem
        landscape.settle()
        (inputs, tables), powers = landscape.data, 1 << np.arange(5)[::-1]

        def nk(rows: np.ndarray) -> np.ndarray:
            return tables[np.arange(LENGTH), rows[:, inputs] @ powers].mean(axis=1)

        return nk, LENGTH, landscape.optimum - 1e-9
    import ioh

    function = ioh.get_problem(int(name[1:]), 1, LENGTH, ioh.ProblemClass.PBO)
    return lambda rows: np.array(function(rows.tolist())), LENGTH, function.optimum.y


class Judge:
    """Counts a run's evaluations up to the first optimum, whichever library makes them."""

    kind = "bits"

    def __init__(self, label: str, seed: int) -> None:
        name, _, is_shuffled = label.partition(", ")
        self.fitness, self.length, self.optimum = problem_named(name, seed)
        shuffled = np.random.default_rng(seed).permutation(self.length)
        self.order = shuffled if is_shuffled else np.arange(self.length)
        self.evaluations, self.is_solved = 0, False

    def values(self, rows: np.ndarray) -> np.ndarray:
        values = self.fitness(np.asarray(rows, np.int64)[:, self.order])
        if not self.is_solved:
            counted = values[: BUDGET - self.evaluations] >= self.optimum
            self.is_solved = bool(counted.any())
            self.evaluations += int(counted.argmax()) + 1 if self.is_solved else len(counted)
        return values

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """As `quality` wants it: a function to minimise, which ends the run."""
        values = self.values(rows)
        if self.is_solved or self.evaluations >= BUDGET:
            raise quality.Finished
        return -values.astype(float)


def muga(settings: dict) -> Callable[[Judge, int], None]:
    def run(judge: Judge, seed: int) -> None:
        engine.maximize(
            lambda rows: judge.values(rows), engine.Bits(judge.length), batch=True,
            evaluations=BUDGET, target=judge.optimum, seed=seed, settings=settings,
        )  # fmt: skip

    return run


def genoxide(judge: Judge, seed: int) -> None:
    with contextlib.suppress(quality.Finished):
        quality.genoxide(judge, seed, plus=True)


def gomea(judge: Judge, seed: int) -> None:
    """With a learned linkage tree, and otherwise its own defaults."""
    import gomea

    class Judged(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, _objective, genes):
            return float(judge.values(np.array([genes]))[0])

    # It keeps no reference to these two, so they need names while it runs.
    fitness, tree = Judged(judge.length, value_to_reach=judge.optimum), gomea.linkage.LinkageTree()
    gomea.DiscreteGOMEA(
        fitness=fitness, linkage_model=tree, random_seed=seed, max_number_of_evaluations=BUDGET
    ).run()


def compare(solvers: dict[str, Callable[[Judge, int], None]], seeds: range) -> None:
    print(f"| Problem | {' | '.join(solvers)} |\n|---|{'--:|' * len(solvers)}")
    solved: dict[str, list[int]] = {}
    for label in TUNED + HELD_OUT:
        cells, solved[label] = [], []
        for solver in solvers.values():
            judges = [Judge(label, seed) for seed in seeds]
            for judge, seed in zip(judges, seeds, strict=True):
                solver(judge, seed)
            found = sum(judge.is_solved for judge in judges)
            spent = sum(judge.evaluations for judge in judges) / 1000
            cells.append(f"{spent / found:,.1f} ({found})" if found else "none")
            solved[label].append(found)
        print(f"| {label} | {' | '.join(cells)} |", flush=True)
    shuffled = [label for label in solved if "," in label]
    for title, labels in (
        ("Share solved, tuned half", TUNED),
        ("Share solved, held-out half", HELD_OUT),
        ("Share solved, all 20", TUNED + HELD_OUT),
        ("The five shuffled", shuffled),
        ("The same five in order", [label.partition(",")[0] for label in shuffled]),
    ):
        shares = np.mean([solved[label] for label in labels], axis=0) / len(seeds)
        print(f"| {title} | {' | '.join(f'{share:.2f}' for share in shares)} |")


def overhead() -> None:
    """All the CPU time of a run, less that of the same calls of the fitness function alone."""
    fitness, _, _ = problem_named("NK", 1)
    batches: list[np.ndarray] = []

    def noted(rows: np.ndarray) -> np.ndarray:
        batches.append(rows.copy())
        return fitness(rows)

    def seconds(work: Callable[[], object]) -> float:
        times = []
        for _ in range(3):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
        return min(times)

    def search(function: Fitness) -> None:
        engine.maximize(function, engine.Bits(LENGTH), batch=True, evaluations=BUDGET, seed=1)

    search(noted)
    python = seconds(lambda: search(fitness)) - seconds(lambda: [*map(fitness, batches)])
    problem, stop = {"name": "nk", "length": LENGTH}, {"evaluations": BUDGET}
    setup = engine.load({"problem": problem, "stop": stop, "seed": 1})
    compiled = seconds(lambda: engine.run(setup))
    print(
        f"On NK, an evaluation takes {compiled / BUDGET * 1e6:.2f} µs with the built-in fitness "
        f"included. Round a Python function of a batch it takes {python / BUDGET * 1e6:.2f} µs, "
        f"and a batch has {BUDGET / len(batches):.0f} rows on average."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", default="peers", choices=("peers", "parts", "alone"))
    parser.add_argument("--runs", type=int, default=5, help="for each problem and column")
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    solvers = {"MuGA": muga({})}
    if options.table == "peers":
        solvers |= {"GOMEA": gomea, "genoxide, μ + λ": genoxide}
    elif options.table == "parts":
        solvers = {name: muga(settings) for name, settings in PARTS.items()}
    compare(solvers, range(options.first_seed, options.first_seed + options.runs))
    print()
    overhead()


if __name__ == "__main__":
    main()
