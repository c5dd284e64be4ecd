"""The cost of `minimize` and `Search` beyond that of the fitness function, in CPU time."""

import tempfile
import time
from pathlib import Path

import engine

SPACE = engine.Reals(5, -5, 5)


def sphere(genes):
    return genes @ genes


def milliseconds(work, repeats):
    work()  # the first call loads the kernels
    began = time.process_time()
    for _ in range(repeats):
        work()
    return 1000 * (time.process_time() - began) / repeats


def main():
    search = engine.Search(SPACE, "min", seed=1)

    def minimize(evaluations, **options):
        return lambda: engine.minimize(sphere, SPACE, evaluations=evaluations, seed=1, **options)

    def reopen():
        search.save(path)
        engine.Search.open(path)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "search.muga")
        cases = {
            "`minimize`, 100 evaluations": (minimize(100), 50),
            "`minimize`, 100,000 evaluations": (minimize(100_000), 3),
            "The same with `on_generation`": (minimize(100_000, on_generation=id), 3),
            "`ask` and `tell`, 48 candidates": (
                lambda: search.tell([*map(sphere, search.ask())]),
                99,
            ),
            "`save` and `open`, 100 generations": (reopen, 5),
        }
        print("| Work | Milliseconds |\n|---|---|")
        for name, (work, repeats) in cases.items():
            print(f"| {name} | {milliseconds(work, repeats):.1f} |")


if __name__ == "__main__":
    main()
