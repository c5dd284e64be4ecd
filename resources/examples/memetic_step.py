"""A memetic step: each new tour of 30 cities tries a few shortcuts before it competes.

The local search calls `fitness`, which the run counts, and for which higher is always better.
"""

import numpy as np

import engine

CITIES = np.random.default_rng(0).random((30, 2))
SETTINGS = {"local_search.name": "shortcuts", "population.size": 16}


@engine.local_search(engine.Permutation)
def shortcuts(genes, fitness, rng, tries=20):
    """Reverse a random part of the tour, and keep the change if it is no worse."""
    for start, end in np.sort(rng.integers(len(genes) + 1, size=(tries, 2))):
        trial = np.concatenate([genes[:start], genes[start:end][::-1], genes[end:]])
        genes = max(trial, genes, key=fitness)
    return genes


def draw(genes, canvas):
    canvas.polygon(*CITIES[genes].T, "accent", fill=0.1, width=2)
    canvas.points(*CITIES.T, "text")


@engine.problem(engine.Permutation(30), "min", draw=draw)
def round_trip(genes):
    """The length of the closed tour."""
    return np.hypot(*(CITIES[genes] - CITIES[np.roll(genes, 1)]).T).sum()


if __name__ == "__main__":
    result = engine.minimize(round_trip, evaluations=20_000, seed=1, settings=SETTINGS)
    print(result.best, result.best_fitness)
