"""Files as people, spreadsheets, R and pandas save them."""

import bz2
import gzip
import io
import json
import lzma
import re
import zipfile

import numpy as np
import openpyxl
import pytest

import engine
from engine.problems.files.kinds import inspect_file, kind_of
from engine.support.limits import MAX_FILE_BYTES
from tests.engine.problems.evaluating import file_of


def read(content, name="data", **options):
    return inspect_file(file_of(content, name), options, solve=False)[0]


def optimum(content, name="data", **options):
    return inspect_file(file_of(content, name), options)[1]["optimum"]


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


ITEMS = [10, 40, 30, 50], [5, 4, 6, 3], 10
HEAD = "Capacity: 10\nname,value,weight\n"
FOUR = "a,10,5\nb,40,4\nc,30,6\nd,50,3\n"
PAIRS = "10 5\n40 4\n30 6\n50 3\n"


def items_of(problem):
    return problem.values.tolist(), problem.weights.tolist(), problem.capacity


@pytest.mark.parametrize(
    "text",
    [
        HEAD + FOUR,
        f"```csv\n{HEAD}{FOUR}```\n",
        f"~~~\nCapacity: 10\nvalue weight\n{PAIRS}~~~",
        HEAD + "-,EUR,[kg]\n" + FOUR,
        "Capacity: 10\nItem No   Value   Weight   Stock\n1 10 5 1\n2 40 4 1\n3 30 6 1\n4 50 3 1",
        "Capacity: 10\nItem No Value Weight Stock\n1 10 5 1\n2 40 4 1\n3 30 6 1\n4 50 3 1",
        "Capacity: 10\nValue (EUR) Weight (kg) Stock\n10 5 1\n40 4 1\n30 6 1\n50 3 1",
        "Capacity: 10\nname value weight\nBig tent 10 5\nPot 40 4\nOld blue rope 30 6\nMap 50 3",
        "Capacity: 10\nName  Value  Weight\nItem 1  10  5\nItem 2  40  4\nI 3  30  6\nI 4  50  3",
        "Capacity: 10\nname value weight remarks\na 10 5\nb 40 4\nc 30 6\nd 50 3",
        'Capacity: 10\n"name" "value" "weight"\n"1" "a" 10 5\n"2" "b" 40 4\n'
        '"3" "c" 30 6\n"4" "d" 50 3',
        "Capacity: 10\nvalue\tweight\ntent\t10\t5\npot\t40\t4\nrope\t30\t6\nmap\t50\t3",
        ",value,weight,capacity\n0,10,5,10\n1,40,4,10\n2,30,6,10\n3,50,3,10",
        "Capacity: 10\n# value weight\n" + PAIRS,
        "Item,1,2,3,4\nWeight,5,4,6,3\nValue,10,40,30,50\nCapacity,10",
        "Capacity: 10\nWeight 5 4 6 3\nValue 10 40 30 50",
        "4 10\n# weight value\n5 10\n4 40\n6 30\n3 50",
        "4 10\nweight value\n5 10\n4 40\n6 30\n3 50",
    ],
)
def test_items_whose_content_settles_the_reading_get_no_note(text):
    problem = read(text)
    assert (items_of(problem), problem.notes) == (ITEMS, [])


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("4\n10\n\n" + PAIRS, 'If the weight comes first, set problem.columns to "weight,value"'),
        ("4 10\n1 10 5\n2 40 4\n3 30 6\n4 50 3", '"-,weight,value"'),
        ("10 4\n" + PAIRS, "the capacity, 10, and the number of items, 4"),
        ("10\n4\n" + PAIRS, "the capacity, 10, and the number of items, 4"),
        ("4\n10\n10 40 30 50\n5 4 6 3", "value before the weight"),
        ("4 10\n10 40 30 50\n5 4 6 3", "value before the weight"),
        ("4\n10 40 30 50\n5 4 6 3\n10", "value before the weight"),
        ("# weight value\n4 10\n5 10\n4 40\n6 30\n3 50", "If those numbers are an item"),
        ("Capacity: 10\n   value  weight\n0 10 5\n1 40 4\n2 30 6\n3 50 3", "row numbers"),
        ("Capacity: 10\n   value weight (kg)\n0 10 5\n1 40 4\n2 30 6\n3 50 3", "row numbers"),
        (
            "Capacity: 10\nShelf mark  Value  Weight\n7  10  5\n9  40  4\n2  30  6\n4  50  3",
            "not used: Shelf mark",
        ),
        (HEAD + FOUR + "Total (4 items),130,18", "line 7: this sums up"),
        (HEAD + FOUR + "Total weight,,18", "line 7: this sums up"),
        (HEAD + FOUR + "Итого,130,18", "line 7: this sums up"),
        (HEAD + "Total,130,18\n" + FOUR, "line 3: this sums up"),
        (HEAD + FOUR + "Sum,130,18\nAverage,32.5,4.5\nMax,50,6\nCount,4,4", "lines 7, 8, 9, 10"),
        ("Capacity: 10\nvalue weight\n" + PAIRS + "130 18", "line 7: this sums up"),
        (
            HEAD + "a,10,5\nb,40,4\nFood Total,50,9\nc,30,6\nd,50,3\nTools Total,80,9\n"
            "Grand Total,130,18",
            "lines 5, 8, 9: this sums up",
        ),
        (HEAD + FOUR.replace("b,", "Total Recall,"), "line 4: .* read as data"),
        (HEAD + FOUR.replace("d,", "Max,"), "line 6: .* read as data"),
    ],
)
def test_items_that_need_an_assumption_get_a_note(text, note):
    problem = read(text)
    assert items_of(problem) == ITEMS
    assert any(re.search(note, each) for each in problem.notes), problem.notes


@pytest.mark.parametrize(
    "text",
    [
        "4\n10\n5 10\n4 40\n6 30\n3 50",
        "10 4\n5 10\n4 40\n6 30\n3 50",
        "10,4\n5,10\n4,40\n6,30\n3,50",
        "4\t10\n5\t10\n4\t40\n6\t30\n3\t50",
        "4\n10\n5 4 6 3\n10 40 30 50",
    ],
)
def test_naming_the_columns_never_makes_the_count_an_item(text):
    assert items_of(read(text, columns="weight,value")) == ITEMS


def test_a_first_item_that_looks_like_a_count_stays_an_item_if_a_capacity_is_given():
    problem = read("10,3\n40,4\n30,6\n50,3", columns="value,weight", capacity=10)
    assert problem.values.tolist() == ITEMS[0]


def test_columns_named_against_the_header_are_noted():
    problem = read("id,value,weight\n1,8,4\n2,3,2", columns="value,weight", capacity=9)
    assert "heading for the value over column 2" in problem.notes[0]


BOX = [[0, 0], [30, 0], [30, 40], [0, 40]]


@pytest.mark.parametrize(
    "text",
    [
        "City No    X     Y    Demand\n1 0 0 5\n2 30 0 7\n3 30 40 1\n4 0 40 9",
        "CUST NO. X COORD. Y COORD. DEMAND\n1 0 0 5\n2 30 0 7\n3 30 40 1\n4 0 40 9",
        "    x   y\n0   0   0\n1  30   0\n2  30  40\n3   0  40",
        "x,y\n0,0,0\n1,30,0\n2,30,40\n3,0,40",
        "x y\nAsh 0 0\nBirch 30 0\nCedar 30 40\nDale 0 40",
        "city x y\nNew Ash 0 0\nBirch 30 0\nCedar on Sea 30 40\nDale 0 40",
        "# x y\n0.0e+00 0.0e+00\n3.0e+01 0.0e+00\n3.0e+01 4.0e+01\n0.0e+00 4.0e+01",
        "x,y\n0,0,depot\n30,0\n30,40\n0,40",
        "city,A,B,C,D\nx,0,30,30,0\ny,0,0,40,40",
        "city,x,y,demand\nA,0,0,1\nB,30,0,1\nC,30,40,1\nD,0,40,1\nTotal,,,4\nMean,15,20,1",
        "4\n140\n1 0 0\n2 30 0\n3 30 40\n4 0 40",
    ],
)
def test_cities_as_people_save_them(text):
    assert read(text).cities.points.tolist() == BOX


def test_a_city_at_the_sum_of_the_others_is_a_city():
    assert optimum("x,y\n0,0\n30,0\n0,40\n30,40") == 140


def test_a_height_counts():
    assert optimum("x,y,z\n0,0,0\n2,3,6") == 14


def test_degrees_may_name_their_hemisphere_and_come_in_either_order():
    cities = read("lon,lat\n9.1° W,38.7° N\n18.4 E,33.9 S").cities
    assert cities.points.tolist() == [[-9.1, 38.7], [18.4, -33.9]]


def test_a_run_says_that_it_took_unnamed_columns_for_a_plane(tmp_path):
    path = tmp_path / "ports.csv"
    path.write_text("N,64.0,5.0\nE,62.0,4.0\nM,66.0,1.0\nF,63.0,6.0\nS,66.0,8.0\nW,64.0,4.0\n")
    summary = engine.run(engine.load(path)).summary
    assert "knapsack items" in summary["notes"][0]
    as_items = {"problem.columns": "name,value,weight", "problem.capacity": 9}
    assert engine.run(engine.load(path, as_items)).summary["best_fitness"] == 192
    assert "on a plane" in summary["notes"][0] and "name,latitude,longitude" in summary["notes"][0]
    summary = engine.run(engine.load(path, {"problem.columns": "name,latitude,longitude"})).summary
    assert (summary["best_fitness"], summary["notes"]) == (pytest.approx(1338.41, abs=0.01), [])


DISTANCES = [[0, 3, 5, 4], [3, 0, 4, 5], [5, 4, 0, 3], [4, 5, 3, 0]]
SQUARE = "0,3,5,4\n3,0,4,5\n5,4,0,3\n4,5,3,0\n"


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        (SQUARE, ""),
        ("4\n" + SQUARE.replace(",", " "), ""),
        ("Distances\n\nA;B;C;D\n" + SQUARE.replace(",", ";"), "ABCD"),
        (",A,B,C,D\nA,0,3,5,4\nB,3,0,4,5\nC,5,4,0,3\nD,4,5,3,0", "ABCD"),
        ("from/to A B C D\nA - 3 5 4\nB 3 - 4 5\nC 5 4 - 3\nD 4 5 3 -", "ABCD"),
        (",0,1,2,3\n0,0,3,5,4\n1,3,0,4,5\n2,5,4,0,3\n3,4,5,3,0", "0123"),
        ("0,1,2,3\n" + SQUARE, "0123"),
        (",,3,5,4\n,3,,4,5\n,5,4,,3\n,4,5,3,", ""),
        (SQUARE.replace("0", "9999"), ""),
        (SQUARE.replace("0", "inf"), ""),
        ("0\n3 0\n5 4 0\n4 5 3 0", ""),
        ("3\n5 4\n4 5 3", ""),
        ("4\n3 5 4\n4 5\n3", ""),
        (",A,B,C,D\nA,0,3,5,4\nB,,0,4,5\nC,,,0,3\nD,,,,0", "ABCD"),
        (",A,B,C,D\nA,,,,\nB,3,,,\nC,5,4,,\nD,4,5,3,", "ABCD"),
        ("  A B C\nB 3\nC 5 4\nD 4 5 3", "ABCD"),
        ("0,3,5,4\n0,0,4,5\n0,0,0,3\n0,0,0,0", ""),
    ],
)
def test_distance_matrices(text, labels):
    problem = read(text)
    assert problem.cities.matrix().tolist() == DISTANCES
    assert (problem.cities.labels, problem.notes) == (tuple(labels), [])


def test_an_asymmetric_matrix_runs_from_row_to_column_and_says_so():
    problem = read("0 1 9 9\n9 0 1 9\n9 9 0 1\n1 9 9 0")
    assert problem.cities.length(np.arange(4)) == 4
    assert "from row to column" in problem.notes[0]
    assert "no road" in read(SQUARE.replace("5", "0")).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n7,0,0\n3,30,0\n9,30,40", "line 1: the header has 2 cells and the rows have 3"),
        ("value,weight\n1,2,5\n4,3,5", "line 1: the header has 2 cells"),
        ("Shelf mark Value Weight Stock\n1 10 5 1\n2 40 4 1", "line 1: the header has 5 cells"),
        ("x,y\n0,0\n30,5,2\n1,1", "line 3: has 3 cells"),
        ("name value weight stock\na 1 2 3\nb 4 5\nc 6 7 8", "line 3: has 3 cells, but line 2"),
        (HEAD + FOUR + "Total (4 items),99,18", "line 7: looks like a row of totals"),
        (SQUARE.replace("3,0,4,5", "3,0,,5"), "line 2: the distance to city 3 is empty"),
        (SQUARE.replace("3,0,4,5", "3,0,-4,5"), "line 2: the distance to city 3 is -4"),
        (SQUARE.replace("3,0,4,5", "3,7,4,5"), "line 2: the distance from city 2 to itself is 7"),
        (SQUARE.replace("0,3,5,4", "0,3,5,n/a"), "line 1: the distance to city 4 'n/a'"),
        ("Value,10,x,30\nWeight,5,4,6", "column 3: the value 'x' is not a number"),
        ("4\n0 0\n30 0\n30 40\n0 40", "knapsack or for tsp.* value,weight for knapsack; or x,y"),
        ("0.5,0.5\n30.5,0.5\n30.5,40.5", "knapsack or for tsp.* value,weight for knapsack; or x,y"),
        ("5 10\n" + PAIRS, "If 5 is the number of items, it is wrong: 4 follow"),
        ("0 1\n1 2\n2 3\n3 0\n0 2", "colouring or for knapsack or for tsp"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(text, message):
    with pytest.raises(engine.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "c no p line\nh 1 2 0\n3 -1 0\n5 -2 0\n",
        "3\n\n0 1 2\n1 0 1\n2 1 0\n\n0 5 2\n5 0 3\n2 3 0\n",
        "p sp 3 2\na 1 2 7\na 2 3 5\n",
        "from,to,distance\nA,B,3\nB,C,4\n",
        "9 2 7\n6 4 3\n5 8 1\n",
        '{"values": [1, 2], "weights": [3, 4]}',
        "Dear all,\nthe file is attached.\n",
    ],
)
def test_other_kinds_of_file_are_not_recognised(text):
    with pytest.raises(engine.InputError, match=r"not recognised.*knapsack.*DIMACS.*TSPLIB"):
        kind_of(file_of(text))


def test_public_files_are_recognised_by_their_content_alone(instances):
    folders = ("colouring", "job-shop", "knapsack/multidimensional")
    paths = [path for folder in folders for path in (instances / folder).iterdir()]
    assert paths
    for path in paths:
        assert kind_of(file_of(path.read_bytes())) == path.relative_to(instances).parts[0]


def test_options_and_suffixes_decide_only_what_the_content_leaves_open():
    text = "4\n0 0\n30 0\n30 40\n0 40"
    assert optimum(text, columns="x,y") == optimum(text, "box.tsp") == 140
    assert optimum(text, capacity=40) == 60
    assert kind_of(file_of(text), "x,y") == kind_of(file_of("-1,2\n3,4")) == "tsp"
    assert kind_of(file_of(HEAD + FOUR, "items.tsp")) == "knapsack"
    assert optimum("5\n40\n1 0 0\n2 6 0\n3 12 0\n4 12 8\n5 0 8\n") == 40


def test_a_hidden_sheet_is_left_out():
    book = workbook(Old=[["value", "weight"], [909, 1]], New=[["value", "weight"], [8, 4]])
    assert "sheet 'Old' was read as the first of 2" in read(saved(book), capacity=10).notes[0]
    book["Old"].sheet_state, book.active = "hidden", 1
    assert optimum(saved(book), capacity=10) == 8


def test_hidden_rows_are_read_and_noted():
    book = workbook(Items=[["value", "weight"], [9, 1], [8, 4]])
    book["Items"].row_dimensions[2].hidden = True
    problem = read(saved(book), capacity=10)
    assert problem.values.tolist() == [9, 8] and "has hidden rows" in problem.notes[0]


def test_hidden_columns_are_read_and_noted():
    book = workbook(Items=[["value", "new value", "weight"], [900, 10, 5], [1, 7, 4]])
    book["Items"].column_dimensions["A"].hidden = True
    hidden, unused = read(saved(book), capacity=8).notes
    assert "has hidden columns" in hidden and "not used: new value" in unused
    assert optimum(saved(book), capacity=8, columns="-,value,weight") == 10


def test_a_formula_with_no_stored_value_is_named_as_the_cause():
    rows = [["name", "value", "weight"], ["a", 10, 5], ["b", "=B2*2", 4]]
    with pytest.raises(engine.InputError, match=r"row 3: the value is empty.*no stored value"):
        read(saved(workbook(Items=rows)), capacity=8)
    rows = [["value", "weight"], [10, 5], ["=A2*2", "=B2"]]
    assert "no stored value" in read(saved(workbook(Items=rows)), capacity=8).notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("value,weight (g)\n1,500\nCapacity (kg): 4", "line 3: .* in kg and the weights in g"),
        ("value,weight (kg)\n1,5\nCapacity (g),9000", "line 3: .* in g and the weights in kg"),
        ("value,weight_g,capacity_kg\n1,500,4", "line 2: .* in kg and the weights in g"),
        ("Capacity in kg: 4\nvalue,Weight in grams\n1,500", "in kg and the weights in g"),
        ("value,kg\n1,5\nCapacity: 40 lbs", "in lb and the weights in kg"),
        ("value,weight\n1,5000\nCapacity: 5k", "in k and the weights in plain numbers"),
        ("value,weight\n1,$5k\nCapacity: 9000", "in plain numbers and the weights in .k"),
        ("value,weight,unit\n1,2,kg\n1,400,g\nCapacity: 5", "line 3: the unit is g, but line 2"),
        ("value,weight,unit\n1,2,g\n1,400,g\nCapacity: 5 kg", "in kg and the weights in g"),
        ("value,in,weight\n1,EUR,2\n1,USD,4\nCapacity: 5", "line 3: the unit is USD"),
        ("x (km),y (m)\n0,0\n3,4000", "line 1: the coordinates are in km and m"),
        ("x (lon),y (lat)\n5,64\n4,62", "If they are degrees"),
        ("lat,NS,lon,EO\n38,N,9,O\n48,N,2,E\n41,N,3,E", "line 2: the longitude '9O'"),
    ],
)
def test_units_that_disagree_are_refused(text, message):
    with pytest.raises(engine.InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Capacity (kg): 10\nname,value,weight_kg\n" + FOUR,
        "Capacity: 10 kilos\nname,value,weight (kg)\n" + FOUR,
        "Capacity in kg: 10\nname,value,weight\n" + FOUR,
        "Capacity: 10 kg\nname,value,weight,unit\n" + FOUR.replace("\n", ",kg\n"),
    ],
)
def test_units_that_agree_get_no_note(text):
    problem = read(text)
    assert (items_of(problem), problem.notes) == (ITEMS, [])


def test_unused_numbers_are_noted_until_the_columns_are_named():
    text = "name,value,weight,quantity\na,10,5,1\nb,7,4,2\nCapacity: 15"
    (note,) = read(text).notes
    assert "not used: quantity" in note and "taken once" in note and '"name,value,weight"' in note
    assert read(text, columns="name,value,weight").notes == []
    assert "not used: demand" in read("x,y,demand\n0,0,5\n3,4,7").notes[0]
    text = "no,name,value,weight,value/weight,sku,colour\n4,a,10,5,2,881,red\n9,b,8,4,2,17,tan"
    assert read(text, capacity=5).notes == []


def test_a_knapsack_in_which_no_item_fits_says_so():
    (note,) = read("value,weight (g)\n10,500\n7,300", capacity=4).notes
    assert "No item fits: the capacity is 4, and the lightest item weighs 300" in note
    assert read("value,weight (g)\n0,500\n0,300", capacity=300).notes == []


@pytest.mark.parametrize(
    "text",
    [
        "city,latitude,NS,longitude,EW\nA,38.7,N,9.1,W\nB,33.9,S,18.4,E",
        "lat,lon,E/W,N/S\n38.7,-9.1,west,north\n33.9,18.4,east,south",
        "# latitude,longitude\n38.7,-9.1\n-33.9,18.4",
        "# lon lat\n-9.1 38.7\n18.4 -33.9",
        "# lat lon\nA 38.7 -9.1\nB -33.9 18.4",
        "# lat,lon\nA,38.7,-9.1\nB,-33.9,18.4",
    ],
)
def test_degrees_with_columns_of_hemispheres_or_a_header_in_a_comment(text):
    problem = read(text)
    assert (problem.cities.points.tolist(), problem.notes) == ([[-9.1, 38.7], [18.4, -33.9]], [])


def test_regions_called_north_and_south_are_no_hemispheres():
    problem = read("lon,lat,region\n-8.6,41.1,N\n-7.9,37.0,S")
    assert problem.cities.points[:, 1].tolist() == [41.1, 37] and "'region'" in problem.notes[0]


def test_a_remark_that_mentions_coordinates_is_no_header():
    assert optimum("# the x and y of four towns\n0 0\n30 0\n30 40\n0 40") == 140


def test_an_error_names_a_problem_file_once(tmp_path):
    path = tmp_path / "cost.csv"
    path.write_text("project,cost,profit\nA,10,5\n")
    with pytest.raises(engine.InputError, match=r"^cost\.csv, line 1: no column"):
        engine.load(path)


def test_a_duration_out_of_range_is_a_clear_error():
    book = workbook(Items=[["value", "weight"], [9, -1e20]])
    book["Items"]["B2"].number_format = "[h]:mm:ss"
    with pytest.raises(engine.InputError, match="a duration out of range"):
        read(saved(book), capacity=10)


TSPLIB = (
    "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 30 0\n3 30 40\n4 0 40"
)


@pytest.mark.parametrize("module", [gzip, lzma, bz2])
def test_compressed_files(module):
    assert optimum(module.compress(TSPLIB.encode())) == 140
    assert optimum(module.compress(b"p cnf 2 3\n1 2 0\n-1 0\n-2 0\n")) == 2
    assert optimum(module.compress((HEAD + FOUR).encode())) == 90
    with pytest.raises(engine.InputError, match="damaged or cut short"):
        read(module.compress(TSPLIB.encode())[:-12])
    # The damage lies past the limit, so reading on would give another error.
    bomb = module.compress(bytes(MAX_FILE_BYTES // 16)) * 1000
    with pytest.raises(engine.InputError, match="unpacks to more than the limit of 64 MB"):
        read(bomb[:-12])


def test_inspect_shows_the_notes(muga, tmp_path):
    path = tmp_path / "weight-first.kp"
    path.write_text("3\n10\n\n6 30\n5 9\n5 8\n")
    assert "value before the weight" in muga("inspect", path)[1]
    facts = json.loads(muga("inspect", path, "--columns", "weight,value", "--json")[1])
    assert (facts["optimum"], facts["notes"]) == (30, [])


def ods(rows, columns, cell):
    """One item, and then a cell that is repeated down and across."""
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<table:table table:name="a"><table:table-row>{number(3)}{number(4)}</table:table-row>'
            f'<table:table-row table:number-rows-repeated="{rows}">'
            f'<table:table-cell table:number-columns-repeated="{columns}" {cell}/>'
            "</table:table-row></table:table>",
        )
    return stream.getvalue()


def test_only_filled_cells_count_towards_the_limit_of_a_workbook():
    book = workbook(a=[[3, 4]])
    book["a"]["XFD5000"].number_format = "0.00"
    for content in (saved(book), ods(1_000_000, 1024, "")):
        assert items_of(read(content, columns="value,weight", capacity=5)) == ([3], [4], 5)


def test_a_sheet_that_reaches_too_far_is_refused_before_the_workbook_is_loaded(monkeypatch):
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    book = workbook(a=[[3, 4]])
    book["a"]["XFD5000"] = 1
    for content in (saved(book), ods(4999, 16384, 'office:value-type="float" office:value="1"')):
        with pytest.raises(engine.InputError, match="reaches to row 5,000 and column 16,384"):
            read(content)


@pytest.mark.parametrize(
    ("record", "offset", "damage"),
    [(b"PK\5\6", 16, b"\xff\xff\xff\x7f"), (b"PK\1\2", 8, b"\0\x08" + b"\xff" * 18 + b"\x30")],
    ids=["the place of its directory", "the name of a part"],
)
def test_a_workbook_whose_archive_is_damaged_is_refused(record, offset, damage):
    content = bytearray(saved(workbook(a=[[3, 4]])))
    start = content.index(record) + offset
    content[start : start + len(damage)] = damage
    with pytest.raises(engine.InputError, match="not a spreadsheet that can be read"):
        read(bytes(content))
