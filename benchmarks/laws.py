"""How often the recommended algorithm recovers a law from 100 exact rows.

    python -m benchmarks.laws [tuning|fresh|all] [RUNS] [EVALUATIONS] [KEY=VALUE ...]

Both lists were written before any tuning. Only the first may be used to choose a default.
A law counts as recovered if the printed formula also predicts rows from wider ranges, to nine
digits, which a mere approximation does not.
"""

import sys
import tempfile
import time
import tomllib
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import engine

Ranges = dict[str, tuple[float, float]]
TUNING: dict[str, Ranges] = {
    "6.674e-11 * a * b / r**2": {"a": (1e22, 1e26), "b": (1e3, 1e8), "r": (1e6, 1e9)},
    "2 * pi * sqrt(L / g)": {"L": (0.1, 5), "g": (1, 25)},
    "v * t + 0.5 * a * t**2": {"v": (0, 30), "t": (0, 10), "a": (-10, 10)},
    "a * b / (a + b)": {"a": (10, 1000), "b": (10, 1000)},
    "m / sqrt(1 - v**2 / c**2)": {"m": (1, 5), "v": (1, 2), "c": (3, 10)},
    "N * exp(-t / tau)": {"N": (100, 1000), "t": (0, 10), "tau": (1, 5)},
    "v**2 * sin(2 * theta) / g": {"v": (5, 50), "theta": (0.1, 1.4), "g": (1, 25)},
    "8.314 * n * T * log(b / a)": {"n": (1, 5), "T": (200, 600), "a": (1, 5), "b": (1, 5)},
    "m * g * h + 0.5 * m * v**2": {"m": (1, 9), "g": (1, 25), "h": (0, 50), "v": (0, 30)},
    "sqrt(a**2 + b**2)": {"a": (-5, 5), "b": (-5, 5)},
    "exp(-x**2 / (2 * s**2)) / (s * sqrt(2 * pi))": {"x": (-3, 3), "s": (1, 3)},
    "(u + v) / (1 + u * v / c**2)": {"u": (1, 5), "v": (1, 5), "c": (1, 5)},
    "A * sin(w * t)": {"A": (1, 5), "w": (1, 3), "t": (0, 3)},
    "sqrt(a**2 + b**2 - 2 * a * b * cos(C))": {"a": (1, 5), "b": (1, 5), "C": (0.2, 3)},
    "q * Q / (4 * pi) * (1 / a - 1 / b)": {"q": (1, 5), "Q": (1, 5), "a": (1, 5), "b": (1, 5)},
    "f * 343 / (343 - v)": {"f": (100, 2000), "v": (-100, 100)},
    "sqrt(R**2 + (w * L)**2)": {"R": (10, 100), "w": (100, 1000), "L": (0.01, 0.2)},
    "V * (1 - exp(-t / (R * C)))": {"V": (1, 12), "t": (0, 5), "R": (1e3, 5e3), "C": (2e-4, 1e-3)},
}
FRESH: dict[str, Ranges] = {
    "q * Q / (4 * pi * 8.854e-12 * r**2)": {"q": (1e-9, 1e-6), "Q": (-1e-6, 1e-6), "r": (0.01, 1)},
    "5.67e-8 * A * (T**4 - S**4)": {"A": (0.1, 2), "T": (300, 900), "S": (250, 350)},
    "pi * p * r**4 / (8 * n * L)": {"p": (10, 900), "r": (1e-3, 0.01), "n": (1, 9), "L": (1, 5)},
    "1 / (2 * pi * sqrt(L * C))": {"L": (1e-6, 1e-2), "C": (1e-12, 1e-6)},
    "A * exp(-E / (8.314 * T))": {"A": (1e3, 1e4), "E": (1e4, 3e4), "T": (300, 700)},
    "q * v * B * sin(theta)": {"q": (1, 5), "v": (1, 5), "B": (1, 5), "theta": (0, 6)},
    "I * cos(theta)**2": {"I": (1, 100), "theta": (0, 3)},
    "V * S / (K + S)": {"V": (1, 10), "S": (0.1, 50), "K": (0.5, 10)},
    "sqrt(u**2 + 2 * a * s)": {"u": (0, 20), "a": (1, 10), "s": (1, 100)},
    "0.5 * k * x**2 + 0.5 * m * v**2": {"k": (1, 50), "x": (-1, 1), "m": (1, 5), "v": (-3, 3)},
    "sqrt((a - b)**2 + (c - d)**2)": {"a": (1, 5), "b": (1, 5), "c": (1, 5), "d": (1, 5)},
    "E / (exp(E / (k * T)) - 1)": {"E": (1, 5), "k": (1, 5), "T": (1, 5)},
    "m * g * (sin(a) - mu * cos(a))": {"m": (1, 9), "g": (1, 25), "a": (0, 1.5), "mu": (0, 1)},
    "p * (V / W)**1.4": {"p": (1e4, 1e6), "V": (1, 5), "W": (1, 5)},
    "m * 9e16 / sqrt(1 - v**2 / 9e16)": {"m": (1, 5), "v": (1e7, 2.5e8)},
    "A * exp(-b * t) * cos(w * t)": {"A": (1, 5), "b": (0.1, 1), "t": (0, 3), "w": (1, 3)},
    "8.314 * T / (V - b) - a / V**2": {"T": (20, 60), "V": (1, 5), "b": (0, 0.5), "a": (50, 400)},
    "(a - b) * g / (a + b)": {"a": (1, 10), "b": (1, 10), "g": (1, 25)},
}
ROWS = 100
_WIDER = 0.15


def drawn(ranges: Ranges, rng: np.random.Generator, wider: float = 0.0) -> dict[str, Any]:
    """A range of three decades or more is drawn evenly on a logarithmic scale."""
    columns = {}
    for name, (low, high) in ranges.items():
        share = rng.uniform(0, 1 + wider, ROWS)
        is_wide = low > 0 and high >= 1000 * low
        columns[name] = low * (high / low) ** share if is_wide else low + (high - low) * share
    return columns


def attempt(law: str, ranges: Ranges, seed: int, settings: dict[str, Any]) -> tuple[bool, Any]:
    rng = np.random.default_rng(seed)
    columns = drawn(ranges, rng)
    table = np.column_stack([*columns.values(), eval(law, vars(np) | columns)])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "law.csv"
        np.savetxt(path, table, "%.17g", ",", header=",".join([*ranges, "result"]), comments="")
        document = {"seed": seed, "problem": {"name": "regression", "file": path}}
        summary = engine.run(engine.load(document, settings)).summary
    names = vars(np) | drawn(ranges, rng, _WIDER)
    with np.errstate(all="ignore"):
        true, found = eval(law, names), eval(summary["best_phenotype"], names)
    return bool(np.allclose(found, true, 1e-9, 1e-9 * np.median(abs(true)))), summary


def report(laws: dict[str, Ranges], runs: int, settings: dict[str, Any]) -> None:
    total, began = 0, time.process_time()
    for law, ranges in laws.items():
        results = [attempt(law, ranges, seed, settings) for seed in range(1, runs + 1)]
        costs = [summary["evaluations"] for is_right, summary in results if is_right]
        shown = max(results, key=lambda result: result[0])[1]["best_phenotype"]
        total += len(costs)
        print(f"{len(costs):3}/{runs} {median(costs or [0]):9,.0f}  {law:46}{shown[:70]}")
    print(f"{total} of {runs * len(laws)} runs, in {time.process_time() - began:.0f} s of CPU")


def main(which: str = "all", runs: str = "10", evaluations: str = "", *changes: str) -> None:
    settings = {
        key: tomllib.loads(f"value = {value}")["value"]
        for key, value in (change.split("=", 1) for change in changes)
    }
    if evaluations:
        settings |= {"stop.evaluations": int(evaluations), "stop.optimum": True}
    for name, laws in (("tuning", TUNING), ("fresh", FRESH)):
        if which in (name, "all"):
            print(f"The {name} list: runs that recover the law, and their median evaluations")
            report(laws, int(runs), settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
