"""A run that version 0.1 saved keeps the reading with which it was made."""

from pathlib import Path

import pytest

import engine
from engine.problems.legacy import LEGACY_NOTE, as_saved
from engine.support.files import DataFile
from tests.engine.problems.evaluating import fitness
from tests.engine.problems.test_file_forms import saved, workbook


def table_of(name, content, **keys):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "file": DataFile(Path("data"), content), **keys}


def with_hidden_sheet():
    book = workbook(Old=[["value", "weight"], [909, 1]], New=[["value", "weight"], [8, 4]])
    book["Old"].sheet_state, book.active = "hidden", 1
    return saved(book)


@pytest.mark.parametrize(
    ("name", "content", "keys", "optimum"),
    [
        ("knapsack", "name,value,weight\na,10,5\nb,7,4\nTotal (2),17,9", {"capacity": 18}, 34),
        ("knapsack", "name,value,weight\na,10,5\nb,7,4\nTotal (2),99,9", {"capacity": 9}, 99),
        ("knapsack", with_hidden_sheet(), {"capacity": 10}, 909),
        ("knapsack", with_hidden_sheet(), {"capacity": 10, "instance": 2}, 8),
        ("knapsack", "Item No Value Weight Stock\n1 60 5 1\n2 50 4 1", {"capacity": 10}, 9),
        ("knapsack", "10 2\n1 5\n4 4", {"capacity": 99, "columns": "value,weight"}, 15),
        ("tsp", "x,y\n0,0,0\n1,30,0\n2,30,40\n3,0,40", {}, 64.03),
        ("knapsack", "value,weight_g,capacity_kg\n7,3,4", {}, 7),
        ("tsp", "lat,lon,EW\n0,1,W\n0,2,E", {}, 222.39),
        ("tsp", "x,y,z\n0,0,0\n3,4,12", {}, 10),
    ],
    ids=range(10),
)
def test_a_file_that_is_now_read_differently(name, content, keys, optimum):
    problem = engine.load({"problem": as_saved(table_of(name, content, **keys))}).problem
    problem.settle()
    assert (problem.optimum, problem.notes) == (pytest.approx(optimum, abs=0.01), [LEGACY_NOTE])


def test_a_formula_that_is_now_read_differently():
    assert fitness(as_saved({"name": "formula", "expression": "x(1) + x(2)"}), [[5.0]]) == 15
    assert fitness(as_saved({"name": "formula", "expression": "LOG(x)"}), [[1.0]]) == 0


@pytest.mark.parametrize(
    "table",
    [
        table_of("knapsack", "2 9\n8 4\n1 2"),
        table_of("tsp", "x,y\n0,0\n3,4"),
        {"name": "formula", "expression": "x^2"},
        {"name": "onemax"},
        {"name": "from-a-plug-in"},
    ],
)
def test_every_other_problem_is_left_as_it_is(table):
    assert as_saved(table) == table


def test_an_edited_formula_is_read_as_today():
    table = as_saved({"name": "formula", "expression": "x(1) + x(2)"})
    assert fitness(table | {"expression": "x(1) - x(2)"}, [[5.0, 1.0]]) == 4
