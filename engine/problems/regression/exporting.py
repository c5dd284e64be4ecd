"""A formula as Python and as LaTeX."""

import re
import unicodedata
from collections.abc import Sequence

from engine.encodings.trees import Tree
from engine.encodings.trees.tree import SIGNS, binding, number_text

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_COMMANDS = {"log": r"\ln", "asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan"}
_SUBSCRIPTED = re.compile(r"(.+?)(?:_?([0-9]+)|_([^_]+))")
_SUM, _PRODUCT, _POWER = SIGNS["+"], SIGNS["*"], SIGNS["**"]
_LATEX_DIGITS = 6


def as_python(formula: Tree, names: Sequence[str], remarks: Sequence[str] = ()) -> str:
    """A module with one function of numbers or arrays. The last name is the target's."""
    used = sorted({str(node.label) for node in formula if node.children} - SIGNS.keys())
    lines = [f"# {' '.join(remark.split())}" for remark in remarks]
    lines += [f"from numpy import {', '.join(used)}"] * bool(used)
    lines += ["", ""] * bool(lines)
    lines += [f"def predict({', '.join(names[:-1])}):", f"    return {formula.text()}"]
    return "\n".join(lines) + "\n"


def as_latex(formula: Tree, target: str) -> str:
    """An equation for maths mode, which needs no package. Constants have six digits."""
    return f"{_name(target)} = {_latex(formula, 0)}"


def _name(name: str) -> str:
    name = name.strip("_") or "x"
    parts = _SUBSCRIPTED.fullmatch(name)
    if parts and not (stem := _word(parts[1])).startswith(r"\mathit"):
        return f"{stem}_{{{_word(parts[2] or parts[3])}}}"
    return _word(name)


def _word(word: str) -> str:
    if word in _GREEK.split():
        return f"\\{word}"
    letters = [*map(_letter, word)]
    if len(letters) == 1 or word.isdigit():
        return "".join(letters).strip()
    return f"\\mathit{{{''.join(letters).strip()}}}"


def _letter(letter: str) -> str:
    """Maths mode takes only ASCII, so accents go and Greek letters become commands."""
    if letter == "_":
        return r"\_"
    base = unicodedata.normalize("NFKD", letter)[0]
    if base.isascii():
        return base
    words = unicodedata.name(base, "").replace("LAMDA", "LAMBDA").split()
    if words[:1] == ["GREEK"]:
        name = words[-1].capitalize() if "CAPITAL" in words else words[-1].lower()
        return f"\\{name} " if name in _GREEK.split() else name[0]
    return f"\\mbox{{{letter}}}"


def _latex(tree: Tree, needed: float) -> str:
    label, own, children = tree.label, float(binding(tree)), tree.children
    if not isinstance(label, str):
        digits, _, exponent = number_text(label, _LATEX_DIGITS).partition("e")
        text = f"{digits} \\cdot 10^{{{exponent}}}" if exponent else digits
        own = _SUM if label < 0 else _PRODUCT if exponent else own
    elif not children:
        text = _name(label)
    elif label == "-" and len(children) == 1:
        text, own = f"-{_latex(children[0], _PRODUCT)}", _SUM
    elif label in ("+", "-"):
        text = f"{_latex(children[0], _SUM)} {label} {_latex(children[1], _PRODUCT)}"
    elif label == "*":
        is_signed = binding(children[0]) > _PRODUCT or children[0].label == "*"
        left, right = _latex(children[0], _SUM if is_signed else _PRODUCT), _latex(children[1], own)
        text = left + (r" \cdot " if right[0].isdigit() else r" \, ") + right
        own = _SUM if left.startswith("-") else own
    elif label == "/":
        text, own = f"\\frac{{{_latex(children[0], 0)}}}{{{_latex(children[1], 0)}}}", _POWER
    elif label == "**":
        text = f"{_latex(children[0], _POWER + 1)}^{{{_latex(children[1], 0)}}}"
    elif label == "sqrt":
        text, own = f"\\sqrt{{{_latex(children[0], 0)}}}", _POWER
    elif label == "abs":
        text = f"\\left|{_latex(children[0], 0)}\\right|"
    else:
        command = _COMMANDS.get(label, f"\\{label}")
        text, own = f"{command}\\left({_latex(children[0], 0)}\\right)", _POWER
    return f"\\left({text}\\right)" if own < needed else text
