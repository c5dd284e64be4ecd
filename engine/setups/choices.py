"""The draws that a setup decides in advance, by generation and kind of draw."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from engine.core.draws import Draw
from engine.core.encoding import Encoding
from engine.core.parameters import Parameter
from engine.setups.draw_kinds import (
    RANDOM,
    Form,
    Value,
    checked,
    key_of,
    kind_of,
    row_named,
    value_text,
)
from engine.support.errors import InputError, suggestion
from engine.support.limits import MAX_COUNT
from engine.support.wording import count, listing, noun_for

KEY = "choices"
MAX_CHOICES = 100_000
_LISTED_GAPS = 8  # with more draws left to chance than this, choices are written by number
_SHOWN_VALUES = 12
_DRAWS = {key_of(draw): draw for draw in Draw}
_GENERATION = Parameter(low=1, name="generation", type=int)
_OPTIONAL = Parameter(name="optional", type=bool)
_EXAMPLE = "Write a table [[choices]] for each generation, with generation = 1 and cut = [4, 2]."


class DrawId(NamedTuple):
    """One draw of a generation."""

    kind: Draw
    number: int
    """It counts the generation's draws of that kind from 0."""

    def __str__(self) -> str:
        ordinal = self.number + 1
        last = 0 if ordinal % 100 in (11, 12, 13) else ordinal % 10
        suffix = {1: "st", 2: "nd", 3: "rd"}.get(last, "th")
        return f"the {ordinal:,}{suffix} {key_of(self.kind)}"


Stated = Mapping[DrawId, Value]


@dataclass(frozen=True)
class Choices:
    by_generation: Mapping[int, Stated] = field(default_factory=dict)
    """The choices that lead to each generation that has any."""
    optional: frozenset[int] = field(default=frozenset(), compare=False)
    """The generations that pass over a choice that they cannot use. In others it is an error."""

    @classmethod
    def of(cls, tables: Any) -> "Choices":
        """Check the `[[choices]]` tables of a setup file."""
        stated: dict[int, dict[DrawId, Value]] = {}
        optional, total = set(), 0
        for table in tables if isinstance(tables, list | tuple) else [tables]:
            if not isinstance(table, Mapping) or "generation" not in table:
                raise InputError(f"{KEY}: each table must name its generation. {_EXAMPLE}", KEY)
            generation = _GENERATION.check(table["generation"], f"{KEY}.generation", Path())
            if _OPTIONAL.check(table.get("optional", False), f"{KEY}.optional", Path()):
                optional.add(generation)
            own = stated.setdefault(generation, {})
            for draw, value in _read(table, generation):
                if draw in own:
                    raise _refusal(generation, f"{draw} is chosen twice.")
                own[draw], total = value, total + 1
                if total > MAX_CHOICES:
                    raise InputError(f"{KEY}: a setup may hold {MAX_CHOICES:,} at most.", KEY)
        return cls({at: own for at, own in stated.items() if own}, frozenset(optional))

    def __bool__(self) -> bool:
        return bool(self.by_generation)

    def __getitem__(self, generation: int) -> Stated:
        return self.by_generation.get(generation, {})

    @cached_property
    def generations(self) -> list[int]:
        return sorted(self.by_generation)

    def next_after(self, generation: int) -> int:
        """The first later generation that has choices. If there is none, it is out of reach."""
        place = bisect_right(self.generations, generation)
        return self.generations[place] if place < len(self.generations) else 2 * MAX_COUNT

    def with_generation(self, generation: int, stated: Stated) -> "Choices":
        every = {**self.by_generation, generation: stated}
        return replace(self, by_generation={at: own for at, own in every.items() if own})

    def made_optional(self) -> "Choices":
        return replace(self, optional=frozenset(self.by_generation))

    def differing(self, other: "Choices") -> list[int]:
        """The generations in which the two differ."""
        generations = sorted({*self.generations, *other.generations})
        return [at for at in generations if self[at] != other[at]]

    def document(self) -> list[dict[str, Any]]:
        return [
            {"generation": at}
            | ({"optional": True} if at in self.optional else {})
            | {key_of(kind): _written(values) for kind, values in _by_kind(self[at])}
            for at in self.generations
        ]

    @property
    def summary(self) -> str:
        draws = count(sum(map(len, self.by_generation.values())), "draw")
        where = noun_for(len(self.generations), "generation")
        return f"{draws} chosen in {where} {listing(self.generations)}" if self else "No choices"

    @property
    def lines(self) -> list[str]:
        """A line for each generation and kind of draw."""
        return [
            f"Generation {at:,}: {key_of(kind).replace('_', ' ')} {_in_words(values)}"
            for at in self.generations
            for kind, values in _by_kind(self[at])
        ]

    def check_against(self, encoding: Encoding) -> None:
        """Refuse at once what no generation of this problem could use."""
        for generation in set(self.generations) - self.optional:
            for draw, value in self[generation].items():
                if flaw := _flaw(draw.kind, value, encoding):
                    raise _refusal(generation, f"{draw} ({value_text(value)}) {flaw}")

    def check_past(self, old: "Choices", generation: int) -> None:
        """Refuse new choices for a run that has reached a generation, if they come too late."""
        for changed in self.differing(old):
            if changed <= generation and self[changed]:
                raise InputError(
                    f"{KEY}: generation {changed:,} has already been made. To choose its draws, "
                    "rewind the run or start it afresh.",
                    KEY,
                )


def with_key(tables: Any, key: str, value: Any) -> list[dict[str, Any]]:
    """The tables with a key such as `1.cut` set. None removes that key, or a whole generation."""
    generation, _, name = key.partition(".")
    if not generation.isdecimal() or (not name and value not in (None, [])):
        raise InputError(f"Cannot set {KEY}.{key}. Name a generation and a kind of draw, as in "
                         f"{KEY}.1.cut=[4, 2].", KEY)  # fmt: skip
    by_generation = {table["generation"]: table for table in Choices.of(tables).document()}
    table = by_generation.pop(int(generation), {"generation": int(generation)})
    table.pop(name, None)
    changed = [table if value is None else table | {name: value}] if name else []
    return [*by_generation.values(), *changed]


def _read(table: Mapping[str, Any], generation: int) -> Iterator[tuple[DrawId, Value]]:
    for key, values in table.items():
        if key in ("generation", "optional"):
            continue
        if key not in _DRAWS:
            hint = suggestion(str(key), _DRAWS)
            raise _refusal(generation, f"{key!r:.60} is no kind of draw. {hint}")
        for ordinal, given in _numbered(values):
            if not (str(ordinal).isdecimal() and len(str(ordinal)) < 13 and int(ordinal) > 0):
                raise _refusal(generation, f"draws of {key} count from 1, not {ordinal!r:.60}.")
            draw = DrawId(_DRAWS[key], int(ordinal) - 1)
            try:
                value = checked(draw.kind, given)
            except InputError as error:
                raise _refusal(generation, f"{draw} {error}") from None
            if value is not None:
                yield draw, value


def _numbered(values: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(values, Mapping):
        return iter(values.items())
    return enumerate(values if isinstance(values, list | tuple) else [values], 1)


def _by_kind(stated: Stated) -> Iterator[tuple[Draw, dict[int, Value]]]:
    """The values of each kind by their ordinals, with the kinds of earlier stages first."""
    stages = ("selection", "crossover", "mutation", "replacement", "extinction")

    def order(draw: DrawId) -> tuple[int, bool, DrawId]:
        kind = kind_of(draw.kind)
        return stages.index(kind.roles[0]) if kind.roles else 0, kind.form != Form.ANSWER, draw

    for kind, draws in groupby(sorted(stated, key=order), lambda draw: draw.kind):
        yield kind, {draw.number + 1: stated[draw] for draw in draws}


def _written(values: dict[int, Value]) -> list[Value] | dict[str, Value]:
    if max(values) > len(values) + _LISTED_GAPS:
        return {str(ordinal): value for ordinal, value in values.items()}
    return [values.get(ordinal, RANDOM) for ordinal in range(1, max(values) + 1)]


def _in_words(values: dict[int, Value]) -> str:
    has_gaps = max(values) > len(values)
    words = [value_text(value) + f" (draw {at:,})" * has_gaps for at, value in values.items()]
    return ", ".join(words[:_SHOWN_VALUES]) + "…" * (len(words) > _SHOWN_VALUES)


def _flaw(kind: Draw, value: Value, encoding: Encoding) -> str:
    is_parent = kind_of(kind).form in (Form.PARENT, Form.SLOT)
    if is_parent and isinstance(value, str) and row_named(value) is None:
        try:
            encoding.parse(value)
        except InputError as error:
            return f'is neither a row such as "P0" nor a genotype of this problem: {error}'
    is_place = kind in (Draw.CUT, Draw.POSITION, Draw.NEXT_GENE) and isinstance(value, int)
    if is_place and not 0 <= int(value) <= encoding.length:
        return f"lies outside the genome, which has {count(encoding.length, 'gene')}."
    return ""


def _refusal(generation: int, cause: str) -> InputError:
    return InputError(f"{KEY}: in generation {generation:,}, {cause}", KEY)
