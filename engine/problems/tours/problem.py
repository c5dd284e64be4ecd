"""The travelling salesman as a problem that a setup can name."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from engine.compiler import elementary
from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.tour import Tour
from engine.problems.files.columns import split_columns
from engine.problems.files.contents import opened
from engine.problems.files.kinds import Facts, Kind, file_kind, first_and_last
from engine.problems.instances import InstanceSeed, each_of, generator, is_generated, normal_pairs
from engine.problems.legacy import LEGACY_NOTE, Legacy, is_legacy
from engine.problems.tours.cities import MAX_CITIES, Cities, Distances, Metric
from engine.problems.tours.exact import shortest_length
from engine.problems.tours.published import published_optimum
from engine.problems.tours.reading import match_cities, read_cities
from engine.problems.tours.tsplib import is_tsplib, read_tour
from engine.support.files import DataFile

_SIDE = 1000
_ROW_MEANING = "Each row is one round trip. Genes count the cities from 0"
_CITIES_SHOWN = 5


@kernel
def _length(tour: Ints, distances: Distances) -> float:
    total, previous = 0.0, tour[-1]
    for city in tour:
        total += distances.between(previous, city)
        previous = city
    return total


@dataclass(eq=False, kw_only=True)
class Salesman(Problem):
    """A travelling salesman problem. Each gene is a city's index, which counts from 0."""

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

    def phenotype(self, words: Ints) -> str:
        stops = [self.cities.label(city) for city in words[:_CITIES_SHOWN]]
        return " → ".join(stops + ["…"] * (len(words) > _CITIES_SHOWN))


@problem
def tsp(
    file: Annotated[
        DataFile | None, Param("Your own cities: TSPLIB, or a table of coordinates or distances.")
    ] = None,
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
    """Find the shortest round trip that visits every city once.

    This is the travelling salesman problem.
    """
    keeps_old_reading = is_legacy(legacy, file)
    if file:
        chosen = read_cities(file, split_columns(columns), keeps_old_reading)
    else:
        chosen = generated(cities, layout, instance)
        if layout == "circle" and optimum is None:
            optimum = cities * _SIDE * elementary.sin(math.pi / cities) if cities > 1 else 0.0
    return Salesman(
        encoding=Tour(len(chosen), chosen.directed),
        fitness=_length,
        goal="min",
        optimum=optimum,
        cities=chosen,
        row_meaning=_ROW_MEANING + ("." if chosen.labels else ", the phenotype from 1."),
        notes=[LEGACY_NOTE] if keeps_old_reading else list(chosen.notes),
    )


def generated(count: int, layout: str = "random", instance: int = 1) -> Cities:
    rng = generator(instance)
    points = rng.random_sample((count, 2))
    if layout == "circle":
        angles = 2 * math.pi * rng.permutation(count) / count
        points = (
            1 + np.column_stack((each_of(elementary.cos, angles), each_of(elementary.sin, angles)))
        ) / 2
    elif layout == "clusters":
        centres = points[: math.isqrt(count)]
        spread = 0.1 / math.sqrt(len(centres)) * normal_pairs(rng, count)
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
