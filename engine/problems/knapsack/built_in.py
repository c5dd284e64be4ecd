"""The papers' knapsacks, and a seeded generator."""

import numpy as np

from engine.problems.knapsack.items import Items

# fmt: off
_MULTISET_WEIGHTS = (
    94, 70, 90, 97, 54, 31, 82, 97, 1, 58, 96, 96, 87, 53, 62, 89, 68, 58, 81, 83, 67, 41, 50,
    58, 61, 45, 64, 55, 12, 87, 32, 53, 25, 59, 23, 77, 22, 18, 64, 85, 14, 23, 76, 81, 49, 47,
    88, 19, 74, 31,
)
_MULTISET_VALUES = (
    3, 41, 22, 30, 45, 99, 75, 76, 79, 77, 41, 98, 31, 28, 58, 32, 99, 48, 20, 3, 81, 17, 3, 62,
    39, 76, 94, 75, 44, 63, 35, 11, 21, 45, 43, 46, 26, 2, 53, 37, 32, 78, 74, 66, 61, 51, 11,
    85, 90, 40,
)
# fmt: on
_CAUCA_VALUES = (91, 72, 90, 46, 55, 8, 35, 75, 61, 15, 77, 40, 63, 75, 29, 75, 17, 78, 40, 44)
_CAUCA_WEIGHTS = (84, 83, 43, 4, 44, 6, 82, 92, 25, 83, 56, 18, 58, 14, 48, 70, 96, 32, 68, 92)

_PUBLISHED = {
    "multiset-paper": (_MULTISET_VALUES, _MULTISET_WEIGHTS, 1473.5, "Manso and Correia's items"),
    "extinction-paper": (_CAUCA_VALUES, _CAUCA_WEIGHTS, 879.0, "Bandara and Liew's instance 1"),
    # Their reader took the header, "20 879", for the first item and dropped the last.
    "extinction-paper-misread": (
        (20, *_CAUCA_VALUES[:-1]),
        (879, *_CAUCA_WEIGHTS[:-1]),
        879.0,
        "Bandara and Liew's instance 1, as they misread it",
    ),
}


def built_in(name: str, size: int, largest: int, seed: int) -> Items:
    """A paper's items by name, or generated ones, to which the other arguments apply."""
    if name in _PUBLISHED:
        values, weights, capacity, source = _PUBLISHED[name]
        return Items(np.array(values, float), np.array(weights, float), capacity, source)
    if name == "extinction-paper-100":
        drawn = generate("uncorrelated", 100, 1000, seed)
        source = f"Bandara and Liew's instance 2, from seed {seed}"
        return Items(drawn.values, drawn.weights, 20_000.0, source)
    return generate(name, size, largest, seed)


def generate(correlation: str, size: int, largest: int, seed: int) -> Items:
    """Martello and Toth's three classes, with half the total weight as the capacity.

    Weights are uniform on 1..largest. Values are too, or lie within a tenth of `largest` of the
    weight, or exceed it by exactly that tenth.
    """
    # NumPy promises the same raw words in every release, which it does not for `integers`.
    words = np.random.PCG64(seed).random_raw(2 * size).reshape(size, 2)
    weights, tenth = 1.0 + words[:, 0] % largest, max(1, largest // 10)
    values = {
        "uncorrelated": 1.0 + words[:, 1] % largest,
        "weakly-correlated": np.maximum(1, weights - tenth + words[:, 1] % (2 * tenth + 1)),
        "strongly-correlated": weights + tenth,
    }[correlation]
    source = f"{correlation.replace('-', ' ').capitalize()} items from seed {seed}"
    return Items(values.astype(float), weights.astype(float), float(weights.sum() // 2), source)
