"""The numbers of a run that a lesson may quote or test, by name."""

import math
import operator
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from engine.playback import Playback
from engine.simulation.snapshot import Snapshot
from engine.simulation.statistics import COLUMNS
from engine.support.errors import InputError, suggestion

EventKind = Literal["tournament", "mating", "mutation", "evaluation", "saved", "duel"]
COMPARED = ("compared.", "rival.")
"""The prefixes of the compared run's numbers. The second is the spelling of format 1."""
_OWN = (*COLUMNS, "genotypes", "optimum")
NAMES = (
    *(prefix + name for prefix in ("", "start.", *COMPARED) for name in _OWN),
    *(f"events.{kind}" for kind in get_args(EventKind)),
    "theory",
)
QUOTE = re.compile(r"\{([a-z_.]+)\}")

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_TERM = r"\s*(?:(-?\d+(?:\.\d+)?)\s*(?:\*\s*([a-z_.]+))?|([a-z_.]+))\s*"
_CONDITION = re.compile(f"{_TERM}({'|'.join(_COMPARISONS)}){_TERM}")

Facts = dict[str, float]


def facts_of(snapshot: Snapshot, prefix: str = "") -> Facts:
    optimum = snapshot.optimum
    own = {
        **snapshot.statistics,
        "genotypes": snapshot.distinct_genotypes,
        "optimum": math.nan if optimum is None else optimum,
    }
    return {prefix + name: value for name, value in own.items()}


def event_facts(playback: Playback) -> Facts:
    counts = Counter(event.kind for event in playback.events)
    return {f"events.{kind}": counts[kind] for kind in get_args(EventKind)}


def check_name(name: str) -> None:
    if name not in NAMES:
        raise InputError(f"a run has no number called '{name}'. {suggestion(name, NAMES)}")


@dataclass(frozen=True)
class Condition:
    """A comparison such as `best < 0.9 * compared.best`. It is parsed, and never executed."""

    terms: tuple[tuple[float, str], ...]
    """Each side's factor, and the name that it multiplies if there is one."""
    comparison: str

    @classmethod
    def read(cls, text: str) -> "Condition":
        if not (found := _CONDITION.fullmatch(text)):
            raise InputError(f"'{text}' is not a comparison such as 'best > 0.9 * start.best'.")
        sides = found.groups()[:3], found.groups()[4:]
        terms = tuple(
            (float(factor or 1), scaled or alone or "") for factor, scaled, alone in sides
        )
        for name in filter(None, (name for _, name in terms)):
            check_name(name)
        return cls(terms, found[4])

    def holds(self, facts: Mapping[str, float]) -> bool:
        left, right = (f * facts.get(name, math.nan) if name else f for f, name in self.terms)
        return bool(_COMPARISONS[self.comparison](left, right))
