"""A constrained design: the cheapest welded beam that carries 6,000 pounds.

The genes are the weld's thickness and length, and the bar's height and width, in inches.
The best design that is known costs 1.724852.
"""

import numpy as np

import engine

LOAD, SPAN, YOUNG, SHEAR = 6000, 14, 30e6, 12e6


def limits(genes):
    """A design is feasible if no value is above 0."""
    weld, length, height, width = genes
    radius = np.hypot(length, weld + height) / 2
    inertia = 2 * 2**0.5 * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct, twist = LOAD / (2**0.5 * weld * length), LOAD * (SPAN + length / 2) * radius / inertia
    shear = np.sqrt(direct**2 + direct * twist * length / radius + twist**2)
    bending = 6 * LOAD * SPAN / (width * height**2)
    sag = 4 * LOAD * SPAN**3 / (YOUNG * width * height**3)
    buckling = 4.013 * YOUNG * height * width**3 / 6 / SPAN**2
    buckling *= 1 - height / (2 * SPAN) * np.sqrt(YOUNG / (4 * SHEAR))
    return shear / 13600 - 1, bending / 30000 - 1, sag / 0.25 - 1, 1 - buckling / LOAD, weld - width


def draw(genes, canvas):
    weld, length, height, _ = genes
    canvas.rectangle(-length, 0, length + SPAN, height, "muted", text="The bar", fill=0.2, edge=1)
    canvas.line([SPAN, SPAN], [height + 2, height], "bad", arrow=True)  # the load
    for bottom in (-weld, height):
        canvas.rectangle(-length, bottom, length, weld, "accent")


@engine.problem(engine.Reals(4, 0.1, [2, 10, 10, 2]), "min", constraints=limits, draw=draw)
def beam_cost(genes):
    """The cost of the weld and the bar."""
    weld, length, height, width = genes
    return 1.10471 * weld**2 * length + 0.04811 * height * width * (SPAN + length)


if __name__ == "__main__":
    result = engine.minimize(beam_cost, evaluations=50_000, seed=1)
    print(result.best, result.best_fitness)
