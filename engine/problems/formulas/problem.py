"""The typed formula as a problem that a setup can name."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np

from engine.core.constraints import PENALTY, Constraints, Handling, Penalty
from engine.core.objectives import ReferencePoint
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.reals import Reals
from engine.encodings.variable_kinds import Integer, Real
from engine.encodings.variables import Variables
from engine.problems.formulas.machine import formula_value
from engine.problems.formulas.objectives import with_objectives
from engine.problems.formulas.parsing import STRICT_MARGIN, Margins, Program, parse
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
from engine.problems.real_functions import point_meaning
from engine.support.errors import InputError, suggestion

_INTEGERS = "problem.integers"


@dataclass(eq=False, kw_only=True)
class Formula(Landscape):
    names: Mapping[int, str]
    """The names of the variables that are called x, y or z or numbered from 0, by their index."""

    @property
    def numbers_read(self) -> tuple[Any, ...]:
        return (*self.data, *(self.constraints.data if self.constraints else ()))

    def name_of(self, variable: int) -> str:
        return self.names.get(variable) or super().name_of(variable)

    @property
    def terms(self) -> int:
        return len(self.data[0]) + (len(self.constraints.data[0]) if self.constraints else 0)

    def heights(self, variables: Sequence[Any]) -> Any:
        return self._values(variables, *self.data)

    def violations(self, variables: Sequence[Any]) -> Any:
        """The same for the violation of the constraints, which is 0 where they all hold."""
        if not self.constraints:
            return 0.0
        return np.nan_to_num(self._values(variables, *self.constraints.data), nan=math.inf)

    def _values(self, variables: Sequence[Any], steps: Any, operands: Any) -> Any:
        with np.errstate(all="ignore"):
            return formula_value(variables, steps, operands, [0.0] * len(steps))

    def working_space(self) -> tuple[Any, ...]:
        return (np.zeros(self.terms),)


@problem
def formula(
    expression: Annotated[
        str,
        Param(
            "Arithmetic over x, y and z (or x1, x2, …) with + - * / ^ %, pi, e and functions such "
            "as sin, exp, log, sqrt, abs, min and max. Put a semicolon between several objectives."
        ),
    ] = "sin(x1) * cos(x2) + (x1^2 + x2^2) / 20",
    goal: Annotated[Literal["min", "max"], Param("Whether to minimise or maximise it.")] = "min",
    lower: Annotated[
        tuple[float, ...], Param("The lowest value of all variables, or of each in turn.")
    ] = (-5.0,),
    upper: Annotated[
        tuple[float, ...], Param("The highest value of all variables, or of each in turn.")
    ] = (5.0,),
    integers: Annotated[
        tuple[str, ...] | None,
        Param('The variables that take only whole numbers, as in "x1, x3", or "all".'),
    ] = None,
    constraints: Annotated[
        tuple[str, ...] | None,
        Param("What a solution must satisfy, as in x + y <= 3; x*y >= 1; x = 2y."),
    ] = None,
    equality_tolerance: Annotated[
        float,
        Param(
            "How far apart the two sides of an equality may be.",
            0,
            applies=lambda table: re.search(
                "[^<>=]==?[^<>=]", " ".join(table["constraints"] or ())
            ),
        ),
    ] = 1e-4,
    constraint_handling: Handling = "feasibility-first",
    constraint_penalty: Penalty = PENALTY,
    encoding: Coding = "reals",
    bits: VariableBits = VARIABLE_BITS,
    optimum: Annotated[float | None, Param("The best value, if you know it.")] = None,
    tolerance: Tolerance = TOLERANCE,
    reference_point: ReferencePoint = None,
    legacy: Legacy = None,
) -> Problem:
    """Find the lowest or highest value of a formula that you type."""
    keeps_old_reading = is_legacy(legacy, expression)
    # The form splits a list at its commas, even at those of min(x, y), so the parts are rejoined.
    read = partial(parse, expression, keeps_old_reading, ", ".join(constraints or ()))
    program = read(Margins(equality_tolerance))
    count, whole = program.variables, _whole_variables(program, integers or ())
    if len(whole) == count:
        program = read(Margins(equality_tolerance, STRICT_MARGIN))
    if whole and encoding != "reals":
        cause = f'{_INTEGERS} needs problem.encoding = "reals", which stores numbers as they are.'
        raise InputError(cause, _INTEGERS)
    for name, bounds in (("lower", lower), ("upper", upper)):
        if len(bounds) not in (1, count):
            raise InputError(
                f"problem.{name} has {len(bounds)} numbers. Give one for all variables, or one "
                f"for each: the formula's last variable is x{count}.",
                f"problem.{name}",
            )
    box, handling = Reals(count, lower, upper), (constraint_handling, constraint_penalty)
    found = Formula(
        encoding=_mixed(box, program, whole) if whole else encoded(box, encoding, bits),
        fitness=formula_value,
        data=(program.steps, program.operands),
        constraints=program.violation and Constraints(*handling, formula_value, program.violation),
        goal=goal,
        optimum=optimum,
        tolerance=tolerance,
        names=program.names,
        notes=[LEGACY_NOTE] if keeps_old_reading else program.notes,
        row_meaning=point_meaning(encoding),
    )
    return with_objectives(found, program, box, reference_point) if program.others else found


def _whole_variables(program: Program, given: Sequence[str]) -> set[int]:
    """The indexes of the variables that `problem.integers` names."""
    names = program.all_names
    known = {f"x{index + 1}": index for index in range(len(names))}
    known |= {name: index for index, name in enumerate(names)}
    words = re.findall(r"[^\s,;]+", " ".join(given).lower().replace("_", ""))
    for word in words:
        if word not in known and word != "all":
            hint = suggestion(word[:20], [*names, "all"])
            raise InputError(f"{_INTEGERS}: there is no variable {word[:20]!r}. {hint}", _INTEGERS)
    return {*range(len(names))} if "all" in words else {known[word] for word in words}


def _mixed(box: Reals, program: Program, whole: set[int]) -> Variables:
    variables: dict[str, Integer | Real] = {}
    for index, name in enumerate(program.all_names):
        low, high = box.lower[index], box.upper[index]
        if index not in whole:
            variables[name] = Real(low, high)
        elif math.ceil(low) <= high:
            variables[name] = Integer(math.ceil(low), math.floor(high))
        else:
            cause = f"{name} runs from {low:g} to {high:g}, and no whole number lies there"
            raise InputError(f"{_INTEGERS}: {cause}.", _INTEGERS)
    return Variables(variables)
