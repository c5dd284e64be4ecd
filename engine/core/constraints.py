"""Constraints whose violation comes with each evaluation, and the choices of how to handle them."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from engine.compiler.kernels import Function
from engine.core.declarations import Column, State
from engine.core.parameters import Param
from engine.core.population import VIOLATION

LEAST_VIOLATION = "constraints.least_violation"
COLUMNS = {VIOLATION: Column("How far the genotype breaks the constraints. It is 0 if feasible.")}
STATE = {LEAST_VIOLATION: State("The least violation of any genotype so far.", start=math.inf)}

PENALTY = 1000.0
METHOD_KEYS = ("constraint_handling", "constraint_penalty")
"""The keys of a problem's table that take the next two values."""

Handling = Annotated[
    Literal["feasibility-first", "penalty", "repair"],
    Param(
        "Feasibility-first: a feasible row beats an infeasible one, and of two infeasible rows "
        "the smaller violation wins. Penalty: rows rank by their fitness, made worse by their "
        "violation. Repair: an infeasible child is moved towards a feasible parent.",
        applies=lambda table: table.get("constraints", True),
    ),
]
Penalty = Annotated[
    float,
    Param(
        "The fitness that each unit of violation costs a row in the ranking.",
        0,
        applies=lambda table: table["constraint_handling"] == "penalty",
    ),
]


@dataclass(frozen=True, eq=False)
class Constraints:
    handling: str = "feasibility-first"
    penalty: float = PENALTY
    violation: Function | None = None
    """The kernel `(genes, *data) -> float`, unless Python code gives the violation."""
    data: tuple[Any, ...] = ()

    @property
    def weight(self) -> float:
        """What a unit of violation costs. Feasibility first is an infinite penalty."""
        return self.penalty if self.handling == "penalty" else math.inf
