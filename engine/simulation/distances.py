"""The distances that niching operators see, for code that explains or draws a population."""

import numpy as np

from engine.compiler.kernels import call
from engine.compiler.structs import Floats, IntMatrix
from engine.core.encoding import Encoding
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Table


class Distances:
    """It measures with the encoding's own kernel, in a run that holds nothing but these rows."""

    def __init__(self, encoding: Encoding, genes: IntMatrix) -> None:
        self._run = run = Run()
        run.length, run.distances = encoding.length, np.zeros(len(genes))
        run.population = Population(len(genes), encoding.words, False, Table.UNTRACED)
        run.population.load(genes, np.ones(len(genes), np.int64), np.zeros(len(genes)))
        encoding.install(run)
        encoding.install_distance(run)

    def from_row(self, row: int) -> Floats:
        run = self._run
        call(run.measure_distances, run, run.population, int(row), run.population)
        return run.distances.copy()
