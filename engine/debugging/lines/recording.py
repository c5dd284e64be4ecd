"""Makes a plug-in's call again, and keeps every line of it as plain data."""

import ast
from collections import Counter
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, MappingProxyType
from typing import Any

import numpy as np

from engine.debugging.lines.draws import NotingGenerator
from engine.debugging.lines.reads import Read, reads_of
from engine.debugging.lines.syntax import statement_of
from engine.debugging.lines.tracer import Kind, Step, Tracer, heading_line
from engine.debugging.lines.turns import Turn, turns_of
from engine.plugins.code import Seeded
from engine.plugins.interrupting import Interrupted
from engine.plugins.invocation import Invocation, comparable
from engine.plugins.source import Source
from engine.plugins.state import global_generators, restore_global_generators
from engine.support.errors import InputError

Place = tuple[str, int]
"""A file's name and one of its lines."""

_UNREPEATABLE = (
    "It probably draws from `random` or `np.random` instead of `rng`, or keeps something between "
    "calls. `muga check` tells which."
)


@dataclass(frozen=True, eq=False)
class LineRecording:
    invocation: Invocation
    steps: list[Step]
    listing: list[tuple[Source, int]]
    """The lines of every function that ran, in the order of their files."""
    opening: int
    """The step at which the call failed, or else the first."""
    turns: list[tuple[Turn, ...]]
    """For each step, the loops that it is in."""
    doubt: str
    """Why these steps may not be those of the original call, or nothing if they are."""

    @cached_property
    def executions(self) -> Counter[Place]:
        """How often each line ran."""
        ran = (step for step in self.steps if step.kind is not Kind.CALL)
        return Counter((step.source.filename, step.line) for step in ran)

    @cached_property
    def fullest(self) -> int:
        """The step that has the most to show."""

        def lines(index: int) -> float:
            step = self.steps[index]
            sizes = (0.3 if each.cells is None else 1 for each in step.variables.values())
            return sum(sizes) + len(step.sharing)

        return max(range(len(self.steps)), key=lines)

    def reads(self, index: int) -> list[Read]:
        """What a step read. It is known only for the step in which a line begins."""
        step, previous = self.steps[index], self.steps[index - 1]
        has_begun = len(previous.functions) > len(step.functions) or previous.is_inline
        if step.kind is Kind.ENTER or step.skipped or has_begun:
            return []
        node, running = statement_of(step), (turn.loop.node for turn in self.turns[index - 1])
        if isinstance(node, ast.For) and node in running and previous.frame == step.frame:
            return []  # A for loop reads its sequence only on its first turn.
        return reads_of(step)

    def is_at_fault(self, index: int) -> bool:
        """Whether the call failed in this very step, and did not just hand back a wrong result."""
        step, failure = self.steps[index], self.invocation.failure
        is_fatal = step.kind is Kind.RAISE and index == self.opening
        return step.kind is Kind.STOP or bool(is_fatal and failure and failure.raised)

    def next_execution(self, index: int, place: Place, direction: int = 1) -> int | None:
        """The next step of a line, or with -1 the one before. The search goes round the ends."""
        for distance in range(1, len(self.steps) + 1):
            step = self.steps[other := (index + direction * distance) % len(self.steps)]
            if (step.source.filename, step.line) == place:
                return other
        return None

    def step_over(self, index: int, direction: int) -> int:
        """The next step that is not inside a function which the present one calls."""
        depth, last = len(self.steps[index].functions), len(self.steps) - 1
        for other in range(index + direction, last + 1 if direction > 0 else -1, direction):
            step = self.steps[other]
            if len(step.functions) <= depth and step.kind is not Kind.CALL:
                return other
        return last if direction > 0 else 0

    def origin(self, index: int, name: str, cell: tuple[int, ...] | None = None) -> int:
        """The step that gave a variable, or one cell of it, the value that it has at a step.

        An array is followed under any name, and so into the function that made it.
        """
        present, found = self.steps[index], index
        value = present.variables[name]
        for earlier in range(index, -1, -1):
            step = self.steps[earlier]
            if value.cells is None:
                if step.frame == present.frame and step.variables.get(name) is value:
                    found = earlier
                continue
            old = next((v for v in step.variables.values() if v.identity == value.identity), None)
            if old is not None:
                differs = old is not value and value.changed_from(old)[cell or ...].any()
                if differs:
                    break
                found = earlier
        return found


def record_lines(
    invocation: Invocation, cancelled: Callable[[], bool] = lambda: False
) -> LineRecording:
    """The function gets copies of its arguments and state, so the run never learns of this."""
    code = invocation.code
    neighbours = code.file.neighbours.values() if code.file else ()
    tracer = Tracer(
        [*neighbours, *([code.file.source] if code.file else ()), code.source], cancelled
    )
    rng = NotingGenerator(Seeded()(*invocation.seeds), tracer.note_draw)
    offered = {**{name: _copied(each) for name, each in invocation.arguments.items()}, "rng": rng}
    result = error = None
    generators = global_generators()
    try:
        result = tracer.run(lambda: code.call(offered, invocation.settings))
    except KeyboardInterrupt:
        raise
    except BaseException as raised:
        error = raised
    finally:
        if global_generators() != generators:
            restore_global_generators(generators)
    if not tracer.steps:
        raise InputError(
            f"The {code.role} '{code.name}' ran no line of Python that can be shown. It may be "
            "compiled, or answer from a cache."
        )
    last = len(tracer.steps) - 1
    opening = last if invocation.failure else 0
    if tracer.is_stopped:
        doubt = "The call had not ended in the time allowed, and was stopped. Is its loop endless?"
    else:
        doubt = _doubt(invocation, result, error)
        opening = min(tracer.failing_step, last) if error else opening
    steps = tracer.steps
    return LineRecording(invocation, steps, _listing(tracer.ran), opening, turns_of(steps), doubt)


def _copied(argument: Any) -> Any:
    if isinstance(argument, MappingProxyType):  # nobody can change it
        return argument
    copy = deepcopy(argument)
    if isinstance(argument, np.ndarray):
        copy.flags.writeable = argument.flags.writeable
    return copy


def _doubt(invocation: Invocation, result: Any, error: BaseException | None) -> str:
    failure, code = invocation.failure, invocation.code
    cause = "It ran compiled then, and as plain Python now." * invocation.compiled or _UNREPEATABLE
    is_same = not error and _is_same(comparable(result), invocation.result, code.role == "problem")
    if not (failure or is_same) and code.role == "problem" and np.isinf(invocation.result).any():
        return "The run gave the worst fitness instead, since the genes break a constraint."
    if error:
        now = code.raised(error, {}).failure
        if failure and (now.summary, now.line) == (failure.summary, failure.line):
            return ""
        return f"This time the call raised an error that it did not raise before. {cause}"
    if failure and failure.raised:
        was_interrupted = failure.summary.endswith(str(Interrupted()))
        return (
            "This time the call was left to end."
            if was_interrupted
            else (f"This time the call ended without the error. {cause}")
        )
    if is_same or invocation.result is None:
        return ""
    return f"This time the call gave another result, so these are not the steps it took. {cause}"


def _is_same(new: Any, old: Any, is_fitness: bool) -> bool:
    if isinstance(new, list) and isinstance(old, list):
        pairs = zip(new, old, strict=False)
        return len(new) == len(old) and all(_is_same(*pair, is_fitness) for pair in pairs)
    if not (isinstance(new, np.ndarray) and isinstance(old, np.ndarray)):
        return type(new) is type(old) and new == old
    # Compiled code, or a batch of another size, may add up a fitness in another order.
    tolerance = 1e-9 * is_fitness
    return new.size == old.size and np.allclose(new.ravel(), old.ravel(), tolerance, 0, True)


def _listing(ran: Mapping[CodeType, Source]) -> list[tuple[Source, int]]:
    lines: dict[Source, set[int]] = {}
    for code, source in ran.items():
        last = max(end or 0 for _, end, _, _ in code.co_positions())
        lines.setdefault(source, set()).update(range(heading_line(code, source), last + 1))
    return [(source, line) for source, numbers in lines.items() for line in sorted(numbers)]
