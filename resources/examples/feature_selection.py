"""Feature selection: which of 30 measurements should a linear model use?

Each bit says whether one column of the data is used. Only the first five columns matter.
"""

import numpy as np

import engine

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 30))
Y = X[:, :5] @ [3, -2, 2, -1, 1] + rng.normal(size=120)


def draw(genes, canvas):
    canvas.axes("Feature", "Correlation with the target")
    for feature, height in enumerate(np.corrcoef(X.T, Y)[-1, :-1]):
        canvas.rectangle(feature - 0.4, 0, 0.8, height, "accent" if genes[feature] else "faint")


@engine.problem(engine.Bits(30), "min", describe=np.flatnonzero, draw=draw)
def feature_selection(genes):
    """The error on rows that the model was not fitted to, plus a price for each feature."""
    used = X[:, genes == 1]
    weights = np.linalg.lstsq(used[:60], Y[:60])[0]
    return np.mean((used[60:] @ weights - Y[60:]) ** 2) + 0.1 * genes.sum()


if __name__ == "__main__":
    result = engine.minimize(feature_selection, evaluations=3000, seed=1)
    print(np.flatnonzero(result.best), result.best_fitness)
