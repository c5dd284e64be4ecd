"""The numbers of a run that a lesson may quote or test, by name."""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.stages import presentation_of
from engine.playback.tables import Entry, by_genotype
from engine.simulation.schema import Schema
from engine.simulation.snapshot import Snapshot
from engine.simulation.statistics import COLUMNS, OF_THE_FRONT, SIZES, is_own
from engine.studies.design.measures import MEASURES
from engine.support.errors import InputError, suggestion


def _kinds_below(base: type[Event]) -> Iterator[str]:
    for each in base.__subclasses__():
        yield getattr(each, "kind", "")
        yield from _kinds_below(each)


EVENT_KINDS = tuple(sorted(set(_kinds_below(Event)) - {""}))
COMPARED = ("compared.", "rival.")
"""The prefixes of the compared run's numbers. The second is the spelling of format 1."""
_RUN_PREFIXES = ("start.", *COMPARED)
_OF_A_RUN = (
    *COLUMNS, *OF_THE_FRONT, *SIZES,
    "genotypes", "optimum", "worst", "feasible_share", "evaluations_to_optimum", "island_diversity",
)  # fmt: skip
_OF_THE_STUDY = (
    *(prefix + name for prefix in ("", "compared.") for name in (*MEASURES, *OF_THE_FRONT)),
    "lowest", "highest", "wins", "ties", "losses", "p",
)  # fmt: skip
_OTHERS = (
    *(f"events.{kind.replace('-', '_')}" for kind in EVENT_KINDS),
    *(f"study.{name}" for name in _OF_THE_STUDY),
    *(f"{table}.{name}" for table in ("input", "output") for name in ("genotypes", "best", "mean")),
    "event.rows", "event.winner", "theory", "bound",
)  # fmt: skip
_COUNT = re.compile(r"count\(([^(){}]+)\)")
_NAME = r"(?:(?:start\.|compared\.)?count\([^(){}]+\)|[a-z_.]+)"
QUOTE = re.compile(rf"\{{({_NAME})(?::(\d))?\}}")
"""A number's name in braces, perhaps with the decimal places to which it is rounded."""

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_TERM = rf"\s*(?:(-?\d+(?:\.\d+)?(?:e-?\d+)?)\s*+(?:\*\s*({_NAME}))?|({_NAME}))\s*"
_CONDITION = re.compile(f"{_TERM}({'|'.join(_COMPARISONS)}){_TERM}")

Facts = dict[str, float]


def facts_of(snapshot: Snapshot, prefix: str = "", wanted: Iterable[str] = ()) -> Facts:
    """A generation's numbers. Of the counts, such as `count(11***)`, only the `wanted` are made."""
    optimum = snapshot.optimum
    own = {
        **snapshot.statistics,
        "genotypes": snapshot.distinct_genotypes,
        "optimum": math.nan if optimum is None else optimum,
        "worst": float(snapshot.fitness[snapshot.order[-1]]),
        "feasible_share": float(np.average(snapshot.feasible, weights=snapshot.copies)),
        "island_diversity": float(np.mean(snapshot.diversities or math.nan)),
        "evaluations_to_optimum": snapshot.findings.evaluations_to_optimum or math.nan,
    }
    for name in wanted:
        if name.startswith(prefix) and (found := _COUNT.fullmatch(name, len(prefix))):
            schema = Schema.parse(found[1], snapshot.problem.encoding)
            own[found[0]] = schema.count(snapshot.state.population)
    return {prefix + name: value for name, value in own.items()}


def quoted_names(text: str) -> list[str]:
    return [found[1] for found in QUOTE.finditer(text)]


def counted_schemata(names: Iterable[str]) -> list[str]:
    return [found[1] for name in names if (found := _COUNT.search(name))]


def event_facts(playback: Playback, shown: Event | None) -> Facts:
    counts = Counter(event.kind for event in playback.events)
    facts: Facts = {f"events.{kind.replace('-', '_')}": counts[kind] for kind in EVENT_KINDS}
    if shown:
        facts["event.rows"] = len(shown.entries)
        phase, panels = shown.phase, presentation_of(shown.phase).panels
        sign = shown.scene.problem.fitness_sign
        facts |= _table_facts("input.", phase.at_start[panels[0].place], sign)
        facts |= _table_facts("output.", phase.at_end[panels[-1].place], sign)
    if winner := getattr(shown, "winner", None):
        facts["event.winner"] = winner.row
    return facts


def _table_facts(prefix: str, entries: list[Entry], sign: float) -> Facts:
    """The best and the mean fitness are NaN while any row awaits its evaluation."""
    if not (rows := [entry for entry in entries if entry.copies]):
        return {}
    scores, copies = np.array([(row.score, row.copies) for row in rows]).T
    return {
        f"{prefix}genotypes": len(by_genotype(rows)),
        f"{prefix}best": sign * float(scores.max()),
        f"{prefix}mean": sign * float(np.average(scores, weights=copies)),
    }


def check_name(name: str) -> None:
    prefix = next((each for each in _RUN_PREFIXES if name.startswith(each)), "")
    own = name.removeprefix(prefix)
    # The bench's numbers depend on the operator, so only playing the page can check them.
    is_of_a_run = own in _OF_A_RUN or is_own(own) or _COUNT.fullmatch(own)
    if not (is_of_a_run or name in _OTHERS or name.startswith("bench.")):
        family = name.partition(".")[0] + "."
        alike = [each for each in _OTHERS if each.startswith(family)]
        hint = suggestion(name, alike or [prefix + each for each in _OF_A_RUN])
        raise InputError(f"a run has no number called '{name}'. {hint}")


@dataclass(frozen=True)
class Condition:
    """A comparison such as `best < 0.9 * compared.best`. It is parsed, and never executed."""

    text: str
    terms: tuple[tuple[float, str], ...]
    """Each side's factor, and the name that it multiplies if there is one."""
    comparison: str

    @classmethod
    def read(cls, text: str) -> "Condition":
        if not (found := _CONDITION.fullmatch(text)):
            raise InputError(
                f"'{text[:200]}' is not a comparison such as 'best > 0.9 * start.best'."
            )
        sides = found.groups()[:3], found.groups()[4:]
        terms = tuple(
            (float(factor or 1), scaled or alone or "") for factor, scaled, alone in sides
        )
        condition = cls(text, terms, found[4])
        for name in condition.names:
            check_name(name)
        return condition

    @property
    def names(self) -> list[str]:
        return [name for _, name in self.terms if name]

    def holds(self, facts: Mapping[str, float]) -> bool:
        left, right = (f * facts.get(name, math.nan) if name else f for f, name in self.terms)
        return bool(_COMPARISONS[self.comparison](left, right))
