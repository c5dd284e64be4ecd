"""How quickly the best individual fills a population under one operator alone."""

from dataclasses import replace

import numpy as np

from engine.bench.measurements import Chart
from engine.bench.rig import Rig
from engine.bench.sample import Sample, random_genes, resized
from engine.core.structs import Floats, Ints
from engine.simulation.state import Rows

_SIZE = 64
_RUNS = 24
_GENERATIONS = 40
_LENGTH = 32


def takeover_chart(model: Rig) -> Chart:
    return Chart(
        title="Takeover",
        help=f"A simple population with fitness 1 to {_SIZE}, under this operator alone: the "
        f"mean of {_RUNS} runs. It levels off below 1 if the best can be lost.",
        x_label="generation",
        y_label="the best's share",
        x=np.arange(_GENERATIONS + 1),
        y=_mean_curve(model),
        style="line",
    )


def _mean_curve(model: Rig) -> Floats:
    """The best individual's share of each generation. Children are copies of every parent."""
    rng = np.random.default_rng(model.setup.seed)
    encoding = resized(model.sample.encoding, _LENGTH)
    genes = random_genes(encoding, _SIZE, rng)
    ranks = np.arange(1, _SIZE + 1, dtype=np.float64)
    scores: Floats = ranks if model.sample.goal == "max" else -ranks[::-1]

    def sample_of(counts: Ints) -> Sample:
        rows = Rows(genes[counts > 0], counts[counts > 0], scores[counts > 0])
        children = (
            rows if model.subject.role == "replacement" else Rows(genes[:0], counts[:0], scores[:0])
        )
        return replace(
            model.sample, encoding=encoding, parents=rows, children=children, kind="simple"
        )

    first = np.ones(_SIZE, np.int64)
    rig = Rig(model.subject, sample_of(first), model.setup.seed, model.cancelled)
    curves = np.zeros((_RUNS, _GENERATIONS + 1))
    for curve in curves:
        counts = first.copy()
        for generation in range(len(curve)):
            curve[generation:] = counts[-1] / max(1, counts.sum())
            if counts[-1] in (0, counts.sum()):
                break
            rig.load(sample_of(counts))
            counts[counts > 0] = rig.copies_out(rig.apply(1))
    mean: Floats = curves.mean(axis=0)
    return mean
