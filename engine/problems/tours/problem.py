"""The travelling salesman as a problem that a setup can name."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from engine.core.encodings.tour import Tour
from engine.core.errors import InputError
from engine.core.files import DataFile
from engine.core.kernels import Function, Hook, call, kernel
from engine.core.native import hook_of
from engine.core.parameters import Param
from engine.core.problem import Problem, problem, repair_rows
from engine.core.run import Fault, Run
from engine.core.structs import Ints
from engine.problems.files.columns import split_columns
from engine.problems.files.contents import opened
from engine.problems.files.kinds import Facts, Kind, file_kind, first_and_last
from engine.problems.instances import InstanceSeed, generator, is_generated
from engine.problems.legacy import LEGACY_NOTE, Legacy, is_legacy
from engine.problems.tours.cities import MAX_CITIES, Cities, Distances, Metric
from engine.problems.tours.exact import shortest_length
from engine.problems.tours.local_search import three_opt, two_opt
from engine.problems.tours.published import published_optimum
from engine.problems.tours.reading import match_cities, read_cities
from engine.problems.tours.tsplib import is_tsplib, read_tour

MAX_REPAIRED_CITIES = 20_000
"""Untangling a random tour takes time in proportion to the square of this."""
_SLOW_REPAIR_CITIES = 3_000  # from here, repairing a population takes a second or more
_SIDE = 1000
_CITIES_SHOWN = 5


@kernel
def _length(tour: Ints, distances: Distances) -> float:
    total, previous = 0.0, tour[-1]
    for city in tour:
        total += distances.between(previous, city)
        previous = city
    return total


@kernel
def _repair_unless_interrupted(
    tour: Ints, run: Run, repair: Function, distances: Distances, check: Hook
) -> bool:
    call(check, run)
    if run.fault:
        return False
    return bool(repair(tour, run, distances))


def _interruption_check(run: Run) -> Hook:
    """It is written in Python because Python handles Ctrl-C only while its own code runs."""

    def check() -> float:
        if run.interrupted and not run.fault:
            run.fault = Fault.INTERRUPTED
        return 0.0

    return Hook.python(check, run.fail)


@dataclass(eq=False, kw_only=True)
class Salesman(Problem):
    """A gene is a city's index, which counts from 0."""

    cities: Cities

    @property
    def numbers_read(self) -> tuple[Any, ...]:
        return self.cities.metric, self.cities.points, self.cities.given

    def work_out(self) -> None:
        listed, certain = published_optimum(self.cities)
        if self.optimum is None:
            self.optimum = listed if certain else shortest_length(self.cities)
        if self.optimum is None and listed is not None:
            self.references = {f"Published for {self.cities.name}": listed}
        self.data = (self.cities.distances,)

    def install(self, run: Run, evaluation: Mapping[str, Any]) -> None:
        if self.repair and len(self.cities) > MAX_REPAIRED_CITIES:
            raise InputError(
                f"problem.repair: tours of up to {MAX_REPAIRED_CITIES:,} cities can be repaired, "
                f'and this one has {len(self.cities):,}. Use "none".',
                "problem.repair",
            )
        super().install(run, evaluation)
        if self.repair and len(self.cities) >= _SLOW_REPAIR_CITIES:
            data = (self.repair, self.cities.distances, _interruption_check(run))
            run.repair = hook_of(repair_rows, _repair_unless_interrupted, self.view, data)

    def phenotype(self, words: Ints) -> str:
        stops = [self.cities.label(city) for city in words[:_CITIES_SHOWN]]
        return " → ".join(stops + ["…"] * (len(words) > _CITIES_SHOWN))


@problem
def tsp(
    file: Annotated[
        DataFile | None, Param("Your own cities: TSPLIB, or a table of coordinates or distances.")
    ] = None,
    repair: Annotated[
        Literal["2-opt", "3-opt", "none"],
        Param("Shortens each new tour: 2-opt reverses stretches, and 3-opt also swaps them."),
    ] = "2-opt",
    cities: Annotated[
        int, Param("Without a file: how many to generate.", 1, MAX_CITIES, applies=is_generated)
    ] = 50,
    layout: Annotated[
        Literal["random", "clusters", "circle"],
        Param("Where generated cities lie.", applies=is_generated),
    ] = "random",
    instance: InstanceSeed = 1,
    columns: Annotated[
        tuple[str, ...] | None,
        Param(
            "What each column of a table holds: name,x,y or name,latitude,longitude.",
            applies=lambda table: table["file"],
        ),
    ] = None,
    optimum: Annotated[
        float | None, Param("The shortest tour's length, if you know it and MuGA does not.", 0)
    ] = None,
    legacy: Legacy = None,
) -> Problem:
    """The travelling salesman: find the shortest round trip that visits every city once."""
    as_before = is_legacy(legacy, file)
    if file:
        chosen = read_cities(file, split_columns(columns), as_before)
    else:
        chosen = _generated(cities, layout, instance)
        if layout == "circle" and optimum is None:
            optimum = cities * _SIDE * math.sin(math.pi / cities) if cities > 1 else 0.0
    return Salesman(
        encoding=Tour(len(chosen), chosen.directed),
        fitness=_length,
        goal="min",
        optimum=optimum,
        repair={"2-opt": two_opt, "3-opt": three_opt, "none": None}[repair],
        cities=chosen,
        notes=[LEGACY_NOTE] if as_before else list(chosen.notes),
    )


def _generated(count: int, layout: str, instance: int) -> Cities:
    rng = generator(instance)
    points = rng.random_sample((count, 2))
    if layout == "circle":
        angles = 2 * math.pi * rng.permutation(count) / count
        points = (1 + np.column_stack((np.cos(angles), np.sin(angles)))) / 2
    elif layout == "clusters":
        centres = points[: math.isqrt(count)]
        spread = rng.normal(0, 0.1 / math.sqrt(len(centres)), points.shape)
        points = centres[rng.randint(0, len(centres), count, np.int64)] + spread
    return Cities(Metric.EUCLIDEAN, _SIDE * points)


_KIND = Kind(
    "tsp",
    "a salesman's cities (TSPLIB, a table with x and y or latitude and longitude, or a matrix of "
    "distances)",
    is_tsplib,
    match_cities,
    "name,x,y or name,latitude,longitude",
    (".tsp", ".atsp"),
)


@file_kind(_KIND)
def _describe(problem: Salesman, tour: DataFile | None = None) -> Facts:
    cities = problem.cities
    lengths = {"optimum": problem.optimum}
    if problem.references:
        lengths["published_optimum"] = published_optimum(cities)[0]
    if tour:
        lengths["tour_length"] = cities.length(read_tour(opened(tour).text, tour.name, len(cities)))
    return {
        "distances": cities.metric.name.lower().replace("_", " "),
        "symmetric": not cities.directed,
        **lengths,
        "first_and_last_cities": [cities.description(city) for city in first_and_last(len(cities))],
    }
