"""Collects a formula's like terms and factors, and cancels what cancels.

The rules hold where every value is positive, so whoever uses a result must check it on the data.
"""

import math
from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from engine.encodings.trees import Tree
from engine.problems.formulas.machine import of_one, of_two
from engine.problems.regression.encoding import STEPS

_MOST_TERMS = 40  # Brackets are not multiplied out into more terms than this.
_CANCELLED = 1e-12
_LARGEST_LOG = 100


class Call(NamedTuple):
    """A variable, a function of sums, or with the name + a sum in brackets."""

    name: str
    arguments: tuple["Sum", ...] = ()


class Style(NamedTuple):
    expanding: bool
    """Whether brackets are multiplied out."""
    clearing: bool
    """Whether a sum in brackets is put over a common denominator."""


_STYLES = [Style(expanding, clearing) for clearing in (False, True) for expanding in (True, False)]
Product = tuple[tuple[Call, float], ...]
"""Factors and their exponents, in a fixed order."""
Sum = tuple[tuple[Product, float], ...]
"""Terms and their coefficients, likewise."""


def value_of(tree: Tree, variables: dict[str, Any]) -> Any:
    """What numpy makes of the tree's text, operation by operation."""
    if not tree.children:
        return variables[tree.label] if isinstance(tree.label, str) else np.float64(tree.label)
    values, step = [value_of(child, variables) for child in tree.children], STEPS[str(tree.label)]
    with np.errstate(all="ignore"):
        if len(values) == 2:
            return values[0] ** values[1] if tree.label == "**" else of_two(step, *values)
        return -values[0] if tree.label == "-" else of_one(step, values[0])


def folded(tree: Tree) -> Tree:
    """The same operations, except that those on constants alone are done."""
    tree = Tree(tree.label, tuple(map(folded, tree.children)))
    if tree.children and not any(isinstance(child.label, str) for child in tree.children):
        value = float(value_of(tree, {}))
        return Tree(value) if math.isfinite(value) else tree
    return tree


def simplified(tree: Tree) -> list[Tree]:
    """Some forms of the formula: as it is bracketed, multiplied out, and with a common factor."""
    forms: list[Tree] = []
    for style in _STYLES:
        try:
            with np.errstate(all="raise", under="ignore"):
                terms = _sum_of(tree, style)
                sums = terms, _factored(terms, style), tuple(map(_under_the_root, terms))
                forms += map(_tree_of, sums)
        except ArithmeticError:
            continue
    return forms


def _under_the_root(term: tuple[Product, float]) -> tuple[Product, float]:
    """1.414 * sqrt(0.5 * a + b) becomes sqrt(a + 2 * b)."""
    product, coefficient = term
    for place, (call, exponent) in enumerate(product):
        if call.name == "+" and abs(exponent) == 0.5:
            scale = abs(coefficient) ** (1 / exponent)
            inside = _collected((p, float(f"{c * scale:.11g}")) for p, c in call.arguments[0])
            root = Call("+", (inside,)), exponent
            return (*product[:place], root, *product[place + 1 :]), math.copysign(1, coefficient)
    return term


def _collected(terms: Iterable[tuple[Product, float]]) -> Sum:
    totals: dict[Product, float] = {}
    for product, coefficient in terms:
        total = totals.get(product, 0.0) + coefficient
        if not math.isfinite(total):
            raise ArithmeticError
        totals[product] = total if abs(total) > _CANCELLED * abs(coefficient) else 0.0
    return tuple(sorted((term for term in totals.items() if term[1]), key=_highest_first))


def _highest_first(term: tuple[Product, float]) -> tuple[bool, float, Product]:
    return not term[0], -sum(exponent for _, exponent in term[0]), term[0]


def _single(call: Call) -> Sum:
    return ((((call, 1.0),), 1.0),)


def _number(value: float) -> Sum:
    return _collected([((), float(value))])


def _as_number(terms: Sum) -> float | None:
    return 0.0 if not terms else terms[0][1] if len(terms) == 1 and not terms[0][0] else None


def _as_term(terms: Sum, style: Style) -> tuple[Product, float]:
    """A sum goes in brackets, scaled to have a coefficient of 1, so that equal ones cancel."""
    return _factored(terms, style)[0] if terms else ((), 0.0)


def _factored(terms: Sum, style: Style) -> Sum:
    """The sum as one term: what its terms have in common, times the rest in brackets."""
    if len(terms) < 2:
        return terms
    powers = [dict(product) for product, _ in terms]
    common = {
        call: min((each[call] for each in powers), key=abs)
        for call in powers[0]
        if all(each.get(call, 0) * powers[0][call] > 0 for each in powers)
    }
    if style.clearing:
        common = {call: min(p.get(call, 0.0) for p in powers) for each in powers for call in each}
    inverse = tuple((call, -exponent) for call, exponent in common.items())
    rest = _collected((_product([*product, *inverse]), c) for product, c in terms)
    scale = abs(rest[-1][1] if not rest[-1][0] else rest[0][1])
    bracket = Call("+", (_collected((product, c / scale) for product, c in rest),))
    return ((_product([*common.items(), (bracket, 1.0)]), scale),)


def _product(factors: Iterable[tuple[Call, float]]) -> Product:
    exponents: dict[Call, float] = {}
    exponent_of_e: list[tuple[Product, float]] = []
    for call, exponent in factors:
        if call.name == "exp":
            exponent_of_e += [(product, c * exponent) for product, c in call.arguments[0]]
        else:
            exponents[call] = exponents.get(call, 0.0) + exponent
    if argument := _collected(exponent_of_e):
        exponents[Call("exp", (argument,))] = 1.0
    kept = [(call, exponent) for call, exponent in exponents.items() if abs(exponent) > _CANCELLED]
    return tuple(sorted(kept, key=lambda factor: (bool(factor[0].arguments), factor)))


def _opened(product: Product, coefficient: float) -> Sum:
    """A number times a bracket needs no bracket."""
    if len(product) == 1 and product[0][0].name == "+" and product[0][1] == 1:
        return _collected((p, c * coefficient) for p, c in product[0][0].arguments[0])
    return _collected([(product, coefficient)])


def _times(first: Sum, second: Sum, style: Style) -> Sum:
    if not (style.expanding and len(first) * len(second) <= _MOST_TERMS):
        first, second = (_as_term(first, style),), (_as_term(second, style),)
    pairs = (_opened(_product(p + q), c * d) for p, c in first for q, d in second)
    return _collected(term for terms in pairs for term in terms)


def _raised(base: Sum, exponent: float, style: Style) -> Sum:
    if style.expanding and len(base) > 1 and exponent in (2, 3, 4):
        return reduce(lambda a, b: _times(a, b, style), [base] * int(exponent))
    product, coefficient = _as_term(base, style)
    if exponent % 1 and coefficient < 0:
        negated = Call("+", (_opened(product, -1.0),))
        product, coefficient = ((negated, 1.0),), -coefficient
    raised = _product((call, each * exponent) for call, each in product)
    return _opened(raised, float(np.float64(coefficient) ** exponent))


def _sum_of(tree: Tree, style: Style) -> Sum:
    name = tree.label
    if not isinstance(name, str):
        return _number(name)
    arguments = tuple(_sum_of(child, style) for child in tree.children)
    numbers = [*map(_as_number, arguments)]
    if arguments and None not in numbers:
        return _number(value_of(Tree(name, tuple(Tree(each or 0.0) for each in numbers)), {}))
    match name, arguments:
        case "+" | "-", (first, second):
            return _collected([*first, *((p, c if name == "+" else -c) for p, c in second)])
        case "-", (only,):
            return _collected((p, -c) for p, c in only)
        case "*", (first, second):
            return _times(first, second, style)
        case "/", (first, second):
            return _times(first, _raised(second, -1.0, style), style)
        case "**", (base, _) if numbers[1] is not None:
            return _raised(base, numbers[1], style)
        case "**", (((((Call("exp", (argument,)), 1.0),), 1.0),), exponent):
            return _exponential(_times(argument, exponent, style), style)
        case "sqrt", (base,):
            return _raised(base, 0.5, style)
        case "exp", (argument,):
            return _exponential(argument, style)
        case "log", (((product, coefficient),),) if coefficient > 0:
            return _logarithm(product, coefficient)
        case "sin" | "cos", (argument,):
            return _wave(name, argument)
    return _single(Call(name, arguments))


def _logarithm(product: Product, coefficient: float) -> Sum:
    """An exponent that all factors share comes out, and so does any exp."""
    terms = [term for call, _ in product if call.name == "exp" for term in call.arguments[0]]
    rest = [factor for factor in product if factor[0].name != "exp"]
    shared = min((abs(exponent) for _, exponent in rest), default=1.0)
    if not rest or abs(math.log(coefficient)) > _LARGEST_LOG * shared:
        terms, coefficient = [*terms, ((), math.log(coefficient))], 1.0
    if rest:
        reduced = _product((call, round(exponent / shared, 11)) for call, exponent in rest)
        argument = _opened(reduced, coefficient ** (1 / shared))
        terms.append((((Call("log", (argument,)), 1.0),), shared))
    return _collected(terms)


def _wave(name: str, angle: Sum) -> Sum:
    """The angle begins with a positive term, and has no whole quarter turns added."""
    sign, turns = 1.0, int(name == "cos")
    if angle[0][1] < 0:
        angle, sign = _collected((p, -c) for p, c in angle), 1.0 if turns else -1.0
    quarters = 0.0 if angle[-1][0] else angle[-1][1] / (math.pi / 2)
    if quarters and abs(quarters - round(quarters)) < 1e-9:
        angle, turns = angle[:-1], turns + round(quarters)
    call = Call("cos" if turns % 2 else "sin", (angle,))
    return ((((call, 1.0),), -sign if turns % 4 > 1 else sign),)


def _exponential(argument: Sum, style: Style) -> Sum:
    """Constant terms and logarithms come out of the exponent as factors."""
    result = _number(1.0)
    for product, coefficient in argument:
        match product:
            case ():
                factor = _number(math.exp(coefficient))
            case ((Call("log", (base,)), 1.0),):
                factor = _raised(base, coefficient, style)
            case _:
                factor = _single(Call("exp", (((product, coefficient),),)))
        result = _times(result, factor, style)
    return result


def _tree_of(terms: Sum) -> Tree:
    """A positive term comes first, if there is one."""
    if not terms:
        return Tree(0.0)
    first = next((term for term in terms if term[1] > 0), terms[0])
    tree = _term_tree(*first)
    for product, coefficient in (term for term in terms if term is not first):
        tree = Tree("+" if coefficient > 0 else "-", (tree, _term_tree(product, abs(coefficient))))
    return tree


def _term_tree(product: Product, coefficient: float) -> Tree:
    roots = tuple((call, 2 * exponent) for call, exponent in product if abs(exponent) == 0.5)
    if len(roots) > 1:  # They share one root, which divides if they all do.
        sign = -1 if all(exponent < 0 for _, exponent in roots) else 1
        root = Call("+", (((tuple((call, sign * each) for call, each in roots), 1.0),),))
        product = (*(factor for factor in product if abs(factor[1]) != 0.5), (root, sign / 2))
    above = [_power_tree(call, exponent) for call, exponent in product if exponent > 0]
    below = [_power_tree(call, -exponent) for call, exponent in product if exponent < 0]
    if not above or abs(coefficient) != 1:
        above.insert(0, Tree(coefficient))
    elif coefficient < 0:
        above[0] = Tree("-", (above[0],))
    sides = [reduce(lambda a, b: Tree("*", (a, b)), side) for side in (above, below) if side]
    return Tree("/", tuple(sides)) if below else sides[0]


def _power_tree(call: Call, exponent: float) -> Tree:
    arguments = tuple(map(_tree_of, call.arguments))
    base = arguments[0] if call.name == "+" else Tree(call.name, arguments)
    if exponent in (1, 0.5):
        return base if exponent == 1 else Tree("sqrt", (base,))
    return Tree("**", (base, Tree(exponent)))
