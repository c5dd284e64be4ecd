"""Counts the turns of the loops in a recorded call."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from engine.debugging.lines.syntax import enters_block, statement_of
from engine.debugging.lines.tracer import Step


@dataclass(eq=False)
class Loop:
    """One run of a loop, from its first turn to its last."""

    node: ast.For | ast.While
    turns: int = 0
    has_ended: bool = False
    """Whether the recording goes on past it, so that `turns` counts them all."""

    def holds(self, line: int) -> bool:
        return self.node.lineno <= line <= (self.node.body[-1].end_lineno or 0)


class Turn(NamedTuple):
    loop: Loop
    number: int
    """The turns that have begun so far."""

    def __str__(self) -> str:
        return f"turn {self.number:,}" + f" of {self.loop.turns:,}" * self.loop.has_ended


def turns_of(steps: Sequence[Step]) -> list[tuple[Turn, ...]]:
    """For each step, the running loops of its own function, with the outermost first."""
    running: defaultdict[int, list[Loop]] = defaultdict(list)
    found = []
    for step in steps:
        if step.skipped:
            running.clear()
            found.append(tuple[Turn, ...]())
            continue
        loops, node = running[step.frame], statement_of(step)
        while loops and not step.is_inline and not loops[-1].holds(step.line):
            loops.pop().has_ended = True
        if isinstance(node, ast.For | ast.While) and node.body[0].lineno > node.lineno:
            if not (loops and loops[-1].node is node):
                loops.append(Loop(node))
            loops[-1].turns += bool(enters_block(step))
        found.append(tuple(Turn(loop, loop.turns) for loop in loops))
    return found
