"""Spellings that are valid arithmetic, but mean something else in a textbook or another program."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_VARIABLE = re.compile(r"[xyz]|x_?[0-9]+", re.IGNORECASE)
_OPERANDS = ("number", "name", "indexed")


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def begins_factor(self) -> bool:
        return self.kind in ("name", "indexed") or self.text == "("


def doubts(text: str, tokens: Sequence[Token]) -> Iterator[tuple[Token, str]]:
    """Each token that could be read in two ways, and what to write instead."""
    names = {token.text.lower() for token in tokens if token.kind == "name"}
    has_index = any(token.kind == "indexed" for token in tokens)
    padded = [*tokens, *[Token("end", "", len(text))] * 4]
    for place, token in enumerate(tokens):
        following = padded[place + 1 : place + 5]
        after = following[0]
        if token.text == "LOG" or (token.text.lower() == "log" and "ln" in names):
            yield token, f"{token.text} could have base e or base 10. Write ln or log10."
        if token.text == "ATAN2":
            yield token, "Excel's ATAN2 takes x first. Write atan2(y, x), in lower case."
        if has_index and token.text.lower() == "x":
            yield token, "x has an index elsewhere, so it needs one here: a whole number."
        if _VARIABLE.fullmatch(token.text) and _is_bracketed_number(following):
            written = f"{token.text}({following[1].text})"
            yield token, f"{written} could be an index or a product. Write x1, x2, or use a * sign."
        if _has_loose_exponent(token, following):
            yield token, "e^2x could mean e^(2x) or (e^2)*x. Add brackets or a * sign."
        if _is_percentage(token, after, following[1]):
            yield after, "% gives a remainder. Write 0.05 for 5%, or mod(a, b) for a remainder."
        ends_factor = token.kind in (*_OPERANDS, "raised") or token.text == ")"
        if ends_factor and after.begins_factor and "\n" in text[token.end : after.start]:
            yield after, "a new line needs an operator, such as + or *, before it."


def _is_bracketed_number(tokens: Sequence[Token]) -> bool:
    return (tokens[0].text, tokens[1].kind, tokens[2].text) == ("(", "number", ")")


def _has_loose_exponent(base: Token, following: Sequence[Token]) -> bool:
    """Whether this is like e^2x or 10^-3x. With a variable for a base, x^2y always means x²·y."""
    power, *rest = following
    exponent, after = rest[1:] if rest[0].text in ("+", "-") else rest[:2]
    return (
        (base.kind == "number" or base.text.lower() == "e")
        and power.text in ("^", "**")
        and exponent.kind in _OPERANDS
        and after.begins_factor
        and after.start == exponent.end
        and (exponent.kind == "number" or bool(_VARIABLE.fullmatch(exponent.text)))
    )


def _is_percentage(number: Token, sign: Token, after: Token) -> bool:
    is_attached = number.kind == "number" and sign.text == "%" and sign.start == number.end
    return is_attached and (after.start > sign.end or after.text in ("+", "-"))
