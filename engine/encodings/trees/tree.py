"""A tree as Python sees it, and as text."""

import ast
import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from engine.support.errors import InputError

SIGNS = {"+": 1, "-": 1, "*": 2, "/": 2, "**": 4}
"""The functions that are written between their two arguments, and how tightly each binds."""
_NEGATIVE, _ATOM = 3, 5
_SIGN_OF = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**"}
_MAX_CHARACTERS = 100_000

Piece = tuple[str, int]
"""Some text, and the position of the node that it belongs to."""


@dataclass(frozen=True, repr=False)
class Tree:
    """A node with all that hangs from it. Call it with its terminals' values to evaluate it."""

    label: str | float
    """The name of a function or a terminal, or a constant."""
    children: tuple["Tree", ...] = ()
    function: Callable[..., Any] | None = field(default=None, compare=False)

    def __call__(self, /, **terminals: Any) -> Any:
        if not isinstance(self.label, str):
            return self.label
        if not self.children:
            if self.label not in terminals:
                raise InputError(f"The tree needs a value, as in tree({self.label}=1).")
            return terminals[self.label]
        if self.function is None:
            raise InputError(f"The tree has no Python function for {self.label}.")
        return self.function(*[child(**terminals) for child in self.children])

    def __iter__(self) -> Iterator["Tree"]:
        """Every subtree in prefix order, beginning with the whole."""
        waiting = [self]
        while waiting:
            yield (tree := waiting.pop())
            waiting += tree.children[::-1]

    @property
    def size(self) -> int:
        return sum(1 for _ in self)

    @property
    def depth(self) -> int:
        """The steps from the root down to the deepest leaf."""
        return max((1 + child.depth for child in self.children), default=0)

    def replaced(self, position: int, subtree: "Tree") -> "Tree":
        """A copy with another subtree at that position, which counts in prefix order from 0."""
        if position == 0:
            return subtree
        start = 1
        for place, child in enumerate(self.children):
            if start <= position < start + child.size:
                changed = child.replaced(position - start, subtree)
                children = *self.children[:place], changed, *self.children[place + 1 :]
                return Tree(self.label, children, self.function)
            start += child.size
        raise InputError(f"A tree of {start} nodes has no position {position}.")

    def text(self, digits: int | None = None) -> str:
        """The tree as a Python expression. Its constants are exact, unless `digits` is given."""
        return "".join(text for text, _ in self.pieces(digits))

    def pieces(self, digits: int | None = None) -> list[Piece]:
        pieces: list[Piece] = []
        _write(self, 0, 0, digits, pieces)
        return pieces

    def __repr__(self) -> str:
        return self.text()

    @classmethod
    def parse(cls, text: str) -> "Tree":
        """Read what `text` writes. Nothing in it is run. ^ may stand for **."""
        if len(text) > _MAX_CHARACTERS:
            raise InputError(f"it has more than {_MAX_CHARACTERS:,} characters")
        try:
            with warnings.catch_warnings(action="ignore"):
                return _read(ast.parse(" ".join(text.replace("^", "**").split()), mode="eval").body)
        except (SyntaxError, OverflowError):
            raise InputError("it is not written like f(x, y) or x * (y + 2)") from None
        except (RecursionError, MemoryError):
            raise InputError("it is nested too deeply") from None


def number_text(value: float, digits: int | None = None) -> str:
    text = repr(value) if digits is None else f"{value:.{digits}g}"
    return text.removesuffix(".0").replace("e+", "e").replace("e0", "e").replace("e-0", "e-")


def label_text(label: str | float, digits: int = 3) -> str:
    """A node as a picture shows it."""
    if isinstance(label, str):
        # A multiplication cross would pass for the variable x.
        return {"*": "∗", "/": "÷", "-": "−", "**": "^"}.get(label, label)
    return number_text(label, digits)


def binding(tree: Tree) -> int:
    """How tightly the text of a tree holds together. Less than its place needs means brackets."""
    if not isinstance(tree.label, str):
        return _NEGATIVE if tree.label < 0 else _ATOM
    return (
        _NEGATIVE if len(tree.children) == 1 and tree.label == "-" else SIGNS.get(tree.label, _ATOM)
    )


def _write(tree: Tree, position: int, needed: int, digits: int | None, pieces: list[Piece]) -> int:
    """The brackets keep the order of the operations. It returns the next node's position."""
    label, own, following = tree.label, binding(tree), position + 1
    pieces += [("(", position)] * (own < needed)
    if not tree.children:
        pieces.append((label if isinstance(label, str) else number_text(label, digits), position))
    elif own == _NEGATIVE:
        pieces.append(("-", position))
        following = _write(tree.children[0], following, _NEGATIVE, digits, pieces)
    elif label in SIGNS:
        is_power = label == "**"
        following = _write(tree.children[0], following, own + is_power, digits, pieces)
        pieces.append(("**" if is_power else f" {label} ", position))
        following = _write(tree.children[1], following, own + 1, digits, pieces)
    else:
        for place, child in enumerate(tree.children):
            pieces.append((", " if place else f"{label}(", position))
            following = _write(child, following, 0, digits, pieces)
        pieces.append((")", position))
    pieces += [(")", position)] * (own < needed)
    return following


def _read(node: ast.expr) -> Tree:
    match node:
        case ast.Constant(int() | float() as value) if math.isfinite(value):
            return Tree(float(value))
        case ast.Name(name):
            return Tree(name)
        case ast.UnaryOp(ast.USub(), operand):
            tree = _read(operand)
            is_symbol = isinstance(tree.label, str)
            return Tree("*", (Tree(-1.0), tree)) if is_symbol else Tree(0.0 - float(tree.label))
        case ast.BinOp(left, operator, right) if type(operator) in _SIGN_OF:
            return Tree(_SIGN_OF[type(operator)], (_read(left), _read(right)))
        case ast.Call(ast.Name(name), [_, *_] as arguments, []):
            return Tree(name, tuple(map(_read, arguments)))
    raise SyntaxError
