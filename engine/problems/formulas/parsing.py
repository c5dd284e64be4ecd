"""Reads a formula, by recursive descent, into the steps of the stack machine."""

import math
import re
from typing import NamedTuple

import numpy as np

from engine.compiler.structs import Floats, Ints
from engine.core.objectives import MAX_OBJECTIVES
from engine.problems.formulas.ambiguity import Token, doubts
from engine.problems.formulas.machine import Step
from engine.support.errors import InputError, suggestion

KEY = "problem.expression"
CONSTRAINTS_KEY = "problem.constraints"
STRICT_MARGIN = 1e-9
"""The gap that < and > ask for, and the rounding that <= and >= forgive among whole numbers."""
MAX_CHARACTERS = 10_000
MAX_DEPTH = 50
MAX_VARIABLES = 1_000

_CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
_LETTERS = {"x": 1, "y": 2, "z": 3}
_FUNCTIONS = {step.name.lower(): step for step in Step if step >= Step.POW and step != Step.NEGATE}
_FUNCTIONS |= {"ln": Step.LOG, "arcsin": Step.ASIN, "arccos": Step.ACOS, "arctan": Step.ATAN}
_SUMS = {"+": Step.ADD, "-": Step.SUBTRACT}
_PRODUCTS = {"*": Step.MULTIPLY, "/": Step.DIVIDE, "%": Step.MOD}
_AT_MOST, _AT_LEAST = ("<=", "≤", "=<", "<"), (">=", "≥", "=>", ">")
_EQUALS = ("=", "==")
_SEPARATORS = (",", ";", "&&", "&", "and")
# Printed symbols are replaced one for one, so that messages still point at the right place.
_PLAIN = str.maketrans("−–×·⋅∗÷⩽≦⩾≧₀₁₂₃₄₅₆₇₈₉", "--****/≤≤≥≥0123456789")
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_LEFT_SIDE = re.compile(r"\s*(?:\w+\s*(?:\([\w\s,]*\)\s*)?=)?\s*(?:@\([\w\s,]*\)|lambda[\w\s,]*:)?")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<indexed>[xX]\s*(?:\(\s*[0-9]{1,9}\s*\)|\[\s*[0-9]{1,9}\s*\])|[xX]_\{[0-9]{1,9}\})"
    r"|(?:math\.|np\.)?(?P<name>π|[A-Za-z]+_?[0-9]*)"
    r"|(?P<raised>⁻?[⁰¹²³⁴-⁹]+)"
    r"|(?:\.(?=[*/^]))?(?P<sign>\*\*|[<>=!]=|=[<>]|&&|\S)"  # MATLAB writes .* and .^
)
_LEGACY_TOKEN = re.compile(_TOKEN.pattern.replace("(?P<indexed>", "(?P<indexed>(?!)"))
_OWN_NAME = r"[^\W\d⁰¹²³⁴-⁹π][^\W⁰¹²³⁴-⁹]*"
_TOKEN_WITH_OWN_NAMES = re.compile(_LEGACY_TOKEN.pattern.replace("[A-Za-z]+_?[0-9]*", _OWN_NAME))


Steps = tuple[Ints, Floats]


class Program(NamedTuple):
    steps: Ints
    operands: Floats
    variables: int
    """The highest number that a variable has."""
    names: dict[int, str]
    """The names of the variables that are not called x1, x2 and so on, by their index."""
    notes: list[str]
    violation: Steps | None = None
    """The steps that add up how far the constraints are broken, if there are any."""
    others: tuple[Steps, ...] = ()
    """The steps of each objective after the first."""

    @property
    def all_names(self) -> list[str]:
        return [self.names.get(index, f"x{index + 1}") for index in range(self.variables)]


class Margins(NamedTuple):
    """How far the two sides of a constraint may be off, while it still counts as met."""

    equality: float = 0.0
    inequality: float = 0.0


def parse(
    text: str, legacy: bool = False, constraints: str = "", margins: Margins | None = None
) -> Program:
    """Reads a formula. With `legacy`, x(2) is a product and no spelling is refused as doubtful."""
    _check_length(text, KEY)
    _check_length(constraints, CONSTRAINTS_KEY)
    counts_from_zero = not legacy and bool(re.search(r"[xX]\s*\[\s*0+\s*\]", text + constraints))
    return _Parser(legacy, counts_from_zero).program(text, constraints, margins or Margins())


def parse_law(text: str) -> Program:
    """Reads a formula whose variables may have any names, as in G * m1 * m2 / r^2.

    Such variables are numbered in the order in which they appear.
    """
    _check_length(text, KEY)
    left_side = _LEFT_SIDE.match(text)
    tokens = _TOKEN.finditer(text.translate(_PLAIN), left_side.end() if left_side else 0)
    words = {(found["name"] or found["sign"] or "").replace("_", "") for found in tokens}
    known = re.compile("|".join([*_FUNCTIONS, *_CONSTANTS, "[xyz]+", "x[0-9]+"]), re.IGNORECASE)
    has_own = any(word[:1].isalpha() and not known.fullmatch(word) for word in words)
    return _LawParser(False, False).program(text, "", Margins()) if has_own else parse(text)


def _check_length(text: str, key: str) -> None:
    if len(text) > MAX_CHARACTERS:
        cause = f"has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}"
        raise InputError(f"{key} {cause}.", key)


class _Parser:
    _pattern = _TOKEN

    def __init__(self, legacy: bool, counts_from_zero: bool) -> None:
        self._legacy, self._counts_from_zero = legacy, counts_from_zero
        self._depth = 0
        self._spellings: dict[int, set[str]] = {}

    def _begin(self, text: str, key: str) -> None:
        """Turn to another text. The variables of all the texts are numbered together."""
        plain, self._key = text.translate(_PLAIN), key
        left_side = _LEFT_SIDE.match(plain) if key == KEY else None
        tokens = [
            Token(str(found.lastgroup), found[str(found.lastgroup)], found.start())
            for found in (_LEGACY_TOKEN if self._legacy else self._pattern).finditer(
                plain, left_side.end() if left_side else 0
            )
        ]
        if key == CONSTRAINTS_KEY:
            tokens = [t._replace(kind="sign") if t.text in _SEPARATORS else t for t in tokens]
        self._tokens = [Token("end", "", len(text)), *reversed(tokens)]
        self._steps: list[tuple[Step, float]] = []
        if not self._legacy:
            for token, cause in doubts(plain, tokens):
                raise self._error(token, cause)

    def program(self, text: str, constraints: str, margins: Margins) -> Program:
        parts = [part for part in re.finditer("[^;]+", text) if part[0].strip()]
        if len(parts) > MAX_OBJECTIVES:
            cause = f"has {len(parts):,} objectives, and the limit is {MAX_OBJECTIVES}"
            raise InputError(f"{KEY} {cause}.", KEY)
        # Spaces stand for the earlier objectives, so that messages point at the right place.
        objective, *others = map(self._objective, [" " * p.start() + p[0] for p in parts] or [text])
        self._begin(re.sub("[\r\n]", ";", constraints), CONSTRAINTS_KEY)
        violation = self._violation(margins)
        if not self._spellings:
            raise InputError(f"{KEY} has no variable. Write them as x1, x2 and so on.", KEY)
        count = max(self._spellings) + 1
        return Program(*objective, count, self._names(), self._notes(count), violation, (*others,))

    def _names(self) -> dict[int, str]:
        return {
            index: name
            for index, spellings in self._spellings.items()
            if (name := min(spellings)) in _LETTERS or "[" in name
        }

    def _objective(self, text: str) -> Steps:
        self._begin(text, KEY)
        self._sum()
        if self._next.text in (*_AT_MOST, *_AT_LEAST):
            raise self._error(self._next, f"a comparison belongs in {CONSTRAINTS_KEY}.")
        if self._next.kind != "end":
            raise self._unexpected("an operator (+ - * / ^ %)")
        return self._arrays()

    def _arrays(self) -> Steps:
        steps, operands = zip(*self._steps, strict=True)
        return np.array(steps, np.int64), np.array(operands, float)

    def _violation(self, margins: Margins) -> Steps | None:
        self._emit(Step.NUMBER, 0.0)
        while self._next.kind != "end":
            if not self._take(*_SEPARATORS):
                self._constraint(margins)
        return self._arrays() if len(self._steps) > 1 else None

    def _constraint(self, margins: Margins) -> None:
        """Add a comparison's violation to the total. A chain such as 0 <= x <= y has several."""
        left, comparisons = self._side(), 0
        while sign := self._take(*_AT_MOST, *_AT_LEAST, *_EQUALS):
            right = self._side()
            self._steps += right + left if sign in _AT_LEAST else left + right
            self._emit(Step.SUBTRACT)
            margin = -STRICT_MARGIN if sign in ("<", ">") else margins.inequality
            if sign in _EQUALS:
                self._emit(Step.ABS)
                margin = margins.equality
            self._steps += [(Step.NUMBER, margin), (Step.SUBTRACT, 0.0)] * bool(margin)
            self._steps += [(Step.NUMBER, 0.0), (Step.MAX, 0.0), (Step.ADD, 0.0)]
            left, comparisons = right, comparisons + 1
        if self._next.text in ("!=", "≠"):
            cause = "there is no !=. For whole numbers, write abs(x - y) >= 1."
            raise self._error(self._next, cause)
        if not comparisons:
            raise self._unexpected("a comparison (<=, >= or =), as in x + y <= 3")
        if (
            self._next.text == ","
            and left[-1][0] == Step.NUMBER
            and self._tokens[-2].text.isdigit()
        ):
            after = self._tokens[-3]
            if self._tokens[-2].start == self._next.end or after.text in ("", *_SEPARATORS):
                cause = "decimals take a point, as in 1.5. Between constraints, put a semicolon."
                raise self._error(self._next, cause)
        if self._next.kind != "end" and self._next.text not in _SEPARATORS:
            raise self._unexpected("an operator, or a semicolon before the next constraint")

    def _side(self) -> list[tuple[Step, float]]:
        """Read one side of a comparison, and take its steps off the program."""
        start = len(self._steps)
        self._sum()
        side, self._steps = self._steps[start:], self._steps[:start]
        return side

    def _notes(self, count: int) -> list[str]:
        notes, spellings = [], set[str]().union(*self._spellings.values())
        if not spellings.isdisjoint(_LETTERS) and not spellings.issubset(_LETTERS):
            notes.append(
                "The formula has both letters and numbered variables, so x, y and z were read as "
                "the first, second and third variable. Write x^2 for a square and * for a product."
            )
        if unused := [index + 1 for index in range(count) if index not in self._spellings]:
            notes.append(
                f"The formula was read as having {count:,} variables, though variable {unused[0]} "
                "does not appear in it. To leave none out, number them x1, x2 and so on."
            )
        return notes

    @property
    def _next(self) -> Token:
        return self._tokens[-1]

    def _take(self, *signs: str) -> str | None:
        return self._tokens.pop().text if self._next.text in signs else None

    def _emit(self, step: Step, operand: float = 0.0) -> None:
        if step == Step.POW and self._steps[-1] == (Step.NUMBER, 2):  # Squaring is far quicker.
            self._steps.pop()
            step = Step.SQUARE
        self._steps.append((step, operand))

    def _error(self, token: Token, cause: str) -> InputError:
        return InputError(f"{self._key}, at character {token.start + 1}: {cause}", self._key)

    def _unexpected(self, wanted: str) -> InputError:
        token = self._next
        found = "the formula ends" if token.kind == "end" else f"found {token.text[:20]!r}"
        hint = " Decimals take a point, as in 1.5." if token.text == "," else ""
        return self._error(token, f"expected {wanted}, but {found}.{hint}")

    def _sum(self) -> None:
        self._product()
        while sign := self._take(*_SUMS):
            self._product()
            self._emit(_SUMS[sign])

    def _product(self) -> None:
        self._signed()
        sign: str | None = "*"
        while self._next.kind in ("name", "indexed") or self._next.text in ("(", *_PRODUCTS):
            if sign != "*" and self._next.text not in _PRODUCTS:
                cause = "a/bc could mean a/(b*c) or (a/b)*c. Add brackets or a * sign."
                raise self._error(self._next, cause)
            sign = self._take(*_PRODUCTS) or "*"  # The sign may be left out, as in 2x.
            self._signed()
            self._emit(_PRODUCTS[sign])

    def _signed(self) -> None:
        """Every nested part passes through here. -x^2 is -(x^2), and x^y^z is x^(y^z)."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self._error(self._next, f"nested deeper than the limit of {MAX_DEPTH}.")
        if sign := self._take(*_SUMS):
            self._signed()
            if sign == "-":
                self._emit(Step.NEGATE)
        else:
            self._atom()
            if self._next.kind == "raised":
                self._number(self._tokens.pop())
                self._emit(Step.POW)
            elif self._take("^", "**"):
                self._signed()
                self._emit(Step.POW)
        self._depth -= 1

    def _atom(self) -> None:
        if self._take("("):
            self._sum()
            self._expect(")")
        elif self._next.kind == "number":
            self._number(self._tokens.pop())
        elif self._next.kind == "name":
            self._named(self._tokens.pop())
        elif self._next.kind == "indexed":
            self._indexed(self._tokens.pop())
        else:
            raise self._unexpected("a number, a variable, a function or '('")

    def _expect(self, sign: str) -> None:
        if not self._take(sign):
            raise self._unexpected(repr(sign))

    def _number(self, token: Token) -> None:
        value = float(token.text.translate(_RAISED))
        if not math.isfinite(value):
            raise self._error(token, "the number is too large.")
        self._emit(Step.NUMBER, value)

    def _named(self, token: Token) -> None:
        name = token.text.lower().replace("_", "")
        if name in _FUNCTIONS:
            self._call(token, _FUNCTIONS[name])
        elif name in _CONSTANTS:
            self._emit(Step.NUMBER, _CONSTANTS[name])
        elif name in _LETTERS or re.fullmatch("x[0-9]{1,9}", name):
            self._variable(token, _LETTERS.get(name) or int(name[1:]), name)
        else:
            known = ["x1", "x2", "…", *_LETTERS, "pi", "e", *sorted(_FUNCTIONS)]
            raise self._error(token, f"{name[:20]!r} is unknown. {suggestion(name[:20], known)}")

    def _indexed(self, token: Token) -> None:
        """Reads x(1), x_{1} or x[1]. The last is the second variable if there is an x[0]."""
        number = int(re.sub(r"\D", "", token.text))
        if "[" in token.text:
            self._variable(token, number + self._counts_from_zero, f"x[{number}]")
        else:
            self._variable(token, number, f"x{number}")

    def _variable(self, token: Token, number: int, name: str) -> None:
        if not 1 <= number <= MAX_VARIABLES:
            raise self._error(token, f"variables run from x1 to x{MAX_VARIABLES}, not {name}.")
        self._spellings.setdefault(number - 1, set()).add(name)
        self._emit(Step.VARIABLE, number - 1)

    def _call(self, token: Token, step: Step) -> None:
        if not self._take("("):
            raise self._unexpected(f"brackets, as in {token.text}(x1)")
        self._sum()
        count = 1
        while self._take(","):
            self._sum()
            count += 1
            self._emit(step)
        self._expect(")")
        if step >= Step.NEGATE:
            fits, wanted = count == 1, "one value. Decimals take a point, as in 1.5"
            self._emit(step)
        elif step in (Step.MIN, Step.MAX):
            fits, wanted = count >= 2, "two or more values, with commas between"
        else:
            fits, wanted = count == 2, "two values, with a comma between"
        if not fits:
            raise self._error(token, f"{token.text} takes {wanted}.")


class _LawParser(_Parser):
    """Any word that is no function, and neither pi nor e, is a variable. M and m are two."""

    _pattern = _TOKEN_WITH_OWN_NAMES

    def _named(self, token: Token) -> None:
        name, names = token.text, [*self._names().values()]
        is_call = len(name) > 1 and self._next.text == "("
        if is_call and name.lower() not in _FUNCTIONS and name not in _CONSTANTS:
            hint = "For a product, write a * before the bracket."
            raise self._error(token, f"{name[:20]!r} is no function. {hint}")
        if is_call or name in _CONSTANTS or name in _FUNCTIONS:
            super()._named(token)
        else:
            self._variable(token, [*names, name].index(name) + 1, name)

    def _names(self) -> dict[int, str]:
        return {index: min(spellings) for index, spellings in self._spellings.items()}

    def _notes(self, count: int) -> list[str]:
        return [f"The variables are, in this order: {', '.join(self._names().values())}."]
