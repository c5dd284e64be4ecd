"""The plain GA with a fitness function in Python, beside genoxide and DEAP; then with operators.

MuGA and genoxide get the very same numpy function. DEAP is timed twice: with that function, and
with the plain list code that suits it best. genoxide does not evaluate a child that turns out
equal to its parent, so `reuse = "parents"` is the nearer match to its work.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

import engine
from benchmarks import peers
from benchmarks.peers import WORKLOADS, Workload, deap, genoxide, microseconds

SIZES = [
    *(("bits", *each) for each in ((20, 16), (100, 100), (1000, 1000), (10_000, 1000))),
    *(("integers", *each) for each in ((10, 20), (30, 100), (1000, 500))),
    *(("reals", *each) for each in ((10, 20), (30, 100), (1000, 500))),
]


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
    peers.muga(work, generations, {"problem": {"name": "measured"}, "evaluation.reuse": reuse})


def flip_block(genes, rng):
    start = rng.integers(len(genes))
    genes[start : start + 3] ^= 1
    return genes


def swap_tails(first, second, rng):
    cut = rng.integers(1, len(first))
    return np.concatenate((first[:cut], second[cut:])), np.concatenate((second[:cut], first[cut:]))


def pick_any(fitness, copies, count, rng):
    return rng.integers(len(fitness), size=count)


def keep_fittest(fitness, copies, is_child, size):
    return np.argsort(-fitness)


def print_operators() -> None:
    operators = {
        "selection": engine.selection(pick_any),
        "crossover": engine.crossover(engine.Bits)(swap_tails),
        "mutation": engine.mutation(engine.Bits)(flip_block),
        "replacement": engine.replacement(keep_fittest),
    }
    print("\n| Operator in Python | W1 | W3 |\n|---|--:|--:|")
    for role, function in operators.items():
        changes = {role: {"name": function.__name__.replace("_", "-")}}
        every_child = {"mutation.probability": 1} if role == "mutation" else {}
        run = partial(peers.muga, changes=changes | every_child)
        times = (microseconds([run], work, 10_000 // work.size)[0] for work in WORKLOADS[:2])
        print(f"| {role} |", *(f"{time:,.0f} |" for time in times), flush=True)


def print_fitness() -> None:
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
            ("numpy, one genome", quick // 5, partial(muga, single), {
                "genoxide": partial(genoxide, fitness=single),
            }),
            ("one genome, a short run", slow, partial(muga, single), {
                "DEAP, same function": partial(deap, fitness=on_lists(single)),
                "DEAP, lists": deap,
            }),
            ("one genome, reuse parents", quick // 5, partial(muga, single, reuse="parents"), {
                "genoxide": partial(genoxide, fitness=single),
            }),
            ("compiled=True", quick, partial(muga, for_numba, compiled=True), {
                "genoxide, batch": partial(genoxide, fitness=batch, batch=True),
            }),
        ]  # fmt: skip
        for kind, generations, ours, rivals in contests:
            own, *theirs = microseconds([ours, *rivals.values()], work, generations)
            for peer, time in zip(rivals, theirs, strict=True):
                print(
                    f"| {work.label} | {kind} | {own:,.1f} | {peer} | {time:,.1f} "
                    f"| {time / own:.2f} |",
                    flush=True,
                )


def plain_ga(kind: str, length: int) -> tuple:
    """Our encoding and operators, and genoxide's."""
    import genoxide as gx

    rate = 1 / length
    if kind == "bits":
        theirs = gx.Binary(length), gx.PointCrossover(1), gx.BitFlip(rate=rate)
        return engine.Bits(length), "n-point", "bit-flip", theirs
    if kind == "integers":
        theirs = gx.Integer((0, 100), length=length), gx.UniformCrossover()
        mutation = gx.UniformMutation(rate=rate)
        return engine.Integers(length, 0, 100), "uniform", "random-reset", (*theirs, mutation)
    theirs = gx.Real((-5, 5), length=length), gx.SimulatedBinaryCrossover(15)
    mutation = gx.PolynomialMutation(20, rate=rate)
    return engine.Reals(length, -5, 5), "simulated-binary", "polynomial", (*theirs, mutation)


def size_ratio(kind: str, length: int, size: int, batch: bool) -> str:
    """The fitness is a sum, the quickest that numpy has, so the libraries' own time shows most."""
    import genoxide as gx

    space, crossover, mutation, (genome, their_crossover, their_mutation) = plain_ga(kind, length)
    function = (lambda genes: genes.sum(axis=1)) if batch else (lambda genes: genes.sum())
    settings = {
        "population.size": size,
        "crossover.name": crossover,
        "mutation": {"name": mutation, "probability": 1 / length},
        "replacement.name": "generational",
        "evaluation.reuse": "parents",
        "record.every": 100,
    }

    def ours(_work: None, generations: int) -> None:
        changes = settings | {"stop.generations": generations}
        engine.maximize(function, space, batch=batch, algorithm="sga", seed=1, settings=changes)

    def theirs(_work: None, generations: int) -> None:
        gx.Ga(
            genome, population_size=size, select=gx.Tournament(2), crossover=their_crossover,
            crossover_rate=0.75, mutation=their_mutation, scheme=gx.Generational(0), seed=1,
        ).run(function, generations=generations, batch=batch)  # fmt: skip

    work = size * (length + (100 if batch else 2000))
    own, other = microseconds([ours, theirs], None, min(20_000, max(30, 200_000_000 // work)))
    return f"{own:,.1f} | {other / own:.2f}"


def print_sizes() -> None:
    print("\n| Genes | Size | A batch, µs | Ratio | One genome, µs | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for kind, length, size in SIZES:
        cells = " | ".join(size_ratio(kind, length, size, batch) for batch in (True, False))
        print(f"| {length:,} {kind} | {size:,} | {cells} |", flush=True)


if __name__ == "__main__":
    print_fitness()
    print_sizes()
    print_operators()
