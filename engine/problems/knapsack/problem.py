"""The knapsack as a problem that a setup can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray

from engine.compiler.structs import Floats, Ints
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.bits import Bits
from engine.problems.files.columns import split_columns
from engine.problems.files.kinds import Facts, Kind, file_kind, first_and_last
from engine.problems.files.tables import CellTable
from engine.problems.knapsack import kernels
from engine.problems.knapsack.baselines import exact_optimum, greedy, relaxation_bound
from engine.problems.knapsack.built_in import built_in
from engine.problems.knapsack.items import MAX_NUMBER, Items, WholeItems, number_text
from engine.problems.knapsack.multi.items import (
    CAPACITIES_KEY,
    MAX_DIMENSIONS,
    MultiItems,
    generated,
)
from engine.problems.knapsack.multi.problem import MultiKnapsack, multi_knapsack
from engine.problems.knapsack.multi.reading import read_multi, with_capacities
from engine.problems.knapsack.reading import read_items, read_table
from engine.problems.knapsack.recognising import match_items
from engine.problems.legacy import LEGACY_NOTE, Legacy, is_legacy
from engine.problems.solutions import SolutionRows, Tabulated
from engine.support.errors import InputError
from engine.support.files import DataFile
from engine.support.limits import MAX_LENGTH

ItemSet = Literal[
    "auto",
    "multiset-paper",
    "extinction-paper",
    "extinction-paper-misread",
    "extinction-paper-100",
    "uncorrelated",
    "weakly-correlated",
    "strongly-correlated",
    "multidimensional",
]


@dataclass(eq=False, kw_only=True)
class Knapsack(Problem, Tabulated):
    items: Items
    capacity: float
    whole: WholeItems
    greedy_selection: NDArray[np.bool_]

    special_cases = ("knapsack",)

    @property
    def values(self) -> Floats:
        return self.items.values

    @property
    def weights(self) -> Floats:
        return self.items.weights

    @property
    def numbers_read(self) -> tuple[Any, ...]:
        return self.values, self.weights, self.capacity

    @cached_property
    def greedy(self) -> float:
        return self.totals(self.greedy_selection)[0]

    @cached_property
    def bound(self) -> float:
        """An upper bound on the value of any selection that fits."""
        return relaxation_bound(self.whole) / self.whole.value_scale

    def taken(self, words: Ints) -> NDArray[np.bool_]:
        """Which items a stored row selects."""
        return np.asarray(self.encoding.unpack(words), bool)

    def totals(self, taken: NDArray[np.bool_]) -> tuple[float, float]:
        """The value and the weight of a selection."""
        whole = self.whole
        value, weight = int(whole.values[taken].sum()), int(whole.weights[taken].sum())
        return value / whole.value_scale, weight / whole.weight_scale

    def fits(self, taken: NDArray[np.bool_]) -> bool:
        return bool(self.whole.weights[taken].sum() <= self.whole.capacity)

    def work_out(self) -> None:
        best = exact_optimum(self.whole)
        self.optimum = None if best is None else best / self.whole.value_scale
        bound = {"Upper bound": self.bound} if best is None else {}
        self.references = {"Greedy": self.greedy, **bound}

    def score_reaching(self, fitness: float) -> float:
        # Sums are exact, so the usual allowance for rounding must stay below one unit of value.
        return max(super().score_reaching(fitness), fitness - 0.5 / self.whole.value_scale)

    def phenotype(self, words: Ints) -> str:
        taken = self.taken(words)
        count, weight = int(taken.sum()), self.totals(taken)[1]
        if not self.fits(taken):
            return f"weight {number_text(weight)}, over by {weight - self.capacity:.6g}"
        return f"{count:,} item{'s' * (count != 1)}, weight {number_text(weight)}"

    def solution_rows(self, words: Ints) -> SolutionRows:
        items, taken = self.items, self.taken(words)
        yield "number", "name", "value", "weight", "capacity"
        for item in np.flatnonzero(taken).tolist():
            yield item + 1, items.name(item), items.values[item], items.weights[item], self.capacity
        yield "", "Total", *self.totals(taken), ""


def _is_sized(table: Mapping[str, Any]) -> bool:
    return not table["file"] and table["items"].endswith(("correlated", "multidimensional"))


def _has_dimensions(table: Mapping[str, Any]) -> bool:
    return not table["file"] and table["items"] == "multidimensional"


def _is_numbered(table: Mapping[str, Any]) -> bool:
    return bool(table["file"]) or _is_sized(table) or table["items"] == "extinction-paper-100"


@problem
def knapsack(
    file: Annotated[
        DataFile | None, Param("Your own items: a benchmark file, CSV, TSV or xlsx.")
    ] = None,
    items: Annotated[
        ItemSet,
        Param(
            "Without a file: a paper's items, or generated ones. "
            "Auto is the edited table if there is one, else the multiset paper's.",
            applies=lambda table: not table["file"],
        ),
    ] = "auto",
    size: Annotated[
        int, Param("How many items to generate.", 1, MAX_LENGTH, applies=_is_sized)
    ] = 100,
    largest: Annotated[
        int, Param("The largest weight to generate.", 1, 10**9, applies=_is_sized)
    ] = 1000,
    dimensions: Annotated[
        int, Param("How many weights each item has.", 1, MAX_DIMENSIONS, applies=_has_dimensions)
    ] = 5,
    instance: Annotated[
        int,
        Param(
            "Which knapsack or sheet of the file, or the seed of generated items.",
            low=1,
            applies=_is_numbered,
        ),
    ] = 1,
    columns: Annotated[
        tuple[str, ...] | None,
        Param(
            "What each column of the file holds, as in name,value,weight; - skips one.",
            applies=lambda table: table["file"],
        ),
    ] = None,
    capacity: Annotated[
        float | None,
        Param(
            "The most weight that fits, if not the items' own.",
            0,
            MAX_NUMBER,
            applies=lambda table: not _has_dimensions(table) and not table["capacities"],
        ),
    ] = None,
    capacities: Annotated[
        tuple[float, ...] | None,
        Param(
            "For items with several weights: the most that fits of each, if not the items' own.",
            0,
            MAX_NUMBER,
            applies=lambda table: table["file"] or _has_dimensions(table),
        ),
    ] = None,
    constraint: Annotated[
        Literal["repair", "penalty", "reject"], Param("What happens to an overweight selection.")
    ] = "repair",
    greedy_start: Annotated[
        bool,
        Param(
            "With repair, the greedy selection joins the first population.",
            applies=lambda table: table["constraint"] == "repair",
        ),
    ] = True,
    table: Annotated[
        str | None, Param("Items written out as CSV text, in place of a file.", hidden=True)
    ] = None,
    legacy: Legacy = None,
) -> Problem:
    """Choose items of the greatest total value that still fit in a knapsack."""
    keeps_old_reading = is_legacy(legacy, file)
    several = None
    if file and not keeps_old_reading:
        several = read_multi(file, instance, split_columns(columns), capacities)
    elif not file and items == "multidimensional":
        several = with_capacities(generated(size, dimensions, largest, instance), capacities)
    _check_capacities(several, capacity, capacities)
    if several:
        return multi_knapsack(several, constraint, greedy_start)
    if file:
        chosen = read_items(file, instance, columns, capacity is not None, keeps_old_reading)
    elif items == "auto" and table is not None:
        # The editor showed each row as an item, so none may be taken for a subtotal.
        chosen = read_table(CellTable.of_text("Edited items", table, ",", legacy=True))
    else:
        chosen = built_in("multiset-paper" if items == "auto" else items, size, largest, instance)
    capacity = chosen.capacity if capacity is None else capacity
    if capacity is None:
        raise InputError(
            f"{chosen.source}: has {len(chosen):,} items of total weight "
            f"{number_text(chosen.weights.sum())}, but no capacity. "
            "Give one with --capacity (problem.capacity in a setup).",
            "problem.capacity",
        )
    whole = WholeItems.of(chosen.values, chosen.weights, capacity)
    encoding, selection = Bits(len(chosen)), greedy(whole)
    notes = [LEGACY_NOTE] if keeps_old_reading else list(chosen.notes)
    if not selection.any():
        notes.append(
            f"No item fits: the capacity is {number_text(capacity)}, and the lightest item weighs "
            f"{number_text(chosen.weights.min())}. Check that both are in the same unit."
        )
    return Knapsack(
        encoding=encoding,
        fitness=kernels.fitness,
        data=(kernels.Packing(whole, capacity, _steepest_ratio(chosen)),),
        violation=kernels.overweight,
        rejecting=constraint == "reject",
        repair=kernels.repair if constraint == "repair" else None,
        seeds=(encoding.pack(selection),) if greedy_start and constraint == "repair" else (),
        notes=notes,
        row_meaning="Each row is one choice of items: a 1 means that the item is packed.",
        items=chosen,
        capacity=capacity,
        whole=whole,
        greedy_selection=selection,
    )


def _check_capacities(
    several: MultiItems | None, capacity: float | None, capacities: tuple[float, ...] | None
) -> None:
    if several and capacity is not None:
        raise InputError(
            f"problem.capacity is one number, but these items have {len(several.capacities)} "
            f"weights each. Leave it out, or give {CAPACITIES_KEY}.",
            "problem.capacity",
        )
    if capacities and not several:
        cause = "these items have one weight each. Give problem.capacity instead."
        raise InputError(f"{CAPACITIES_KEY}: {cause}", CAPACITIES_KEY)


def _steepest_ratio(items: Items) -> float:
    """Manso and Correia's penalty for a unit of excess weight."""
    heavy = items.weights > 1e-100  # Anything lighter would make the ratio overflow.
    return float((items.values[heavy] / items.weights[heavy]).max(initial=0))


_KIND = Kind(
    "knapsack",
    "knapsack items (a table with value and weight, a count and a capacity before the items, "
    "Pisinger's format, or the OR-Library's)",
    match=match_items,
    columns="name,value,weight",
    suffixes=(".kp",),
)


@file_kind(_KIND)
def _describe(problem: Knapsack | MultiKnapsack) -> Facts:
    if isinstance(problem, MultiKnapsack):
        return problem.facts()
    items = problem.items
    return {
        "capacity": problem.capacity,
        "total_weight": problem.totals(np.ones(len(items), bool))[1],
        "greedy": problem.greedy,
        "greedy_weight": problem.totals(problem.greedy_selection)[1],
        "optimum": problem.optimum,
        "bound": problem.bound,
        "instances": items.instances,
        "layout": items.layout,
        "first_and_last_items": [
            f"{items.name(item)}: value {number_text(items.values[item])}, "
            f"weight {number_text(items.weights[item])}"
            for item in first_and_last(len(items))
        ],
        "notes": list(items.remarks),
    }
