"""A noisy fitness: when should a shop order more stock, and how much, if demand is random?

With noisy=True, the best fitness is a mean of many simulations, and never just a lucky one.
"""

import numpy as np

import engine

SPACE = engine.Variables(reorder_at=engine.Integer(0, 60), order=engine.Integer(10, 200))


def stock_levels(genes, rng):
    """The stock on each of 100 evenings. Below 0, customers are waiting."""
    levels = [50]
    for demand in rng.poisson(10, 100):
        levels.append(levels[-1] + genes["order"] * (levels[-1] <= genes["reorder_at"]) - demand)
    return np.array(levels)


def draw(genes, canvas):
    canvas.axes("Day", "Stock")
    canvas.line(range(101), stock_levels(genes, np.random.default_rng(0)), "accent")


@engine.problem(SPACE, "min", noisy=True, draw=draw)
def daily_cost(genes, rng):
    """Storage costs 0.1 an item, a waiting customer 5, and a delivery 20."""
    levels = stock_levels(genes, rng)
    return np.mean(np.maximum(0.1 * levels, -5 * levels) + 20 * (levels <= genes["reorder_at"]))


if __name__ == "__main__":
    result = engine.minimize(daily_cost, evaluations=10_000, seed=1)
    print(result.best, result.best_fitness, "+-", result.summary["best_fitness_error"])
