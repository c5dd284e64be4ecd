"""The typed formula as a problem that a setup can name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.reals import Reals
from engine.problems.formulas.machine import formula_value
from engine.problems.formulas.parsing import parse
from engine.problems.landscape import (
    TOLERANCE,
    VARIABLE_BITS,
    Coding,
    Landscape,
    Tolerance,
    VariableBits,
    encoded,
)
from engine.problems.legacy import LEGACY_NOTE, Legacy, is_legacy
from engine.support.errors import InputError


@dataclass(eq=False, kw_only=True)
class Formula(Landscape):
    names: Mapping[int, str]
    """The names of the variables that are called x, y or z or numbered from 0, by their index."""

    @property
    def numbers_read(self) -> tuple[Any, ...]:
        return self.data

    def name_of(self, variable: int) -> str:
        return self.names.get(variable) or super().name_of(variable)

    @property
    def terms(self) -> int:
        return len(self.data[0])

    def heights(self, variables: Sequence[Any]) -> Any:
        steps, operands = self.data
        with np.errstate(all="ignore"):
            return formula_value(variables, steps, operands, [0.0] * len(steps))

    def working_space(self) -> tuple[Any, ...]:
        return (np.zeros(self.terms),)


@problem
def formula(
    expression: Annotated[
        str,
        Param(
            "Arithmetic over x1, x2, … (or x, y, z) with + - * / ^ %, pi, e and functions such "
            "as sin, exp, log, sqrt, abs, min and max."
        ),
    ] = "sin(x1) * cos(x2) + (x1^2 + x2^2) / 20",
    goal: Annotated[Literal["min", "max"], Param("Whether to minimise or maximise it.")] = "min",
    lower: Annotated[
        tuple[float, ...], Param("The lowest value of all variables, or of each in turn.")
    ] = (-5.0,),
    upper: Annotated[
        tuple[float, ...], Param("The highest value of all variables, or of each in turn.")
    ] = (5.0,),
    encoding: Coding = "reals",
    bits: VariableBits = VARIABLE_BITS,
    optimum: Annotated[float | None, Param("The best value, if you know it.")] = None,
    tolerance: Tolerance = TOLERANCE,
    legacy: Legacy = None,
) -> Problem:
    """Minimise or maximise a formula of your own, within bounds."""
    keeps_old_reading = is_legacy(legacy, expression)
    steps, operands, count, names, notes = parse(expression, keeps_old_reading)
    for name, bounds in (("lower", lower), ("upper", upper)):
        if len(bounds) not in (1, count):
            raise InputError(
                f"problem.{name} has {len(bounds)} numbers. Give one for all variables, or one "
                f"for each: the formula's last variable is x{count}.",
                f"problem.{name}",
            )
    return Formula(
        encoding=encoded(Reals(count, lower, upper), encoding, bits),
        fitness=formula_value,
        data=(steps, operands),
        goal=goal,
        optimum=optimum,
        tolerance=tolerance,
        names=names,
        notes=[LEGACY_NOTE] if keeps_old_reading else notes,
    )
