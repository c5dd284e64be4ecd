"""The study behind resources/defaults.toml: each default against itself with one part changed.

Its instances and seeds are not those that `benchmarks.quality` reports. A figure is the expected
evaluations to the optimum, in thousands; "Cost" is their geometric mean over the default's.
A setup that never succeeds counts as if it had once.
"""

import argparse
from dataclasses import replace

import numpy as np

import engine
from benchmarks.linkage import PARTS

FIRST_SEED = 1000

_PENALTY = {"name": "knapsack", "constraint": "penalty", "greedy_start": False}
PROBLEMS = {
    "bits": {
        "Road 10×7": {"name": "royal-road", "blocks": 10, "block_size": 7},
        "Knapsack 60": {**_PENALTY, "items": "uncorrelated", "size": 60, "instance": 2},
        "Schwefel 3×14": {
            "name": "schwefel",
            "dimensions": 3,
            "encoding": "binary",
            "bits": 14,
            "tolerance": 0.01,
        },
        "Traps 8×5": {"name": "trap", "blocks": 8, "block_size": 5},
        "OneMax 500": {"name": "onemax", "length": 500},
        "NK 40": {"name": "nk", "length": 40, "instance": 5},
        "HIFF 64": {"name": "hiff", "levels": 6},
        "3-SAT 75": {"name": "maxsat", "variables": 75, "instance": 3},
    },
    "reals": {
        f"{name.title()} {dimensions}": {"name": name, "dimensions": dimensions}
        for name, dimensions in (
            ("sphere", 40),
            ("rosenbrock", 8),
            ("rastrigin", 15),
            ("ackley", 20),
            ("schwefel", 15),
            ("shubert", 3),
        )
    },
    "permutation": {
        "24 queens": {"name": "n-queens", "size": 24},
        "60 queens": {"name": "n-queens", "size": 60},
        "Tour 30": {"name": "tsp", "cities": 30, "instance": 7, "repair": "none"},
        "Tour 45": {"name": "tsp", "cities": 45, "instance": 8, "repair": "none"},
    },
}

# These are the stages for long or noisy problems. `benchmarks.bbob` measures the portfolio.
_WITHOUT_PORTFOLIO = {
    "breeding": {"name": "mating"},
    "replacement": {"name": "restricted-tournament", "window": 4},
    "extinction": {"name": "lost-patience"},
}
_ANY_ENCODING = [
    ("population.size", 128),
    ("replacement.name", "tournament"),
    ("extinction.name", "none"),
    ("evaluation.reuse", "untouched"),
]
CHANGES = {
    "bits": [
        ("crossover.uniform_share", 0.0),
        ("crossover.uniform_share", 1.0),
        ("mutation.name", "bit-flip"),
        ("replacement.name", "best"),
    ],
    "reals": [
        ("crossover.name", "simulated-binary"),
        ("mutation.name", "polynomial"),
        ("replacement.name", "best"),
    ],
    "permutation": [
        ("crossover.name", "order"),
        ("mutation.name", "inversion"),
        ("replacement.name", "restricted-tournament"),
    ],
}


def expected_evaluations(setup: engine.Setup, runs: int) -> float:
    spent = successes = 0
    for seed in range(FIRST_SEED, FIRST_SEED + runs):
        simulation = engine.Simulation(replace(setup, seed=seed))
        simulation.step(setup["stop.evaluations"])
        found = simulation.snapshot().findings
        spent += found.evaluations_to_optimum or found.evaluations
        successes += found.evaluations_to_optimum > 0
    return spent / max(1, successes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10, help="for each setup and problem")
    runs = parser.parse_args().runs
    for encoding, problems in PROBLEMS.items():
        tables = {"record": {"every": 1000}, **(_WITHOUT_PORTFOLIO if encoding == "reals" else {})}
        setups = [engine.load({"problem": each, **tables}) for each in problems.values()]
        if encoding == "bits":  # `benchmarks.linkage` measures the rest of that default.
            setups = [setup.changed(PARTS["No climbers"]) for setup in setups]
        print(f"\n| Change to the default for {encoding} | Cost | {' | '.join(problems)} |")
        print(f"|---|{'--:|' * (1 + len(problems))}")
        variants = {"none": {}} | {
            f"`{key} = {value}`": {key: value} for key, value in CHANGES[encoding] + _ANY_ENCODING
        }
        table = np.array(
            [
                [expected_evaluations(setup.changed(change), runs) for setup in setups]
                for change in variants.values()
            ]
        )
        for label, row in zip(variants, table, strict=True):
            cost = np.exp(np.log(row / table[0]).mean())
            figures = " | ".join(f"{value / 1000:,.0f}" for value in row)
            print(f"| {label} | {cost:.2f} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
