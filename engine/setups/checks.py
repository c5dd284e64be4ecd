"""Refuses setups whose values are each valid, but make no sense or are too large together."""

from collections.abc import Mapping
from typing import Any, Protocol

from engine.core.problem import Problem
from engine.core.registry import Component
from engine.plugins.components import Plugin
from engine.support.errors import InputError
from engine.support.limits import MAX_COMPARED_WORDS, MAX_POPULATION_BYTES, MAX_ROWS


class Checked(Protocol):
    """What these checks read of a `Setup`, which calls them."""

    @property
    def problem(self) -> Problem: ...
    @property
    def components(self) -> Mapping[str, Component]: ...
    @property
    def offspring(self) -> int: ...
    def __getitem__(self, key: str) -> Any: ...


def check_sense(setup: Checked) -> None:
    """Earlier versions saved such setups, so they are refused when typed or run, not when read."""
    size = setup["population.size"]
    if setup["replacement.name"] == "generational" and setup["replacement.elites"] >= size:
        raise InputError(
            f"replacement.elites must be below population.size, which is {size:,}. With "
            f"{setup['replacement.elites']:,} elites no child could ever survive.",
            "replacement.elites",
        )
    if size < (fewest := getattr(setup.components["breeding"], "fewest_rows", 1)):
        raise InputError(
            f"population.size must be at least {fewest}, since {setup['breeding.name']} makes each "
            f"child from that many different rows. It is {size}.",
            "population.size",
        )
    keeps_niches = getattr(setup.components["selection"], "needs_distances", False)
    if keeps_niches and not getattr(setup.components["breeding"], "mates", False):
        raise InputError(
            f"selection.name: '{setup['selection.name']}' would keep no niches, since the breeding "
            f"'{setup['breeding.name']}' has no selection stage. Choose another selection, and "
            "keep niches with the replacement 'elitist-clearing'.",
            "selection.name",
        )
    if setup["stop.target"] is not None:
        check_target(setup, setup["stop.target"], "stop.target")


def check_target(setup: Checked, target: float, key: str) -> None:
    """Refuse a target past a proven optimum. One that the user stated may be wrong instead."""
    problem = setup.problem
    is_stated = isinstance(setup.components["problem"], Plugin) or (
        setup["problem"].get("optimum") is not None
    )
    if not is_stated and problem.beats_optimum(target):
        raise InputError(
            f"{key}: {target:.15g} can never be reached, since this problem's "
            f"{problem.goal}imum is {problem.optimum:.15g}.",
            key,
        )


def check_all_optima(problem: Problem, is_wanted: bool) -> None:
    if is_wanted and problem.objectives:
        cause = "several objectives have a front and no optima. The run finds that without it."
    elif is_wanted and problem.noisy:
        cause = (
            "noise hides whether two optima are equally good. Return the mean of a few "
            "measurements, with a fixed seed."
        )
    else:
        return
    raise InputError(f"all_optima: {cause}", "all_optima")


def check_population(setup: Checked) -> None:
    population, encoding = setup["population"], setup.problem.encoding
    needed = 8 * encoding.words * (population["size"] + setup.offspring)
    if needed > MAX_POPULATION_BYTES:
        raise InputError(
            f"population.size: {population['size']:,} parents and {setup.offspring:,} children of "
            f"{encoding.length:,} genes need {needed >> 20:,} MB, and the limit is "
            f"{MAX_POPULATION_BYTES >> 20} MB. Use a smaller population or a shorter genome.",
            "population.size",
        )
    if population["radius"] > 0 and population["kind"] == "simple":
        raise InputError(
            'population.radius must be 0 unless population.kind is "multiset".', "population.radius"
        )
    try:
        for genotype in population["first"] or ():
            encoding.parse(genotype)
    except InputError as error:
        raise InputError(f"population.first: {error}", "population.first") from None


def check_islands(setup: Checked) -> None:
    """The limits of one population hold for all the islands together."""
    islands, size = setup["islands"], setup["population.size"]
    count, rows = islands["count"], max(size, setup.offspring)
    row_bytes = 8 * setup.problem.encoding.words
    most = min(MAX_ROWS // rows, MAX_POPULATION_BYTES // (row_bytes * (size + setup.offspring)))
    if count > max(1, most):
        raise InputError(
            f"islands.count: {count:,} islands of {rows:,} rows are too many. The limit for this "
            f"size and genome is {max(1, most):,}. Use fewer islands or a smaller population.",
            "islands.count",
        )
    routes = count * (count - 1 if islands["topology"] == "full" else count > 1)
    if routes * min(islands["migrants"], size) * size > MAX_COMPARED_WORDS:
        raise InputError(
            f"islands.migrants: {islands['migrants']:,} on each of {routes:,} routes are too many "
            f"to compare with islands of {size:,} rows. Use fewer migrants.",
            "islands.migrants",
        )


def check_distances(setup: Checked) -> None:
    """A generation cannot be interrupted, so it must not take hours."""
    size = setup["population.size"]
    if setup["population.radius"] > 0:
        cause, partners = "a radius", size
    elif getattr(setup.components["selection"], "needs_distances", False):
        cause, partners = f"the selection '{setup['selection.name']}'", size
    elif getattr(setup.components["replacement"], "needs_distances", False):
        cause = f"the replacement '{setup['replacement.name']}'"
        partners = min(size, setup["replacement"].get("window", size))
    else:
        return
    pairs = (size + setup.offspring) * partners
    limit = MAX_COMPARED_WORDS // setup.problem.encoding.words
    if pairs > limit:
        raise InputError(
            f"population.size: with {cause}, each generation compares {pairs:,} pairs of "
            f"genotypes, and the limit for this genome is {limit:,}. Use a smaller population.",
            "population.size",
        )
