"""Functions of x and cos 2πx. A generation's cosines are worked out together, several at once.

That is several times quicker than taking them one by one, and gives the same digits.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from engine.compiler.elementary import cos_of_moderate
from engine.compiler.kernels import Function, Hook, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats
from engine.core.population import Population
from engine.core.problem import accept, unevaluated
from engine.core.run import Run
from engine.problems.landscape import Landscape

_BATCH_NUMBERS = 1024  # few enough to stay in the processor's nearest cache


class Rippled(Landscape):
    """Its `fitness` takes the variables, and then cos 2πx for each. No bound may pass 100,000."""

    def heights(self, variables: Sequence[Any]) -> Any:
        with np.errstate(all="ignore"):
            return self.fitness(variables, [np.cos(2 * math.pi * each) for each in variables])

    def evaluation_hook(self, run: Run, evaluation: Mapping[str, Any]) -> Hook:
        x, ripples = np.empty((2, max(_BATCH_NUMBERS, self.terms)))
        return hook_of(_evaluate, self.fitness, self.view, self.terms, x, ripples)


@kernel
def _evaluate(
    run: Run, population: Population, fitness: Function, view: Function, n: int, x: Floats,
    ripples: Floats,
) -> None:  # fmt: skip
    waiting, batch = unevaluated(run, population), len(x) // n
    for first in range(0, len(waiting), batch):
        count = min(batch, len(waiting) - first)
        for place in range(count):
            variables = view(run, population, waiting[first + place])
            for gene in range(n):
                x[place * n + gene] = variables[gene]
        for place in range(count * n):
            ripples[place] = cos_of_moderate(2 * math.pi * x[place])
        for place in range(count):
            start, end = place * n, (place + 1) * n
            value = fitness(x[start:end], ripples[start:end])
            if not accept(run, population, waiting[first + place], value):
                return
