"""The values that a line read, worked out from the copies of its variables.

Only indexing, arithmetic and comparisons are done again, so none of the user's code runs.
"""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.core.encoding import Flags
from engine.debugging.lines.syntax import statement_of
from engine.debugging.lines.tracer import Step
from engine.debugging.lines.values import Value

_FUNCTIONS = {"len": len, "range": range, "int": int, "abs": abs, "min": min, "max": max}
_HARMLESS = (
    ast.Name, ast.Constant, ast.Subscript, ast.Slice, ast.Tuple, ast.BinOp, ast.UnaryOp,
    ast.Compare, ast.BoolOp, ast.Call, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod,
    ast.unaryop, ast.cmpop, ast.boolop, ast.expr_context,
)  # fmt: skip
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_LONGEST = 40


@dataclass(frozen=True, eq=False)
class Read:
    text: str
    """Such as `genes[j - 1] = genes[4] = 7`."""
    name: str = ""
    cells: Flags | None = None
    """The cells that were read, if the variable `name` has any."""


def reads_of(step: Step) -> list[Read]:
    match statement := statement_of(step):
        case ast.If(test=part) | ast.While(test=part) | ast.For(iter=part):
            parts: list[ast.AST] = [part]
        case ast.AugAssign(target=ast.Name() | ast.Subscript() as target, value=value):
            parts = [ast.parse(ast.unparse(target), mode="eval").body, value]
            ast.increment_lineno(parts[0], target.lineno - 1)
        case _:
            parts = [statement] if statement and not hasattr(statement, "body") else []
    reader = _Reader(step.before, step.line)
    return list({read.text: read for part in parts for read in reader.within(part)}.values())


class _Reader:
    def __init__(self, variables: Mapping[str, Value], line: int) -> None:
        self._variables, self._line = variables, line
        stand_ins = {name: value.stand_in for name, value in variables.items()}
        self._known = {name: each for name, each in stand_ins.items() if each is not None}
        self._functions = {name: each for name, each in _FUNCTIONS.items() if name not in variables}

    def within(self, node: ast.AST, is_whole: bool = False) -> Iterator[Read]:
        """`is_whole` says that an array here is read in full, rather than indexed or passed on."""
        for part in self._parts_that_ran(node):
            yield from self.within(part, isinstance(node, ast.Assign | ast.Compare | ast.BinOp))
        if isinstance(node, ast.expr) and node.lineno == self._line:
            yield from filter(None, [self._read(node, is_whole)])

    def _parts_that_ran(self, node: ast.AST) -> Iterator[ast.AST]:
        """A part is left out unless it is sure to have run, with the variables that are known."""
        match node:
            case ast.BoolOp(op=operator, values=values):
                for value in values:
                    yield value
                    if self._truth(value) is not isinstance(operator, ast.And):
                        return
            case ast.IfExp(test=test, body=body, orelse=other):
                yield test
                if (truth := self._truth(test)) is not None:
                    yield body if truth else other
            case _ if isinstance(node, _COMPREHENSIONS):
                yield node.generators[0].iter
            case _ if not isinstance(node, ast.Lambda):
                yield from ast.iter_child_nodes(node)

    def _read(self, node: ast.expr, is_whole: bool) -> Read | None:
        match node:
            case ast.Name(id=name, ctx=ast.Load()) if name in self._known:
                if is_whole or isinstance(self._known[name], int | float):
                    return Read(f"{name} = {self._variables[name].brief(_LONGEST)}", name)
            case ast.Subscript(value=ast.Name() | ast.Subscript(), ctx=ast.Load()):
                if (found := self._value(node)) is not None:
                    return self._item(node, found)
            case ast.Call(func=ast.Name(id="range")):
                if isinstance(span := self._value(node), range):
                    return Read(f"{ast.unparse(node)} = {_range_text(span)}")
        return None

    def _item(self, node: ast.Subscript, found: Any) -> Read:
        index, whole = self._value(node.slice), ast.unparse(node.value)
        forms = ast.unparse(node), f"{whole}[{_index_text(index)}]", Value.of(found).brief(_LONGEST)
        text, value = " = ".join(dict.fromkeys(forms)), self._variables.get(whole)
        if value is None or value.cells is None:
            return Read(text, whole if value else "")
        cells = np.zeros(value.cells.shape, bool)
        cells[list(value.plain).index(index) if value.keys else index] = True
        return Read(text, whole, cells)

    def _truth(self, node: ast.expr) -> bool | None:
        value = self._value(node)
        return bool(value) if isinstance(value, int | float | np.generic) else None

    def _value(self, node: ast.expr) -> Any:
        """Returns None if it cannot be worked out."""
        for part in ast.walk(node):
            # A copy is another object, so `is` would give another answer.
            if not isinstance(part, _HARMLESS) or isinstance(part, ast.Is | ast.IsNot):
                return None
        try:
            with np.errstate(all="ignore"):
                code = compile(ast.Expression(node), "<read>", "eval")
                return eval(code, {"__builtins__": self._functions}, dict(self._known))
        except Exception:  # a name has no copy, or this is the very error that the line raised
            return None


def _range_text(span: range) -> str:
    if not span[1:]:
        return f"only {span[0]}" if span else "nothing"
    return f"{span[0]} to {span[-1]}" + f" in steps of {span.step}" * (abs(span.step) > 1)


def _index_text(index: Any) -> str:
    if isinstance(index, slice):
        ends = (index.start, index.stop, index.step)[: 2 + (index.step is not None)]
        return ":".join("" if end is None else str(end) for end in ends)
    if isinstance(index, tuple):
        return ", ".join(map(_index_text, index))
    return Value.of(index).brief(_LONGEST)
