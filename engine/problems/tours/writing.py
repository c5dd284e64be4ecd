"""Writes a tour to a file, as a table of its stops or in TSPLIB's format."""

from pathlib import Path

import numpy as np

from engine.compiler.structs import Ints
from engine.problems.tours.cities import Cities
from engine.support.csv_files import EXCEL_ENCODING, csv_file
from engine.support.files import replacing, spreadsheet_text


def write_tour(path: str | Path, cities: Cities, tour: Ints) -> None:
    """Writes TSPLIB's format if the name ends in .tour, and CSV otherwise."""
    if Path(path).suffix.lower() == ".tour":
        with replacing(path) as draft:
            draft.write_text(_tsplib_text(cities, tour), "utf-8")
        return
    with csv_file(path, EXCEL_ENCODING) as writer:
        writer.writerow(["stop", "city", *cities.axes, "distance to next"])
        legs = cities.between(tour, np.roll(tour, -1)).tolist()
        for stop, (city, leg) in enumerate(zip(tour.tolist(), legs, strict=True), 1):
            place = [] if cities.points is None else cities.points[city].tolist()
            writer.writerow([stop, spreadsheet_text(cities.label(city)), *place, leg])


def _tsplib_text(cities: Cities, tour: Ints) -> str:
    lines = [
        f"NAME: {cities.name or 'cities'}.tour",
        f"COMMENT: Length {cities.length(tour):.12g}",
        "TYPE: TOUR",
        f"DIMENSION: {len(tour)}",
        "TOUR_SECTION",
        *(str(city + 1) for city in tour.tolist()),
        "-1",
        "EOF",
    ]
    return "\n".join(lines) + "\n"
