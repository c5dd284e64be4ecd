import csv
import io
import json
import random
import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from engine.problems.files.kinds import inspect_file
from engine.problems.knapsack.reading import read_items
from engine.support.errors import InputError
from engine.support.files import DataFile


def file_of(content):
    return DataFile(Path("items"), content.encode() if isinstance(content, str) else content)


def read(content, columns=None, instance=1):
    items = read_items(file_of(content), instance, columns and (columns,))
    return items.values.tolist(), items.weights.tolist(), items.capacity


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


PISINGER = "k_1\nn 3\nc 9\nz 1208\ntime 0.00\n1,8,4,1\n2,1200,2.5,1\n3,15,8,0\n-----\n\n"
SAME_KNAPSACK = [
    "3 9\n8 4\n1200 2.5\n15 8",
    "3 9\r\n8\t4\r\n1200\t2.5 \r\n15\t8\r\n1 1 0\r\n",
    "3 9\r8 4\r1200 2,5\r15 8\r",
    "\n3\n9\n\n8 4\n1200 2.5\n15 8\n",
    "3\n8 4\n1200 2.5\n15 8\n9\n",
    "3\n0 8 4\n1 1200 2.5\n2 15 8\n9\n",
    "# from the course\n3 9\n1 8 4\n2 1200 2.5\n3 15 8\n",
    "3,9\n8,4\n1200,2.5\n15,8\n",
    "3 9\nweight value\n4 8\n2.5 1200\n8 15\n",
    "3,9\nname,value,weight\nBig tent,8,4\nb,1200,2.5\nc,15,8\n",
    "2027 capacity plan 50\nvalue,weight,capacity\n8,4,9\n1200,2.5\n15,8\n",
    PISINGER,
    "WEIGHTS,Capacity,Profits\n4,9,8\n2.5,9,1200\n8,9,15\n",
    "id\tvalue\tvalue/weight\tweight\tMax. weight\n1\t8\t2\t4\t9\n2\t1200\t\t2.5\n3\t15\t\t8\n",
    "\ufeffMy trip;;\n;;\nCapacity: 9;;\nNome;Valor (€);Peso\na;8;4\n;;\nb;1.200;2,5\nc;15;8\n",
    "sep=|\nitem_value|ItemWeight|limit\n8|4|9\n1.2e3|2.5|9\n15|8|9\n",
    'Item,Price,Weight\n"a, b",$8.00,4 kg\nc,"$1,200.00",2.5 kg\nd,$15,8 kg\nCapacity,9 kg,\n',
    "name,value,weight,capacity\na,8,4,9\nb,1200,2.5,9\nc,15,8,9\nTotal,1223,14.5,27\n",
    "name,value,weight,capacity\na,8,4,9\nb,1200,2.5,\nc,15,8,\n,1223,14.5,\n",
    "capacity = 9\nname value weight\na 8 4\nb 1200 2.5\nc 15 8\n",
    'name,value,weight,capacity\n"two\nlines",8,4,9\n5" nail,1200,2.5\n#3,15,8\n# the end\n',
]


@pytest.mark.parametrize("text", SAME_KNAPSACK)
def test_every_layout_gives_the_same_knapsack(text):
    assert read(text) == ([8, 1200, 15], [4, 2.5, 8], 9)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_accented_names_survive(encoding):
    text = "name;value;weight\nPão de açúcar;1;2\nCrème brûlée;3;4\n"
    assert read_items(file_of(text.encode(encoding))).names == ("Pão de açúcar", "Crème brûlée")


def test_a_workbooks_sheets_of_numbers_are_its_instances():
    first = [["Trip"], [], [None, "Weight", "Value"], [None, 0.1 + 0.2, 3], [None, 1.234, "2,5"]]
    second = [["value", "weight"], [1, 2], [], ["lots", 4]]
    content = workbook(Notes=[["Read me"]], Summer=first, Winter=second)
    assert read(content) == ([3, 2.5], [0.3, 1.234], None)
    with pytest.raises(InputError, match="sheet 'Winter', row 4: the value 'lots' is not a number"):
        read(content, instance=2)


def test_a_stray_cell_far_down_a_sheet_is_refused_before_the_sheet_is_built():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["K1048576"] = "x"
    book.save(stream)
    with pytest.raises(InputError, match="reaches to row 1,048,576 and column 11"):
        read(stream.getvalue())


def test_an_instance_is_chosen_by_number():
    text = PISINGER + PISINGER.replace("c 9", "c 7")
    assert read(text, instance=2)[2] == 7
    with pytest.raises(InputError, match="holds knapsacks 1 to 2, not 3"):
        read(text, instance=3)


@pytest.mark.parametrize(
    ("text", "columns", "capacity"),
    [
        ("a;8;4\nb;1;2\n", "name,value,weight", None),
        ("My items\n4,x,8\n2,y,1\n", "weight,-,value", None),
        ("8,4\n1,2\n", "value,weight", None),
        ("2 9\n4 8\n2 1\n", "weight,value", 9),
        ("What,Euros,Load\na,8,4\nb,1,2\n", "name,value,weight", None),
        ("Load,Euros,What\n4,8,a\n2,1,b\n", "What,Euros,Load", None),
    ],
)
def test_the_user_may_name_the_columns(text, columns, capacity):
    assert read(text, columns) == ([8, 1], [4, 2], capacity)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 9\n8 4\n1 2\n", "line 1: announces 3 items, but the file has 2"),
        ("2 9\n8 4\n1 2\n3 3\n", "line 1: announces 2 items, but the file has 3"),
        ("2 9\n8 4\n1 2\n1 1\n3 3\n", "line 1: announces 2 items"),
        ("3 9\n8 4\n1\n3 3\n", "line 3: '1' is not an item"),
        ("2 9\n8 4\n1 -2\n", "line 3: the weight -2 is negative"),
        ("2 9\nx 4\n1 2\n", "line 2: the value 'x' is not a number"),
        ("2 -9\n8 4\n1 2\n", "line 1: the capacity -9 is negative"),
        ("2 lots\n8 4\n1 2\n", "line 1: the capacity 'lots' is not a number"),
        ("2 9\n5 8 4\n3 1 2\n", "line 2: '5 8 4' is neither"),
        ("0 9\n", "no items"),
        (PISINGER.replace("n 3", "n 4"), "line 2: announces 4 items"),
        ("a;8;4\nb;1;2\n", "line 1: there is no header.*--columns name,value,weight"),
        ("value,profit,weight\n1,2,3\n", r"line 1: columns 1 \(value\) and 2 \(profit\) could"),
        ("name,cost,weight\na,2,3\n", "line 1: no column is headed value or profit"),
        ("value,weight\n\n1,2\nnan,3\n", "line 4: the value 'nan' is not a number"),
        ("value,weight\n1,2\n1e999,3\n", "line 3: the value '1e999' is too large"),
        ("value,weight\n1,2\n1e16,3\n", "line 3: the value 1e16 is too large"),
        ("name,value,weight\na,1,2\nb,,3\n", "line 3: the value is empty"),
        ("name,value,weight\na,1,2\nb\nc,1,3\n", "line 3: the value is empty"),
        ("name,value,weight\na,1,2\nb,1,5,3\n", "line 3: has 4 cells, but line 1 has 3"),
        ("value,weight\n1,2 kg\n1,3 kg\n1,500 g\n", "line 4: .* same unit"),
        ("value,weight\n1,2\n12x,3\n", "line 3: the value '12x'"),
        ("value,weight\n12abc,3\n1,2\n", "line 2: the value '12abc'"),
        ('value,weight\n"1,200",2\n', "line 2: the value '1,200' could mean 1200 or 1.2000"),
        ("value;weight\n1.200;2\n", "line 2: the value '1.200' could mean"),
        ('name,value,weight\n"a,1,2\nb,3,4\n', "line 2: a quotation mark"),
        ("value,weight,capacity\n1,2,9\n1,2,8\n", "line 3: the capacity is 8, but line 2 has 9"),
        ("name,value,weight\na,1,2\nb,1,2\nTotal,9,9\n", "line 4: looks like a row of totals"),
        ("value,weight (g),capacity (kg)\n1,500,2\n", "line 2: the capacity is in kg"),
        ("name,value,weight\nCap,5,\nb,1,2\n", "line 2: the weight is empty"),
        ("value,weight\n", "no items"),
        (" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n\x00\x81\x8d", "neither a spreadsheet nor text"),
        (b"PK\x03\x04 cut short", "not a spreadsheet that can be read"),
    ],
)
def test_a_flaw_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=f"^items.*{message}"):
        read(text)


def test_a_first_item_with_a_flaw_is_not_taken_for_a_header():
    with pytest.raises(InputError, match="line 1: the weight 'n/a'"):
        read("a;8;n/a\nb;1;2\n", "name,value,weight")


def test_damaged_files_give_a_knapsack_or_one_clear_error():
    rng = random.Random(1)
    sources = [text.encode() for text in SAME_KNAPSACK]
    sources.append(workbook(Items=[["value", "weight"], [1, 2]]))
    pieces = [b"", *(bytes([byte]) for byte in b'\n\r\t ,;".-09en#\x00\xff')]
    outcomes = set()
    for _ in range(800):
        content = bytearray(rng.choice(sources))
        for _ in range(rng.randint(1, 4)):
            place = rng.randrange(len(content) + 1)
            content[place : place + rng.choice([0, 1, 1, 9])] = rng.choice(pieces)
        columns = rng.choice([None, None, ("value,weight",), ("name,value,weight",)])
        try:
            problem, _ = inspect_file(file_of(bytes(content)), {"capacity": 9, "columns": columns})
        except InputError as error:
            assert str(error).startswith("items")
            outcomes.add("refused")
        else:
            assert np.isfinite(problem.values).all() and (problem.weights >= 0).all()
            assert problem.greedy <= problem.optimum <= problem.bound
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_every_public_file_reads_right_and_is_solved(instances, muga):
    with open(instances / "expected.csv") as stream:
        rows = [row for row in csv.DictReader(stream) if row["kind"] == "knapsack"]
    for row in rows:
        options = ["--capacity", row["capacity"]] if "not in the file" in row["note"] else []
        options += ["--columns", "name,value,weight"] if "no header" in row["note"] else []
        facts = json.loads(muga("inspect", instances / row["file"], "--json", *options)[1])
        assert facts["kind"] == "knapsack"
        for fact in ("size", "capacity", "optimum"):
            assert not row[fact] or facts[fact] == float(row[fact]), (row["file"], fact)


def test_pisingers_stated_optima_are_found(instances):
    for path in (instances / "knapsack/pisinger").iterdir():
        file = DataFile.read(path)
        for number, stated in enumerate(re.findall(r"^z (\d+)", path.read_text(), re.M), 1):
            assert inspect_file(file, {"instance": number})[1]["optimum"] == int(stated)


def test_inspect_prints_what_was_read(muga, tmp_path):
    path = tmp_path / "trip"
    path.write_text("name,value,weight,colour\nTent,8,4,red\nRope,3,2,blue\n")
    status, _, errors = muga("inspect", path)
    assert status == 2 and "has 2 items of total weight 6, but no capacity" in errors
    status, output, _ = muga("inspect", path, "--capacity", 5)
    assert status == 0
    assert re.search(r"^optimum +8$", output, re.M)
    assert "Rope: value 3, weight 2" in output and "Columns not used: colour" in output
    assert muga("inspect", path, "--capacity", -1)[0] == 2
    assert "--tour does not apply" in muga("inspect", path, "--tour", path)[2]


def test_too_many_lines_are_refused_before_they_are_split(muga, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.problems.files.tables.MAX_LINES", 100)
    (tmp_path / "long.csv").write_text("value,weight\n" + "1,1\n" * 100)
    status, _, error = muga("inspect", tmp_path / "long.csv", "--capacity", 5)
    assert (status, error) == (2, "muga: long.csv: longer than the limit of 100 lines.\n")
