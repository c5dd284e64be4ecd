"""Hyper-parameters: tune a model that has a choice, a whole number and two log scales.

The model is kernel ridge regression. The function gets a dict, and equal settings cost one call.
"""

import numpy as np

import engine

rng = np.random.default_rng(0)
X = rng.uniform(-3, 3, 120)
Y = np.sinc(X) + rng.normal(0, 0.1, 120)
SPACE = engine.Variables(
    kernel=engine.Choice("gaussian", "laplace"),
    centres=engine.Integer(2, 60),
    width=engine.Real(0.01, 100, log=True),
    ridge=engine.Real(1e-6, 10, log=True),
)


def predict(x, kernel, centres, width, ridge):
    """Fit the first 60 points, and predict at x."""
    gaps = abs(np.append(X[:60], x)[:, None] - X[:centres]) / width
    known, new = np.split(np.exp(-(gaps**2) if kernel == "gaussian" else -gaps), [60])
    return new @ np.linalg.solve(known.T @ known + ridge * np.eye(centres), known.T @ Y[:60])


def draw(genes, canvas):
    canvas.axes("x", "y")
    canvas.points(X, Y, "muted")
    canvas.line(np.sort(X), predict(np.sort(X), **genes), "accent")


@engine.problem(SPACE, "min", draw=draw)
def hyper_parameters(genes):
    """The mean squared error on the points that were held out."""
    return np.mean((predict(X[60:], **genes) - Y[60:]) ** 2)


if __name__ == "__main__":
    result = engine.minimize(hyper_parameters, evaluations=1000, seed=1)
    print(result.best, result.best_fitness)
