"""An integer GA beside genoxide's, on the same work, in CPU time.

Both have binary tournaments, uniform crossover at 0.9, one gene in each child redrawn on average,
and generational replacement with one elite. The gear train is compiled in both. The other rows give
both the same NumPy batch function, whose own time is included. "Function" is that time alone, on a
whole population, so no library could be quicker than that.
"""

import time
from typing import NamedTuple

import genoxide as gx
import numpy as np

import engine


class Workload(NamedTuple):
    length: int
    size: int
    highest: int = 100
    is_gear_train: bool = False


WORKLOADS = [
    Workload(4, 100, 60, is_gear_train=True),
    Workload(4, 1000, 60, is_gear_train=True),
    Workload(4, 100),
    Workload(30, 100),
    Workload(30, 100, 4),
    Workload(30, 1000),
    Workload(100, 100),
    Workload(100, 100, 10**6),
    Workload(1000, 100),
]


@engine.problem(lambda length, highest: engine.Integers(length, 0, highest), "min", batch=True)
def squares(genes, length=4, highest=100):
    return ((genes - 37.0) ** 2).sum(axis=1)


def muga(work: Workload, generations: int, record_every: int) -> None:
    own = {"name": "squares", "length": work.length, "highest": work.highest}
    document = {
        "seed": 1,
        "algorithm": "sga",
        "problem": {"name": "gear-train"} if work.is_gear_train else own,
        "population": {"size": work.size},
        "crossover": {"name": "uniform", "probability": 0.9},
        "replacement": {"name": "generational", "elites": 1},
        "record": {"every": record_every},
        "stop": {"generations": generations},
    }
    engine.run(engine.load(document))


def genoxide(work: Workload, generations: int) -> None:
    gears = gx.problems.engineering.GearTrain()
    gx.Ga(
        gears.genome if work.is_gear_train else gx.Integer((0, work.highest), length=work.length),
        population_size=work.size,
        select=gx.Tournament(2),
        crossover=gx.UniformCrossover(),
        mutation=gx.UniformMutation(rate=1 / work.length),
        objective="minimize",
        seed=1,
    ).run(
        gears if work.is_gear_train else squares,
        batch=not work.is_gear_train,
        generations=generations,
    )


def function_alone(work: Workload, generations: int) -> None:
    genes = np.ones((work.size, work.length), np.int64)
    for _ in range(0 if work.is_gear_train else generations):
        squares(genes)


def main() -> None:
    print("µs per generation. MuGA records its statistics every generation, or every 100th.\n")
    print(
        "| Fitness | Genes | Values | Size | Function | genoxide | MuGA | Ratio | 100th | Ratio |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
    for work in WORKLOADS:
        generations = int(1e7 / (work.size * (20 + work.length)))
        runs = (function_alone, ()), (genoxide, ()), (muga, (1,)), (muga, (100,))
        best = np.full(len(runs), np.inf)
        for _ in range(5):  # they take turns, so that a busy moment cannot favour one
            for place, (runner, more) in enumerate(runs):
                began = time.process_time()
                runner(work, generations, *more)
                best[place] = min(best[place], time.process_time() - began)
        alone, theirs, *ours = 1e6 * best / generations
        name, values = ("gear train", 49) if work.is_gear_train else ("NumPy", work.highest + 1)
        cells = " | ".join(f"{each:,.1f} | {theirs / each:.1f}" for each in ours)
        sizes = f"{work.length:,} | {values:,} | {work.size:,}"
        print(f"| {name} | {sizes} | {alone:,.1f} | {theirs:,.1f} | {cells} |")


if __name__ == "__main__":
    main()
