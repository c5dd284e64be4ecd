"""A typed formula with several objectives."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints
from engine.core.objectives import Objectives, names_of, reference_beyond
from engine.core.problem import Problem
from engine.encodings.reals import Reals
from engine.problems.formulas.machine import formula_value
from engine.problems.formulas.parsing import Program
from engine.problems.instances import generator

_SAMPLED_POINTS = 1000


@dataclass(eq=False, kw_only=True)
class Formulas(Problem):
    def working_space(self) -> tuple[Any, ...]:
        terms = len(self.data[0]) + (len(self.constraints.data[0]) if self.constraints else 0)
        return (np.zeros(terms),)


@kernel
def _formula_values(
    x: Any, values: Floats, steps: Ints, operands: Floats, starts: Ints, stack: Floats
) -> None:
    for objective in range(len(values)):
        start, end = starts[objective], starts[objective + 1]
        values[objective] = formula_value(x, steps[start:end], operands[start:end], stack)


def with_objectives(
    first: Problem, program: Program, box: Reals, reference_point: tuple[float, ...] | None
) -> Problem:
    """The problem of all of a program's objectives, from that of its first."""
    steps, operands = zip((program.steps, program.operands), *program.others, strict=True)
    starts = np.cumsum([0, *map(len, steps)], dtype=np.int64)
    if reference_point is None:
        shares = generator(0).random_sample((_SAMPLED_POINTS, box.length))
        x = list((box.lower + shares * np.subtract(box.upper, box.lower)).T)
        reference_point = tuple(
            _beyond(first.sign, x, *each) for each in zip(steps, operands, strict=True)
        )
    return Formulas(
        encoding=first.encoding,
        fitness=_formula_values,
        data=(np.concatenate(steps), np.concatenate(operands), starts),
        objectives=Objectives(names_of(len(steps)), reference_point),
        constraints=first.constraints,
        goal=first.goal,
        optimum=first.optimum,
        notes=first.notes,
        row_meaning=first.row_meaning,
    )


def _beyond(sign: float, x: list[Floats], steps: Ints, operands: Floats) -> float:
    """One coordinate of a reference point. It is the same for every run, so that they compare."""
    with np.errstate(all="ignore"):
        costs = -sign * np.atleast_1d(formula_value(x, steps, operands, [0.0] * len(steps)))
    costs = costs[np.isfinite(costs)]
    return (
        -sign * reference_beyond(float(costs.min()), float(costs.max())) + 0.0
        if len(costs)
        else 0.0
    )
