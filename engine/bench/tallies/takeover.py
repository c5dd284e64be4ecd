"""How quickly the best individual fills a population under one operator alone."""

from dataclasses import replace

import numpy as np

from engine.bench.harness import Harness
from engine.bench.sample import Sample
from engine.charts.figures import Axis, Figure, Line
from engine.compiler.structs import Floats, Ints
from engine.simulation.state import Rows

_SIZE = 64
_RUNS = 24
_GENERATIONS = 40
_LENGTH = 32


def takeover_plot(model: Harness) -> Figure:
    return Figure(
        "Takeover",
        f"This is the mean of {_RUNS} runs of a simple population with fitness 1 to {_SIZE}, under "
        "this operator alone. It levels off below 1 if the best can be lost.",
        Axis("generation"),
        Axis("the best's share"),
        [Line(0, np.arange(_GENERATIONS + 1, dtype=float), _mean_curve(model))],
    )


def _mean_curve(model: Harness) -> Floats:
    """The best individual's share of each generation. Children are copies of every parent."""
    rng = np.random.default_rng(model.setup.seed)
    encoding = model.sample.encoding.resized(_LENGTH)
    genes = encoding.random(_SIZE, rng)
    ranks = np.arange(1, _SIZE + 1, dtype=np.float64)
    scores: Floats = ranks if model.sample.goal == "max" else -ranks[::-1]

    def sample_of(counts: Ints) -> Sample:
        rows = Rows(genes[counts > 0], counts[counts > 0], scores[counts > 0])
        children = rows if model.role.takes_children else rows.take(slice(0))
        return replace(
            model.sample, encoding=encoding, parents=rows, children=children, kind="simple"
        )

    first = np.ones(_SIZE, np.int64)
    harness = Harness(
        model.role, model.subject, sample_of(first), model.setup.seed, model.cancelled
    )
    curves = np.zeros((_RUNS, _GENERATIONS + 1))
    for curve in curves:
        counts = first.copy()
        for generation in range(len(curve)):
            curve[generation:] = counts[-1] / max(1, counts.sum())
            if counts[-1] in (0, counts.sum()):
                break
            harness.load(sample_of(counts))
            counts[counts > 0] = harness.copies_out(harness.apply(1))
    mean: Floats = curves.mean(axis=0)
    return mean
