"""Inputs that are too large or too odd are refused with their cause."""

import pytest

import engine
from engine.problems.colouring import reading
from engine.problems.files import tables
from engine.problems.knapsack.multi import or_library
from engine.studies.design import sources
from tests.engine.problems.evaluating import build, file_of


def test_a_text_file_has_a_limit_of_cells(monkeypatch):
    monkeypatch.setattr(tables, "MAX_CELLS", 6)
    assert len(tables.CellTable.of_text("data", "1,2,,,\n" * 3).rows) == 3
    with pytest.raises(engine.InputError, match="limit of 6 cells"):
        tables.CellTable.of_text("data", "1,2\n" * 4)


def test_a_dimacs_graph_has_a_limit_of_lines(monkeypatch):
    monkeypatch.setattr(reading, "_MAX_DIMACS_LINES", 5)
    with pytest.raises(engine.InputError, match="limit of 5 lines"):
        build("colouring", file=file_of("p edge 2 1\n" + "e 1 2\n" * 5))


def test_a_knapsack_that_is_too_large_is_never_split_into_its_numbers():
    rows = [tables.Row(line, ["1"] * 100) for line in range(2, 10_300)]
    table = tables.CellTable("data", [tables.Row(1, ["10100", "100", "0"]), *rows], " ")
    blocks = or_library.find_blocks(table)
    assert len(blocks.found[0].cells) < 1000
    with pytest.raises(engine.InputError, match="10,100 items in 100 dimensions are too many"):
        or_library.read_block(table, blocks, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "keys", "cause"),
    [
        ("regression", {"expression": "x1000", "points": 10**6}, "points: the limit"),
        ("regression", {"expression": "sin(x)+" * 99 + "1", "points": 10**6}, "points: the limit"),
        ("regression", {"expression": "ab+" * 10**6}, "3,000,000 characters"),
        ("regression", {"file": "(" * 130_000 + ",y\n1,2\n2,3\n", "target": "z"}, "no column"),
        ("regression", {"file": ("1," * 5000 + "1\n") * 3}, "1,000 columns"),
        ("regression", {"file": "x,y\n" + "1,1e308\n" * 3}, "out of range"),
        ("regression", {"file": "x,y\n" + "1e308,1\n" * 3}, "line 2: a number is larger"),
        ("job-shop", {"file": "job,machine,time\nA,a,1e308\nB,b,1e308\nTotal,,9"}, "add up"),
        ("job-shop", {"file": "job,machine,time\n" + "A,a,1\n" * 100_000}, "100,000 lines"),
        ("knapsack", {"file": "x,2,5,Capacity,5", "capacities": [1, 2]}, "no header"),
    ],
)
def test_extreme_problems_are_refused(name, keys, cause):
    keys = {key: file_of(value) if key == "file" else value for key, value in keys.items()}
    with pytest.raises(engine.InputError, match=cause):
        build(name, **keys)


LONG, MANY = "2-4000", range(50_000)


@pytest.mark.parametrize(
    "study",
    [
        {"problems": {f"p{n}": {"name": "onemax", "length": LONG} for n in MANY}},
        {"algorithms": {f"a{n}": {"sweep": {"population.size": LONG}} for n in MANY}},
        {"sweep": {f"population.key{n}": LONG for n in MANY}},
        {"experiments": {f"e{n}": {"sweep": {"population.size": LONG}} for n in MANY}},
    ],
)
def test_a_study_of_many_long_lists_is_refused_before_they_are_all_read(study):
    with pytest.raises(engine.InputError, match=r"at least .* setups, and the limit"):
        engine.load_study({"problems": {"onemax": {}}} | study)


def test_the_problems_of_a_study_have_a_limit_of_memory(monkeypatch):
    monkeypatch.setattr(sources, "MAX_PROBLEM_BYTES", 1 << 20)
    problem = {"expression": "x", "points": 20_000}
    sizes = {"population.size": "10-19"}
    assert len(engine.load_study({"problems": {"regression": problem}, "sweep": sizes}).cells) == 10
    with pytest.raises(engine.InputError, match="more memory than the limit of 1 MB"):
        engine.load_study({"problems": {"regression": problem | {"instance": "1-9"}}})
