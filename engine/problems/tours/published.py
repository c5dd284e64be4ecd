"""The optimal lengths that TSPLIB publishes."""

import csv
import hashlib
from functools import cache

import resources
from engine.problems.tours.cities import Cities


def checksum(cities: Cities) -> str:
    numbers = cities.points if cities.given is None else cities.given
    assert numbers is not None
    content = cities.metric.name.encode() + numbers.astype("<f8").tobytes()
    return hashlib.sha256(content).hexdigest()[:12]


@cache
def published() -> dict[str, dict[str, str]]:
    lines = (resources.FOLDER / "tsplib_optima.csv").read_text("utf-8").splitlines()
    return {row["name"]: row for row in csv.DictReader(lines)}


def published_optimum(cities: Cities) -> tuple[float | None, bool]:
    """The length listed under the file's NAME, and whether these are surely the same cities."""
    row = published().get(cities.name)
    if row is None or int(row["cities"]) != len(cities):
        return None, False
    if row["checksum"] and row["checksum"] != checksum(cities):
        return None, False
    return float(row["optimum"]), bool(row["checksum"])
