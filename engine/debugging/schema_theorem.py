"""Holland's schema theorem, worked out for a run's own selection, crossover and mutation."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.compiler.structs import Floats
from engine.core.registry import Component
from engine.playback.chances import FORMULAS, as_selection_sees, copy_weights
from engine.setups.setup import Setup
from engine.simulation.schema import Schema
from engine.simulation.state import Rows
from engine.stages.mating import cross_pairs
from engine.stages.mutating import mutate_genes
from engine.stages.operator import Operator
from engine.support.wording import listing, number


class Factor(NamedTuple):
    value: float
    working: str
    """The sum that gives it, with the numbers filled in."""


def _cuts_inside(schema: Schema, length: int, cuts: int) -> Factor:
    gaps, inside = max(1, length - 1), schema.defining_length
    cuts = min(cuts, gaps)
    if cuts == 1:
        return Factor(inside / gaps, f"{inside} ÷ {gaps}")
    missing = math.prod(max(0, gaps - inside - cut) / (gaps - cut) for cut in range(cuts))
    return Factor(1 - missing, f"(1 − C({gaps - inside}, {cuts}) ÷ C({gaps}, {cuts}))")


def _coins_disagree(schema: Schema, _length: int, swap: float) -> Factor:
    if not (order := schema.order):
        return Factor(0.0, "0")
    working = f"(1 − {swap:g}^{order} − {1 - swap:g}^{order})"
    return Factor(max(0.0, 1 - swap**order - (1 - swap) ** order), working)


def _spans_the_middle(schema: Schema, length: int) -> Factor:
    is_cut = 0 < np.count_nonzero(schema.positions < length // 2) < schema.order
    return Factor(float(is_cut), str(int(is_cut)))


def _either(schema: Schema, length: int, uniform_share: float, cuts: int) -> Factor:
    coins, cut = _coins_disagree(schema, length, 0.5), _cuts_inside(schema, length, cuts)
    rest = 1 - uniform_share
    working = f"({uniform_share:g} × {number(coins.value, 4)} + {rest:g} × {number(cut.value, 4)})"
    return Factor(uniform_share * coins.value + rest * cut.value, working)


_SPLITS: dict[str, Callable[..., Factor]] = {
    "n-point": _cuts_inside,
    "uniform": _coins_disagree,
    "midpoint": _spans_the_middle,
    "mixed": _either,
}
"""For each crossover, at most how likely a crossing is to part a schema's fixed genes."""


def _crossover_survival(setup: Setup, schema: Schema) -> Factor:
    values = dict(setup.values("crossover"))
    rate, _ = values.pop("probability"), values.pop("children")
    if rate == 0:
        return Factor(1.0, "1")
    split = _SPLITS[setup["crossover.name"]](schema, setup.problem.encoding.length, **values)
    return Factor(1 - rate * split.value, f"1 − {rate:g} × {split.working}")


def _mutation_survival(setup: Setup, schema: Schema) -> Factor:
    operator, encoding, order = setup.components["mutation"], setup.problem.encoding, schema.order
    rate = operator.parameters["probability"].for_kernel(setup["mutation.probability"], encoding)
    if operator.name == "one-bit":
        working = f"1 − {rate:g} × {order} ÷ {encoding.length}"
        return Factor(1 - rate * order / encoding.length, working)
    return Factor((1 - rate) ** order, f"(1 − {number(rate, 4)})^{order}")


def _stage_of(component: Component) -> object:
    """The stage that applies a built-in operator. Nothing is known of what a plug-in does."""
    return component.stage if type(component) is Operator else None


def obstacles(setup: Setup) -> list[str]:
    """A sentence for each reason why the theorem gives no bound for a setup."""
    if setup["breeding.name"] != "mating" and "selection" in setup.roles_in_use:
        return [f"Its breeding, {setup['breeding.name']}, also makes children without mating."]
    if setup["breeding.name"] != "mating":
        return [f"Its breeding, {setup['breeding.name']}, does not select, cross and mutate."]
    problem, size, replacement = setup.problem, setup["population.size"], setup["replacement.name"]
    selection, crossover, mutation = (
        setup.components[role] for role in ("selection", "crossover", "mutation")
    )
    knows_crossover = _stage_of(crossover) is cross_pairs and (
        crossover.name in _SPLITS or setup["crossover.probability"] == 0
    )
    knows_mutation = _stage_of(mutation) is mutate_genes or (
        _stage_of(mutation) is not None and mutation.name == "one-bit"
    )
    is_rescaled = setup["population.kind"] == "multiset" and setup["rescaling.name"] != "none"
    reasons = {
        "The children must take their parents' places, as with generational replacement. This "
        f"run's replacement is '{replacement}'.": replacement != "generational",
        f"There must be one child for each of the {size:,} places, and there are "
        f"{setup.offspring:,}.": setup.offspring != size,
        f"No formula gives the chances of the selection {selection.name}.": (
            selection.function not in FORMULAS
        ),
        f"No formula says how often the crossover {crossover.name} breaks a schema. There are "
        f"formulas for {listing(_SPLITS)}.": not knows_crossover,
        f"No formula says how often the mutation {mutation.name} breaks a schema. It must change "
        "each gene with one fixed chance, or one bit.": not knows_mutation,
        "Repair changes the children.": problem.repairs,
        "Infeasible children are rejected.": problem.rejecting,
        "Local search changes the children.": setup["local_search.name"] != "none",
        "Rescaling changes the copies.": is_rescaled,
        "Rows within a radius are merged.": setup["population.radius"] > 0,
        "An extinction may strike.": setup["extinction.name"] != "none",
        "Each island selects by itself.": setup.islands > 1,
    }
    return [reason for reason, holds in reasons.items() if holds]


def pool_shares(setup: Setup, rows: Rows) -> Floats | None:
    """Each row's expected share of the mating pool, or None if the theorem gives no bound."""
    if obstacles(setup):
        return None
    selection, seen = setup.components["selection"], as_selection_sees(rows, setup.problem)
    each = copy_weights(selection.function, seen, setup.values("selection"), setup.problem.encoding)
    if each is None:
        return None
    weights = each * rows.copies if each.any() else rows.copies
    return np.asarray(weights / weights.sum())


@dataclass(frozen=True)
class Prediction:
    """What the theorem says of the generation that follows one population."""

    count: int
    """The individuals that match now."""
    selection: Factor
    crossover: Factor
    mutation: Factor
    elites: int
    """Each of them may take the place of a child that matches."""

    @property
    def bound(self) -> float:
        """On average, at least this many individuals of the next generation match."""
        factors = self.selection.value * self.crossover.value * self.mutation.value
        return max(0.0, self.count * factors - self.elites)


def predict(setup: Setup, schema: Schema, rows: Rows, shares: Floats) -> Prediction:
    """`shares` are the `pool_shares` of the rows, which are the same for every schema."""
    matching = schema.matches(rows.genes)
    count = int(rows.copies[matching].sum())
    selected = float(setup["population.size"] * shares[matching].sum())
    selection = Factor(0.0, "0")
    if count:
        selection = Factor(selected / count, f"{number(selected, 4)} places ÷ {count:,}")
        fitness = setup.problem.sign * rows.score * rows.copies
        own, mean = fitness[matching].sum() / count, fitness.sum() / rows.copies.sum()
        is_wheel = setup["selection.name"] in ("roulette", "stochastic-universal")
        if is_wheel and mean > 0 and math.isclose(own / mean, selection.value):
            working = f"mean fitness {number(own, 4)} ÷ {number(mean, 4)}"  # Holland's own form
            selection = selection._replace(working=working)
    survival = _crossover_survival(setup, schema), _mutation_survival(setup, schema)
    return Prediction(count, selection, *survival, setup["replacement.elites"])
