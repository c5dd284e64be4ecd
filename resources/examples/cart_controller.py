"""A controller: evolve the formula that pushes a cart to the middle of its track and stops it.

The trees are made of this file's own functions, and of the cart's position and speed.
"""

import numpy as np

import engine

FUNCTIONS = {"+": np.add, "-": np.subtract, "*": np.multiply, "sign": np.sign, "larger": np.maximum}
CONTROLLERS = engine.Trees(FUNCTIONS, ["position", "speed"], constants=(-2, 2), size=25)
STARTS = np.array([[-1.0, -0.5, 0.6, 1.0], [0.0, -0.8, 0.7, -0.5]])  # four positions and speeds


def positions(tree):
    position, speed = STARTS
    for _ in range(30):
        push = np.clip(tree(position=position, speed=speed), -1, 1)
        position, speed = position + 0.15 * speed, speed + 0.15 * push
        yield position


def draw(tree, canvas):
    canvas.axes("Step", "Position")
    for cart, path in enumerate(np.transpose(list(positions(tree)))):
        canvas.line(np.arange(len(path)), path, cart)


@engine.problem(CONTROLLERS, "min", draw=draw)
def cart_controller(tree):
    """The carts' mean distance from the middle, and a little for each node."""
    return np.abs(list(positions(tree))).mean() + 0.001 * tree.size


if __name__ == "__main__":
    result = engine.minimize(cart_controller, evaluations=2000, seed=1)
    print(result.best, result.best_fitness)
