"""Reads numbers as people type them. Text with two readings is refused, never guessed."""

import re
from typing import Any

from engine.support.errors import InputError

_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([, ]\d{3})+")
_GROUPED_WITH_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+")
_ONE_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_GROUPED_WITH_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3})+,\d+)")


def read_number(text: str, kind: Any) -> Any:
    """Read a number of type `kind`. Other text is returned as it is, for the engine to refuse."""
    text = plain = text.strip()
    if kind is str:
        return text
    if kind is int and _GROUPED.fullmatch(text):
        plain = re.sub("[, ]", "", text)
    elif _may_be_thousands(text, kind):
        raise InputError(_thousands_or_decimals(text, kind))
    elif _ONE_COMMA.fullmatch(text):
        plain = text.replace(",", ".")
    for convert in (int, float):
        try:
            return convert(plain)
        except ValueError:
            continue
    return text


def split_list(text: str) -> list[str]:
    """Split a list at its commas, or at semicolons, which let the items have decimal commas."""
    if ";" in text:
        return [part.strip() for part in text.split(";") if part.strip()]
    for piece in re.split(r",\s+|,(?=[+-])", text.strip()):
        if _ONE_COMMA.fullmatch(piece) or _GROUPED_WITH_DECIMALS.fullmatch(piece):
            raise InputError(
                f"{piece[:40]} is ambiguous: it may be one number or several. For one, type it "
                "without a comma, as in -2.5 or 1000. For several, put a space after each comma, "
                "as in -2, 5."
            )
    return [part.strip() for part in text.split(",") if part.strip()]


def _may_be_thousands(text: str, kind: Any) -> bool:
    if _GROUPED_WITH_POINTS.fullmatch(text):
        # Whoever means a decimal such as 32.768 has no reason to end it with a zero.
        return kind is int or text.endswith("0") or text.count(".") > 1
    return "," in text and _GROUPED.fullmatch(text) is not None


def _thousands_or_decimals(text: str, kind: Any) -> str:
    whole = re.sub("[., ]", "", text)
    if len(text) - len(whole) > 1:
        return f"Type {whole[:40]}, with nothing between the thousands."
    decimal = float(text.replace(",", "."))
    if kind is int and not decimal.is_integer():
        return f"{text} is ambiguous. Type {whole} if you mean that, or another whole number."
    return f"{text} is ambiguous. Type {whole} or {decimal:g}."
