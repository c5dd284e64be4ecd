"""What the default setup makes of graphs, job shops and multidimensional knapsacks.

    python -m benchmarks.built_in_files [FOLDER [SEEDS]]

FOLDER is searched for the public files that are named below. Without it, only generated instances
are used. Times are processor time, with the kernels compiled already.
"""

import sys
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any

import engine
from engine.support.files import DataFile

Case = tuple[str, dict[str, Any], float | None]
"""A label, the problem's table, and the optimum if it is known."""

FEWEST_COLOURS = {"myciel4.col": 5, "queen5_5.col": 5, "anna.col": 11, "DSJC125.1.col": 5}
MAKESPANS = {"ft06": 55, "la01": 666, "ft10": 930}
MKNAP1 = (3800, 8706.1, 4015, 6120, 12400, 10618, 16537)


def public_cases(folder: Path) -> Iterator[Case]:
    for name, colours in FEWEST_COLOURS.items():
        for path in folder.rglob(name):
            problem = {"name": "colouring", "file": path}
            assert engine.load({"problem": problem}).problem.encoding.bounds[1][0] + 1 == colours
            yield f"{name}, {colours} colours", problem, 0
    for name, makespan in MAKESPANS.items():
        for path in folder.rglob(name):
            yield name, {"name": "job-shop", "file": path}, makespan
    for path in folder.rglob("mknap1.txt"):
        for number, best in enumerate(MKNAP1, 1):
            yield f"mknap1, {number}", {"name": "knapsack", "file": path, "instance": number}, best


def queen_graph(side: int) -> DataFile:
    """Squares of a board are joined if a queen can move between them."""
    squares = [divmod(square, side) for square in range(side * side)]
    edges = [
        f"e {one} {other}\n"
        for (one, (a, b)), (other, (c, d)) in combinations(enumerate(squares, 1), 2)
        if a == c or b == d or abs(a - c) == abs(b - d)
    ]
    return DataFile(Path("queens.col"), f"p edge {side**2} {len(edges)}\n{''.join(edges)}".encode())


def generated_cases() -> Iterator[Case]:
    for side, colours in ((8, 9), (9, 10)):
        problem = {"name": "colouring", "file": queen_graph(side), "colours": colours}
        yield f"Queens {side} × {side}, {colours} colours", problem, 0
    for vertices, colours in ((125, 17), (250, 29)):
        graph = {"name": "colouring", "graph": "random", "vertices": vertices, "density": 0.5}
        yield f"{vertices} random vertices, {colours} colours", graph | {"colours": colours}, None
    for jobs, machines in ((15, 15), (20, 20), (100, 20)):
        problem = {"name": "job-shop", "jobs": jobs, "machines": machines}
        yield f"{jobs} jobs on {machines} machines", problem, None
    for size, dimensions in ((100, 5), (250, 10)):
        items = {"items": "multidimensional", "size": size, "dimensions": dimensions}
        yield f"{size} items in {dimensions} dimensions", {"name": "knapsack", **items}, None


def measure(case: Case, seeds: int) -> str:
    (label, problem, optimum), found, seconds = case, [], []
    engine.run(engine.load({"problem": problem, "stop": {"generations": 1}}))
    for seed in range(seeds):
        setup, began = engine.load({"seed": seed, "problem": problem}), time.process_time()
        found.append(engine.run(setup).summary["best_fitness"])
        seconds.append(time.process_time() - began)
    found.sort(reverse=setup.problem.goal == "max")
    solved = "–" if optimum is None else f"{found.count(optimum)} of {seeds}"
    figures = (f"{each:g}" for each in (found[0], median(found), found[-1]))
    return f"| {label} | {solved} | {' | '.join(figures)} | {median(seconds):.2f} |"


if __name__ == "__main__":
    print("| Instance | Optimal | Best | Median | Worst | Median s |\n|---|--:|--:|--:|--:|--:|")
    seeds = int(sys.argv[2]) if sys.argv[2:] else 20
    for case in public_cases(Path(sys.argv[1])) if sys.argv[1:] else ():
        print(measure(case, seeds), flush=True)
    for case in generated_cases():
        print(measure(case, max(1, seeds // 4)), flush=True)
