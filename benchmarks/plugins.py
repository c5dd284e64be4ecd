"""The plain GA with a fitness function written in Python, beside genoxide and DEAP.

MuGA and genoxide get the very same numpy function. DEAP is timed twice: with that function, and
with the plain list code that suits it best. genoxide does not evaluate a child that turns out
equal to its parent, so `reuse = "parents"` is the nearer match to its work.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

import engine
from benchmarks.peers import WORKLOADS, Workload, deap, genoxide, microseconds


def batch_function(work: Workload) -> Callable:
    if work.problem == "onemax":
        return lambda genes: genes.sum(axis=1)
    return lambda genes: 8 * genes.reshape(len(genes), -1, 8).all(axis=2).sum(axis=1)


def single_function(work: Workload) -> Callable:
    if work.problem == "onemax":
        return lambda genes: genes.sum()
    return lambda genes: 8 * genes.reshape(-1, 8).all(axis=1).sum()


def on_lists(function: Callable) -> Callable:
    return lambda bits: function(np.array(bits))


def looped(genes):
    """Royal Road as one writes it for a compiler."""
    total = 0
    for start in range(0, len(genes), 8):
        total += 8 * (genes[start : start + 8].sum() == 8)
    return total


def counted(genes):
    return genes.sum()


def muga(
    function: Callable, work: Workload, generations: int, reuse: str = "untouched", **options: bool
) -> None:
    function.__name__ = "measured"
    engine.problem(engine.Bits(work.length), **options)(function)
    tables = {
        "problem": {"name": "measured"},
        "population.size": work.size,
        "mutation.probability": work.rate,
        "replacement": {"name": "generational"},
        "evaluation.reuse": reuse,
        "record.every": 100,
        "stop.generations": generations,
    }
    engine.run(engine.load("sga-royal-road", tables))


def main() -> None:
    print("µs per generation\n")
    print("| Work | Fitness | MuGA | Peer | Its time | Ratio |")
    print("|---|---|--:|---|--:|--:|")
    for work, quick, slow in zip(WORKLOADS, (3000, 150), (150, 6), strict=False):
        batch, single = batch_function(work), single_function(work)
        for_numba = counted if work.problem == "onemax" else looped
        contests = [
            ("numpy, batch", quick, partial(muga, batch, batch=True), {
                "genoxide": partial(genoxide, fitness=batch, batch=True),
            }),
            ("batch, reuse parents", quick, partial(muga, batch, reuse="parents", batch=True), {
                "genoxide": partial(genoxide, fitness=batch, batch=True),
            }),
            ("numpy, one genome", slow, partial(muga, single), {
                "genoxide": partial(genoxide, fitness=single),
                "DEAP, same function": partial(deap, fitness=on_lists(single)),
                "DEAP, lists": deap,
            }),
            ("compiled=True", quick, partial(muga, for_numba, compiled=True), {
                "genoxide, batch": partial(genoxide, fitness=batch, batch=True),
            }),
        ]  # fmt: skip
        for kind, generations, ours, peers in contests:
            own, *theirs = microseconds([ours, *peers.values()], work, generations)
            for peer, time in zip(peers, theirs, strict=True):
                print(
                    f"| {work.label} | {kind} | {own:,.1f} | {peer} | {time:,.1f} "
                    f"| {time / own:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
