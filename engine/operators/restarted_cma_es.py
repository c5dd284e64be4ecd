"""CMA-ES as the portfolio and the climbs use it, with a new start in each era.

It learns from the evaluated children, and not from the population. So it works with any
replacement, and the number of children can change from era to era while the population's does not.
"""

import math
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.core.declarations import Column, Span
from engine.core.population import Population
from engine.core.run import Run
from engine.core.trace import Note
from engine.operators.bounds import Bounds
from engine.operators.cma_es import (
    CmaSettings,
    Distribution,
    largest_variance,
    learn,
    sample_children,
    set_children,
)

MAX_GENES = 100
"""With more, CMA-ES needs hundreds of thousands of evaluations to learn a shape."""
FEWEST_CHILDREN = 4  # from which CMA-ES can learn
_NARROW_STEP = 0.03  # as a share of each range

DrawnPointColumn = Annotated[
    Span,
    Column(
        "The sum of the step that was drawn, then the point before any bound.",
        size=lambda genes: genes + 1,
        shown=False,
    ),
]
"""With this as `drawn`, a child that a bound has reflected counts as the point that was drawn.

The bound is then a mirror, and an optimum on it is the bottom of a valley like any other.
Otherwise steps towards a bound look short, and σ shrinks before the mean has arrived.
"""


@kernel
def usual_children(s: CmaSettings) -> int:
    """The tutorial's default for λ."""
    return 4 + int(3 * math.log(s.n))


@kernel
def widest_step(s: CmaSettings, d: Distribution) -> float:
    """The largest standard deviation of any gene, as a share of its range."""
    return float(d.step_size[0] * math.sqrt(largest_variance(s, d)))


@kernel
def sample_generation(
    run: Run, children: Population, s: CmaSettings, d: Distribution, drawn: Span
) -> None:
    d.age[0] += run.breeding_round == 0
    set_children(s, max(2, run.offspring_size), run.offspring_size)
    sample_children(run, children, s, d, _part_in_use(drawn, s, d), Bounds.REFLECT)


@kernel
def learn_from_generation(
    run: Run, children: Population, s: CmaSettings, d: Distribution, drawn: Span
) -> None:
    learn(run, children, s, d, True, _part_in_use(drawn, s, d))
    run.note(Note.LEARN)


@kernel
def _part_in_use(drawn: Span, s: CmaSettings, d: Distribution) -> Span:
    """Bounds are mirrors only for narrow steps. Wide ones would grow without end between them."""
    return drawn[0], drawn[1] if widest_step(s, d) <= _NARROW_STEP else drawn[0] + 1
