"""Vehicle routing: deliver to 25 customers from one depot, with vans that hold 30 boxes.

The genes are the order of the customers. A van goes home when the next order would not fit.
"""

import numpy as np

import engine

rng = np.random.default_rng(0)
PLACES = np.vstack([rng.uniform(-1, 1, (25, 2)), [0, 0]])  # the depot is the last
BOXES, DEPOT = rng.integers(1, 10, 25), 25


def routes(genes):
    vans = [[]]
    for customer in genes:
        if BOXES[[*vans[-1], customer]].sum() > 30:
            vans.append([])
        vans[-1].append(customer)
    return [PLACES[[DEPOT, *van, DEPOT]] for van in vans]


def draw(genes, canvas):
    for van, stops in enumerate(routes(genes)):
        canvas.line(*stops.T, van)
    canvas.points(*PLACES.T, "text")


@engine.problem(engine.Permutation(25), "min", draw=draw)
def vehicle_routing(genes):
    """The distance that all the vans drive."""
    return sum(np.hypot(*np.diff(stops, axis=0).T).sum() for stops in routes(genes))


if __name__ == "__main__":
    result = engine.minimize(vehicle_routing, evaluations=30_000, seed=1)
    print(result.best, result.best_fitness)
