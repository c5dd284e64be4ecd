"""An external program: aim a ball at a mark 60 metres away, with a simulator that prints its path.

Put your own command in the place of COMMAND. To run it on every core, give `minimize`
settings={"evaluation.cores": 0}.
"""

import subprocess
import sys

import numpy as np

import engine

SIMULATOR = """
import cmath, sys
place, velocity = 0j, cmath.rect(float(sys.argv[1]), float(sys.argv[2]))
while place.imag >= 0:
    print(place.real, place.imag)
    place += 0.01 * velocity
    velocity -= 0.01 * (9.81j + 0.01 * velocity * abs(velocity))
"""
COMMAND = [sys.executable, "-S", "-c", SIMULATOR]


def flight(genes):
    output = subprocess.check_output([*COMMAND, *map(str, genes)], text=True, timeout=60)
    return np.loadtxt(output.splitlines(), ndmin=2)


def draw(genes, canvas):
    canvas.line(*flight(genes).T, "accent")
    canvas.points(60, 0, "bad", size=1)


@engine.problem(engine.Reals(2, [5, 0.1], [60, 1.4]), "min", draw=draw)
def throw(genes):
    """The distance from the mark, plus a price for speed. The genes are speed and angle."""
    return abs(flight(genes)[-1, 0] - 60) + genes[0] / 10


if __name__ == "__main__":
    result = engine.minimize(throw, evaluations=400, seed=1)
    print(result.best, result.best_fitness)
