"""The 1/5 rule: a mutation that takes larger steps while over a fifth of its children succeed.

Its step is state that the run keeps, so the window plots it and rewinds it.
"""

import numpy as np

import engine

SETTINGS = {"mutation.name": "one-fifth", "crossover.probability": 0, "population.size": 10}
SETTINGS |= {"breeding.name": "mating", "replacement.name": "best"}


def adapt(state, success):
    state.step *= 1.2 if success > 1 / 5 else 1 / 1.2


@engine.mutation(engine.Reals, state={"step": 1.0}, adapt=adapt)
def one_fifth(genes, rng, state, lower, upper):
    """Move every gene by a normal step."""
    return np.clip(genes + rng.normal(0, state.step, len(genes)), lower, upper)


def draw(genes, canvas):
    canvas.axes("Gene", "Distance from 0, as a power of ten")
    canvas.points(range(10), np.log10(abs(genes)))


@engine.problem(engine.Reals(10, -5, 5), "min", draw=draw)
def bowl(genes):
    """The squared distance from the origin."""
    return genes @ genes


if __name__ == "__main__":
    result = engine.minimize(bowl, evaluations=5000, seed=1, settings=SETTINGS)
    print(result.best, result.best_fitness)
