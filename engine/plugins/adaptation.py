"""An operator's `adapt` function, which learns after each generation how its children did."""

import math
from typing import Any

import numpy as np

from engine.compiler.kernels import Hook, call, kernel
from engine.compiler.native import hook_of
from engine.compiler.structs import Floats, Struct
from engine.core.declarations import Column, Span
from engine.core.run import Run
from engine.plugins.calls import Call, Variation
from engine.plugins.code import shown
from engine.plugins.errors import Unusable
from engine.plugins.proxies import Mailbox, ask

_ORIGIN = "origin"
COLUMNS = {
    _ORIGIN: Column("The parent's score, then a 1 for each role that changed it.", math.nan, 3)
}
"""A child inherits this column from the parent that it is copied from. It is never shown."""
_FLAGS = {"crossover": 1, "mutation": 2}


class Outcomes(Struct):
    earlier: Hook  # the adaptation of another operator
    children: Floats
    parents: Floats
    flag: int  # the place in the column that this operator marks


@kernel
def _mark_parents(run: Run, origin: Span) -> None:
    parents = run.population
    for row in range(parents.support):
        marks = parents.column(row, origin)
        marks[0], marks[1], marks[2] = parents.score[row], 0.0, 0.0


@kernel
def _adapt(run: Run, origin: Span, outcomes: Outcomes, mailbox: Mailbox) -> None:
    call(outcomes.earlier, run)
    brood, offspring, count = run.brood, run.offspring, 0
    for child in range(brood.support):
        marks = brood.column(child, origin)
        if marks[outcomes.flag] > 0:
            row = offspring.find(brood, child) if offspring.merging else child
            outcomes.children[count], outcomes.parents[count] = offspring.score[row], marks[0]
            count += 1
    if count > 0:
        mailbox.count = count
        ask(run, mailbox)


class Adaptation(Call):
    def attach(self, operator: Call) -> None:
        """Have the run call this after each generation in which `operator` has changed a child."""
        assert isinstance(operator, Variation)
        run, self._outcomes = self.run, Outcomes()
        outcomes, origin = self._outcomes, run.brood.layout_of_columns.spans[_ORIGIN]
        outcomes.earlier, outcomes.flag = run.adapt, _FLAGS[operator.code.role]
        outcomes.children, outcomes.parents = np.zeros((2, len(run.brood.copies)))
        operator.marked_column = origin[0] + outcomes.flag
        run.mark_parents = hook_of(_mark_parents, origin)
        run.adapt = hook_of(_adapt, origin, outcomes, self.mailbox)

    def fitness(self) -> Floats:
        return self._outcomes.children[: self.mailbox.count].copy()

    def parent_fitness(self) -> Floats:
        return self._outcomes.parents[: self.mailbox.count].copy()

    def success(self) -> float:
        return float(np.mean(self.fitness() > self.parent_fitness()))

    def accept(self, result: Any) -> float:
        if result is not None and result is not self.state():
            cure = "Change the state itself, as in `state.step = value`, and return nothing"
            raise Unusable(f"{shown(result)[:60]}, which is not used. {cure}")
        return 0.0

    def given(self) -> dict[str, str]:
        return {"state": shown(self.state()), "success": shown(self.success())}
