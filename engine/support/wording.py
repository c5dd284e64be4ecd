"""Numbers, lists and genotypes as they are written in a sentence."""

import math
from collections.abc import Iterable

_LISTED = 8


def number(value: float, digits: int = 6) -> str:
    """A question mark stands for a fitness that is not known yet."""
    if math.isnan(value):
        return "?"
    return f"{value:.0f}" if value % 1 == 0 and 0 < abs(value) < 1e15 else f"{value + 0:.{digits}g}"


def told_apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers with enough digits to show why one of them won."""
    digits = next((n for n in range(6, 17) if number(first, n) != number(second, n)), 17)
    return (
        (number(first),) * 2 if first == second else (number(first, digits), number(second, digits))
    )


def count(amount: int, noun: str, plural: str = "") -> str:
    return f"{amount:,} {noun_for(amount, noun, plural)}"


def noun_for(amount: float, noun: str, plural: str = "") -> str:
    return noun if amount == 1 else plural or f"{noun}s"


def copies(amount: int) -> str:
    return count(amount, "copy", "copies")


def listing(items: Iterable[object]) -> str:
    """The items in words, as in "1, 2 and 3". A long list ends with how many more there are."""
    words = [str(item) for item in items]
    if len(words) > _LISTED:
        words[_LISTED - 1 :] = [f"{len(words) - _LISTED + 1:,} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def span(first: int, amount: int) -> str:
    """A row's range of indexes."""
    return "" if amount == 0 else str(first) if amount == 1 else f"{first}–{first + amount - 1}"


def change(before: object, after: object) -> str:
    return f"{before} → {after}"
