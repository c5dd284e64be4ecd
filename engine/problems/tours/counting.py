"""How operators that read single distances count that work as evaluations."""

from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.core.declarations import State
from engine.core.parameters import Param
from engine.core.run import Run

ROUNDING = 1e-13
"""A gain below this share of the distances summed may be an error, and could loop for ever."""

Counted = Annotated[
    bool, Param("Whether reading as many distances as a tour has counts as an evaluation.")
]
Uncharged = Annotated[Floats, State("The distances read that do not yet make up an evaluation.")]


@kernel
def charge(run: Run, uncharged: Floats, lookups: int) -> None:
    work = int(uncharged[0]) + lookups
    run.spend(work // run.length)
    uncharged[0] = work % run.length
