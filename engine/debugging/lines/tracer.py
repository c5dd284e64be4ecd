"""Follows a call with Python's tracing, and keeps a step for each line of the user's code."""

import dis
import inspect
import linecache
import sys
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np

from engine.debugging.lines.draws import Draw
from engine.debugging.lines.sharing import Sharing, sharing_among
from engine.debugging.lines.values import Value
from engine.plugins.neighbours import is_users_file
from engine.plugins.operator_state import StateValues
from engine.plugins.source import Source

MAX_STEPS = 10_000
MAX_BYTES = 64 << 20
MAX_COPYING_SECONDS = 2.0
"""Past any of these three limits, only the end of the call is recorded."""
UNRECORDED_SECONDS = 3.0
"""How long the call may then go on."""
MAX_SECONDS = 60.0

_HIDDEN = np.random.Generator, ModuleType
RETURNED = "returned"
"""The name under which a function's result stands among its variables."""


class Kind(Enum):
    ENTER = auto()
    LINE = auto()
    CALL = auto()
    """The line has begun, and calls another of the user's functions."""
    RETURN = auto()
    RAISE = auto()
    STOP = auto()
    """The call ran out of time here."""


@dataclass(frozen=True, eq=False)
class Step:
    """One execution of one line, with the variables as it left them."""

    kind: Kind
    source: Source
    line: int
    functions: tuple[str, ...]
    """The user's functions that are running, the outermost first."""
    frame: int
    """Steps of one call of one function share this number."""
    variables: Mapping[str, Value]
    before: Mapping[str, Value]
    sharing: Mapping[str, Sharing]
    draws: tuple[Draw, ...]
    detail: str
    """The function that it calls, or the error that it raises."""
    next_line: int
    """The line of the same function that runs next, or 0."""
    skipped: int
    """How many lines ran unrecorded just before it."""
    is_inline: bool
    """Whether it belongs to a comprehension or a lambda."""

    @property
    def results(self) -> list[str]:
        """The names under which it shows what the function returns."""
        names = self.variables if self.kind is Kind.RETURN else ()
        return [name for name in names if name.partition("[")[0] == RETURNED]

    @property
    def changed(self) -> list[str]:
        before = self.before
        return [name for name, value in self.variables.items() if value is not before.get(name)]


class OutOfTime(BaseException):
    """It is raised in the user's code, to end it."""


@dataclass(eq=False)
class _Frame:
    """The trace function of one running function."""

    tracer: "Tracer"
    source: Source
    number: int
    is_inline: bool
    """A comprehension or a lambda is shown as part of the function around it."""
    line: int = 0
    """The line that is running, or 0 if it has its step already."""
    variables: Mapping[str, Value] = field(default_factory=dict)
    sharing: Mapping[str, Sharing] = field(default_factory=dict)
    functions: tuple[str, ...] = ()

    def __call__(self, frame: FrameType, event: str, argument: Any) -> "_Frame":
        self.tracer.follow(self, frame, event, argument)
        return self


class Tracer:
    def __init__(self, sources: Iterable[Source], cancelled: Callable[[], bool]) -> None:
        self.steps: list[Step] = []
        self.draws: list[Draw] = []
        """The draws since the latest step."""
        self.ran: dict[CodeType, Source] = {}
        self.failing_step = 0
        """The step at which the latest exception was first seen."""
        self.is_stopped = False
        self._sources: dict[str, Source | None] = {each.filename: each for each in sources}
        self._cancelled = cancelled
        self._stack: list[tuple[_Frame, FrameType]] = []
        self._kept: dict[int, Any] = {}  # An object that is kept alive keeps its identity.
        self._error: BaseException | None = None
        self._frames = self._opcodes = self._bytes = self._skipped = 0
        self._copying, self._deadline = 0.0, time.monotonic() + MAX_SECONDS
        self._is_on = self._is_full = False

    def run(self, call: Callable[[], Any]) -> Any:
        earlier, self._is_on = sys.gettrace(), True
        sys.settrace(self._enter)
        try:
            return call()
        finally:
            self._is_on = False
            sys.settrace(earlier)
            self._kept.clear()
            self._error = None

    def note_draw(self, draw: Draw) -> None:
        if not self._is_full:
            self.draws.append(draw)

    def _source_of(self, filename: str) -> Source | None:
        if filename not in self._sources:
            text = "".join(linecache.getlines(filename)) if is_users_file(filename) else ""
            self._sources[filename] = Source(filename, text, False) if text else None
        return self._sources[filename]

    def _enter(self, frame: FrameType, _event: str, _argument: Any) -> _Frame | None:
        code = frame.f_code
        source = self._source_of(code.co_filename)
        if source is None or code.co_name == "<module>":
            self._check_time()  # a library's loop may be the endless one
            return None
        caller = self._stack[-1][0] if self._stack else None
        is_inline = caller is not None and code.co_name.startswith("<")
        own = frame.f_trace  # a generator that resumes has one already
        if is_new := not isinstance(own, _Frame):
            self._frames += 1
            own = _Frame(self, source, self._frames, is_inline)
            frame.f_trace_opcodes = _jumps_in_place(code)
        assert isinstance(own, _Frame)
        own.functions = (*(caller.functions if caller else ()), *[code.co_name] * (not is_inline))
        if caller and is_inline and is_new:
            own.variables, own.sharing, own.number = caller.variables, caller.sharing, caller.number
        elif caller and caller.line and not is_inline:
            self._add(*self._stack[-1], Kind.CALL, detail=code.co_name)
        self._stack.append((own, frame))
        if not self._is_full:
            self.ran[code] = source
        if is_new and not is_inline:
            own.line = heading_line(code, source)
            self._add(own, frame, Kind.ENTER)
            own.line = 0
        return own

    def follow(self, own: _Frame, frame: FrameType, event: str, argument: Any) -> None:
        if event == "opcode":
            self._opcodes += 1
            self._check_limits()
            self._check_time()
        elif event == "line":
            self._check_time()
            if own.line:
                self._add(own, frame, Kind.LINE, next_line=frame.f_lineno)
            own.line = frame.f_lineno
        elif event == "exception" and not isinstance(argument[1], StopIteration | GeneratorExit):
            error, own.line = argument[1], frame.f_lineno
            if error is not self._error:
                self._error, self.failing_step = error, len(self.steps)
            self._add(own, frame, Kind.RAISE, detail=f"{type(error).__name__}: {error}"[:400])
            own.line = 0
        elif event == "return":
            is_plain = own.is_inline or frame.f_code.co_flags & inspect.CO_GENERATOR
            if own.line:
                kind = Kind.LINE if is_plain else Kind.RETURN
                self._add(own, frame, kind, {} if is_plain else _named_results(argument))
            own.line = 0
            del self._stack[-1:]

    def _add(
        self, own: _Frame, frame: FrameType, kind: Kind, results: Mapping[str, Any] | None = None,
        detail: str = "", next_line: int = 0,
    ) -> None:  # fmt: skip
        is_last = kind in (Kind.RAISE, Kind.STOP) or (kind is Kind.RETURN and len(self._stack) == 1)
        if self._is_full:
            if not is_last:
                self._skipped += kind is Kind.LINE
                return
            if (
                kind is Kind.RAISE
                and self.steps[-1].skipped
                and self.failing_step == len(self.steps)
            ):
                # An earlier exception was caught, and a loop may catch any number of them.
                self.failing_step -= 1
                self._skipped += self.steps.pop().skipped
        began, before, results = time.monotonic(), own.variables, results or {}
        live = dict(_shown_among(frame.f_locals))
        copies = {
            name: self._copy(each, before.get(name)) for name, each in (live | {**results}).items()
        }
        own.variables = {**before, **copies} if own.is_inline else copies
        if not own.is_inline:
            own.sharing = sharing_among(live) | sharing_among(results)
        step = Step(
            kind, own.source, own.line, own.functions, own.number, own.variables,
            own.variables if self._skipped else before,  # what one line changed is then unknown
            own.sharing, (*self.draws,), detail, next_line, self._skipped, own.is_inline,
        )  # fmt: skip
        if kind is not Kind.LINE or not own.is_inline or step.changed or step.draws:
            self.steps.append(step)
            self.draws.clear()
            self._skipped = 0
        self._copying += time.monotonic() - began
        self._check_limits()

    def _check_limits(self) -> None:
        if not self._is_full and (
            max(len(self.steps), self._opcodes // 20) >= MAX_STEPS
            or self._bytes > MAX_BYTES
            or self._copying > MAX_COPYING_SECONDS
        ):
            self._is_full, self._deadline = True, time.monotonic() + UNRECORDED_SECONDS

    def _copy(self, live: Any, previous: Value | None) -> Value:
        value = Value.of(live, previous)
        if value is not previous and value.cells is not None:
            self._bytes += value.cells.nbytes * (1 + (value.identity not in self._kept))
            self._kept[value.identity] = live
        return value

    def _check_time(self) -> None:
        if self._stack and (time.monotonic() > self._deadline or self._cancelled()):
            if not self.is_stopped:
                own, frame = self._stack[-1]
                own.line, self.is_stopped = frame.f_lineno, True
                self._add(own, frame, Kind.STOP)
            raise self._ending()

    def _ending(self) -> OutOfTime:
        """Raising ends the tracing, so that starts again if a bare `except` drops the error."""
        weakref.finalize(error := OutOfTime(), self._end_again)
        return error

    def _end_again(self) -> None:
        def end(_frame: FrameType, _event: str, _argument: Any) -> None:
            raise self._ending()

        if self._is_on:
            for _, frame in self._stack:
                frame.f_trace = end
            sys.settrace(lambda *_: None)


@lru_cache(maxsize=256)
def _jumps_in_place(code: CodeType) -> bool:
    """Python reports no line for a loop of one instruction, such as `while True: pass`."""
    jumps = (each for each in dis.get_instructions(code) if each.opcode in dis.hasjrel)
    return any(jump.argval == jump.offset for jump in jumps)


def _shown_among(variables: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Declared state is shown value by value. The generator, modules and functions are left out."""
    for name, value in variables.items():
        if isinstance(value, StateValues):
            # Each reading of an array makes a new view, so the flat array behind it is shown.
            for key, stored in value._arrays.items():
                if key in value._firsts:
                    yield f"{name}.{key}", stored if value._firsts[key].ndim else value[key]
        elif name.isidentifier() and not (isinstance(value, _HIDDEN) or callable(value)):
            yield name, value


def _named_results(result: Any) -> dict[str, Any]:
    """A few arrays that are returned together, such as two children, are shown one by one."""
    is_few = isinstance(result, tuple | list) and len(result) <= 4
    if is_few and any(isinstance(part, np.ndarray | list) for part in result):
        return {f"{RETURNED}[{place}]": part for place, part in enumerate(result)}
    return {RETURNED: result}


def heading_line(code: CodeType, source: Source) -> int:
    """The line of a function's `def`, which follows its decorators."""
    is_decorated = source.line(code.co_firstlineno).lstrip().startswith("@")
    lines = range(code.co_firstlineno, code.co_firstlineno + 100 * is_decorated)
    headings = (line for line in lines if source.line(line).lstrip().startswith("def "))
    return next(headings, code.co_firstlineno)
