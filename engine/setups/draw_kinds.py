"""How a choice is written and named, for each kind of draw."""

import math
import re
from contextlib import suppress
from enum import Enum, auto
from numbers import Real
from typing import Any, NamedTuple

from engine.core.draws import MASK_BITS, Draw
from engine.support.errors import InputError

Value = bool | int | float | str
"""A choice as a setup writes it."""
NO_GENE = "none"
RANDOM = "random"


class Form(Enum):
    """The values that a choice may have."""

    WHOLE = auto()
    REAL = auto()
    ANSWER = auto()
    PARENT = auto()
    SLOT = auto()
    GENE = auto()
    MASK = auto()


_PARENTS = 'a genotype in quotes, a row such as "P0"'
_ACCEPTED = {
    Form.WHOLE: "a whole number",
    Form.REAL: "a number",
    Form.ANSWER: "true or false",
    Form.PARENT: f"{_PARENTS}, or the index of an individual",
    Form.SLOT: f"{_PARENTS}, or a share of a turn from 0 to below 1",
    Form.GENE: f'a position from 0, or "{NO_GENE}"',
    Form.MASK: f"up to {MASK_BITS} zeros and ones in quotes",
}


class DrawKind(NamedTuple):
    question: str = "Which number is drawn?"
    form: Form = Form.WHOLE
    roles: tuple[str, ...] = ()
    """The stages that make such draws, if only a few can."""


_VARYING = ("crossover", "mutation")
_KINDS = {
    Draw.ENTRANT: DrawKind("Who is drawn?", Form.PARENT, ("selection",)),
    Draw.DESTINATION: DrawKind("How many islands further on do the migrants go?"),
    Draw.ROW: DrawKind("Which row is drawn?"),
    Draw.SLOT: DrawKind("Which slot of the memory is drawn?"),
    Draw.LEADER: DrawKind("Which place among the best rows is drawn?"),
    Draw.SHUFFLE: DrawKind("Which place in the pool does it take?", roles=("selection",)),
    Draw.CUT: DrawKind("Where does the cut fall?", roles=("crossover",)),
    Draw.POSITION: DrawKind("Which position is drawn?", roles=_VARYING),
    Draw.NEXT_GENE: DrawKind("Which genes mutate?", Form.GENE, ("mutation",)),
    Draw.MASK: DrawKind("Which positions does the mask mark?", Form.MASK, _VARYING),
    Draw.MOVE: DrawKind("Which move is made?", roles=("mutation",)),
    Draw.VALUE: DrawKind("Which value is drawn?", roles=_VARYING),
    Draw.LOT: DrawKind("Which lot is drawn? The lowest wins a tie.", roles=("crossover",)),
    Draw.PARENT_TICKET: DrawKind("Which parent's index is drawn?", roles=("replacement",)),
    Draw.CHILD_TICKET: DrawKind("Which child's index is drawn?", roles=("replacement",)),
    Draw.CONTESTANT: DrawKind("Which place is drawn for the contest?", roles=("replacement",)),
    Draw.NODE: DrawKind("Which node is drawn?", roles=_VARYING),
    Draw.VICTIM: DrawKind("Does the row die?", roles=("extinction",)),
    Draw.CROSSING: DrawKind("Is the pair crossed?", Form.ANSWER, ("crossover",)),
    Draw.MUTATING: DrawKind("Is the child mutated?", Form.ANSWER, ("mutation",)),
    Draw.FITTER: DrawKind("Is the fitter one chosen?", Form.ANSWER, ("selection",)),
    Draw.STRIKE: DrawKind("Does an extinction strike?", Form.ANSWER, ("extinction",)),
    Draw.COIN: DrawKind("Does the coin say yes?", Form.ANSWER, _VARYING),
    Draw.SPIN: DrawKind("Where does the wheel stop?", Form.SLOT, ("selection",)),
    Draw.FRACTION: DrawKind("Which number from 0 to 1 is drawn?", Form.REAL, _VARYING),
    Draw.NORMAL: DrawKind("Which standard normal number is drawn?", Form.REAL, _VARYING),
    Draw.EXPONENTIAL: DrawKind("Which exponential number is drawn?", Form.REAL, _VARYING),
}


def kind_of(draw: Draw) -> DrawKind:
    return _KINDS.get(draw, DrawKind())


def key_of(draw: Draw) -> str:
    """Its key in a setup's choices."""
    return draw.name.lower()


def row_named(value: Value) -> int | None:
    """The row of the parents that a label such as "P2" names."""
    found = re.fullmatch("[Pp]([0-9]{1,9})", str(value))
    return int(found[1]) if found else None


def checked(draw: Draw, given: Any) -> Value | None:
    """A choice in its proper type, or None if the draw is left to chance."""
    form = kind_of(draw).form
    value: Value | None = None
    if isinstance(given, str):
        if given.strip().lower() == RANDOM:
            return None
        value = _from_text(form, given.strip())
    elif form == Form.ANSWER:
        value = bool(given) if isinstance(given, Real) and given in (0, 1) else None
    elif isinstance(given, Real) and not isinstance(given, bool):
        with suppress(OverflowError):
            value = _from_number(form, float(given))
    if value is None:
        raise InputError(f'must be {_ACCEPTED[form]}, not {given!r:.60}. "{RANDOM}" skips a draw.')
    return value


def _from_text(form: Form, text: str) -> Value | None:
    if form == Form.GENE:
        return NO_GENE if text.lower() == NO_GENE else None
    if form == Form.MASK:
        return text if re.fullmatch(f"[01]{{1,{MASK_BITS}}}", text) else None
    return text if text and form in (Form.PARENT, Form.SLOT) else None


def _from_number(form: Form, number: float) -> Value | None:
    if form == Form.MASK or not math.isfinite(number):
        return None
    if form == Form.SLOT:
        return number if 0 <= number < 1 else None
    return number if form == Form.REAL else int(number) if number.is_integer() else None


def value_text(value: Value) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else f"{value!s:.60}"
