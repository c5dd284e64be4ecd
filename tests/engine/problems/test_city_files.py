import csv
import json
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.problems.files.kinds import kind_of
from engine.problems.tours.reading import read_cities
from engine.problems.tours.tsplib import read_tour
from engine.support.files import DataFile
from tests.engine.problems.evaluating import damaged

TRIANGLE = """NAME: triangle
TYPE: TSP
DIMENSION: 3
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 30 0
3 30 40
EOF
"""
MATRIX = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def file_of(text):
    return DataFile(Path("cities"), text.encode())


def read(text, columns=()):
    return read_cities(file_of(text), columns)


def explicit(layout, numbers):
    return (
        f"TYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
        f"EDGE_WEIGHT_SECTION\n{numbers}\nEOF"
    )


def test_every_public_file_reads_right_and_each_optimal_tour_has_its_length(instances, muga):
    rows = csv.DictReader((instances / "expected.csv").read_text().splitlines())
    files = tours = 0
    for row in (row for row in rows if row["kind"] in ("tsp", "maxsat")):
        path, optimum = instances / row["file"], int(row["optimum"])
        tour = path.with_suffix(".opt.tour")
        status, output, _ = muga("inspect", path, "--json", *["--tour", tour] * tour.exists())
        facts = json.loads(output)
        assert (status, facts["kind"], facts["size"]) == (0, row["kind"], int(row["size"]))
        assert facts["optimum"] == facts.get("clauses", optimum) == optimum, path
        assert facts.get("tour_length") == (optimum if tour.exists() else None), path
        files, tours = files + 1, tours + tour.exists()
    assert files >= 15
    assert tours >= 7


@pytest.mark.parametrize(
    ("layout", "numbers"),
    [
        ("FULL_MATRIX", "9999 1 2 3 1\n9999 4 5 2 4 9999 6 3 5 6 9999"),
        ("UPPER_ROW", "1 2 3 4 5 6"),
        ("LOWER_ROW", "1 2 4 3 5 6"),
        ("UPPER_COL", "1 2 4 3 5 6"),
        ("LOWER_COL", "1 2 3 4 5 6"),
        ("UPPER_DIAG_ROW", "0 1 2 3 0 4 5 0 6 0"),
        ("LOWER_DIAG_ROW", "0 1 0 2 4 0 3 5 6 0"),
        ("UPPER_DIAG_COL", "0 1 0 2 4 0 3 5 6 0"),
        ("LOWER_DIAG_COL", "0 1 2 3 0 4 5 0 6 0"),
    ],
)
def test_every_matrix_layout(layout, numbers):
    cities = read(explicit(layout, numbers))
    assert cities.matrix().tolist() == MATRIX
    assert not cities.directed


def test_a_full_matrix_runs_from_row_to_column():
    cities = read(explicit("FULL_MATRIX", "0 1 9 9  9 0 1 9  9 9 0 1  1 9 9 0"))
    assert cities.directed
    assert (cities.length(np.arange(4)), cities.length(np.arange(4)[::-1])) == (4, 36)


@pytest.mark.parametrize(
    ("kind", "place", "distance"),
    [
        ("EUC_2D", "1.5 2", 3),
        ("EUC_2D", "1 2", 2),
        ("CEIL_2D", "1 2", 3),
        ("CEIL_2D", "3 4", 5),
        ("ATT", "30 10", 10),
        ("ATT", "30 11", 11),
        ("MAN_2D", "3 -4", 7),
        ("MAX_2D", "3 -4", 4),
        ("EUC_3D", "2 3 6", 7),
        ("GEO", "0 -1.45", 195),  # a degree and three quarters along the equator, plus one
    ],
)
def test_every_kind_of_distance(kind, place, distance):
    origin = " 0" * len(place.split())
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n1{origin}\n2 {place}"
    assert read(text).matrix().tolist() == [[0, distance], [distance, 0]]


@pytest.mark.parametrize(
    "text",
    [
        TRIANGLE.replace(":", " :").replace("\n", " \r\n\r\n"),
        "\ufeff" + TRIANGLE.lower().replace(" 0", "\t0"),
        TRIANGLE.replace("TSP", "TSP (a remark)\nCOMMENT: one\nCOMMENT: 2").replace("EOF\n", ""),
        TRIANGLE.replace("1 0 0\n2 30 0", "2 3e1 0\n1 0 0") + "notes after the end",
        TRIANGLE.replace("1 0 0\n2 30 0\n3", "0 0 0\n1 30 0\n2"),
        "x,y\n0,0\n30,0\n30,40",
        "My trip\n\nY;City;X coordinate\n0;A;0,0\n0;B;30,0\n40;C;30,0\n",
        "0 0\n30 0\n30 40",
        "3\n1 0 0\n2 30 0\n3 30 40",
        "A,0,0\nB,30,0\nC,30,40",
        "city,x,y\nA,0,0\nB,30,0\nC,30,40\nTotal,60,40",
    ],
)
def test_the_same_cities_as_people_write_them(text):
    assert read(text).points.tolist() == [[0, 0], [30, 0], [30, 40]]


def test_latitude_and_longitude_give_kilometres():
    cities = read("city,lat,lng\nLondon,51.5074,-0.1278\nParis,48.8566,2.3522")
    assert cities.labels == ("London", "Paris")
    assert cities.matrix()[0, 1] == pytest.approx(343.6, abs=0.2)
    bare = read("51.5074,-0.1278\n48.8566,2.3522", ["latitude", "longitude"])
    assert (bare.matrix() == cities.matrix()).all()


def test_cities_are_told_from_items():
    assert kind_of(file_of("name,x,y\na,1,2")) == kind_of(file_of(TRIANGLE)) == "tsp"
    assert kind_of(file_of("1,2\n3,4"), ["x,y"]) == "tsp"
    assert kind_of(file_of("value,weight,x,y\n1,2,3,4")) == "knapsack"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TRIANGLE.replace("N: 3", "N: 4"), "DIMENSION is 4, but NODE_COORD_SECTION has 3"),
        (TRIANGLE.replace("N: 3", "N: 999999999"), "line 3: .* from 1 to 100,000"),
        (TRIANGLE.replace("3 30 40", "2 30 40"), "line 8: city 2 appears twice"),
        (TRIANGLE.replace("3 30 40", "7 30 40"), "line 8: 7 is not a city from 1 to 3"),
        (TRIANGLE.replace("2 30 0", "2 30,5 0"), "line 7: expected numbers"),
        (TRIANGLE.replace("2 30 0", "2 nan 0"), "line 7: expected numbers"),
        (TRIANGLE.replace("2 30 0", "2 1e200 0"), "line 7: a coordinate is beyond"),
        (TRIANGLE.replace("2 30 0", "2 30"), "line 7: expected a city's number and 2"),
        (TRIANGLE.replace("EUC_2D", "EUC2D"), "line 4: .* Did you mean 'EUC_2D'"),
        (TRIANGLE.replace("TSP", "CVRP"), "line 2: .* Accepted: TSP, ATSP"),
        (TRIANGLE.replace("EOF", "FIXED_EDGES_SECTION\n1 2\n-1"), "fixed edges"),
        ("TYPE: TOUR\nTOUR_SECTION\n1\n-1", "this is a tour"),
        (explicit("UPPER_ROW", "1 2 3 4 5"), "takes 6 distances, but .* has 5"),
        (explicit("UPPER_ROW", "1 2 3 4 5 -6"), "from city 3 to city 4 is -6"),
        ("x,y\n1,2\n3,\n", "line 3: the y is empty"),
        ("lat,lon\n95,2", "line 2: the latitude 95 is outside -90 to 90"),
        ("5,1,2\n9,3,4", "there is no header"),
        ("x,y\n", "has 0 cities"),
    ],
)
def test_a_flaw_is_named_with_its_place(text, message):
    with pytest.raises(engine.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    ["TOUR_SECTION\n2 3\n1\n-1\n1 2 3 -1\n-1\nEOF", "2\n3\n1", "[1, 2, 0]", "2 3 1 2"],
)
def test_a_tour_as_people_write_it(text):
    assert read_tour(text, "tour", 3).tolist() == [1, 2, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [("1 2", "has 2 cities, and the problem 3"), ("1\n2\n2", "line 3: city 2"), ("", "has 0")],
)
def test_a_tour_must_visit_each_city_once(text, message):
    with pytest.raises(engine.InputError, match=message):
        read_tour(text, "tour", 3)


@pytest.mark.parametrize(
    "text", [TRIANGLE, explicit("UPPER_ROW", "1 2 3\n4 5\n6"), "name,lat,lon\na,1,2\nb,3.5,4\n"]
)
def test_a_damaged_file_gives_usable_cities_or_a_clear_error(text):
    accepted = 0
    for variant in damaged(text, 300):
        try:
            matrix = read(variant).matrix()
        except engine.InputError as error:
            assert str(error).startswith("cities"), variant
            continue
        accepted += 1
        assert (np.isfinite(matrix) & (matrix >= 0)).all(), variant
    assert 0 < accepted < 300
