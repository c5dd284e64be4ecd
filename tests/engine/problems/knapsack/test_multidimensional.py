"""Knapsacks whose items have several weights."""

import json

import pytest

import engine
from engine.core.canvas import Canvas, Label
from engine.playback import Playback
from engine.problems.files.kinds import inspect_file
from engine.problems.knapsack import Knapsack
from tests.engine.playback.test_steps import assert_steps_make_the_children
from tests.engine.problems.evaluating import (
    all_bit_strings,
    build,
    check_damaged_files,
    exported,
    file_of,
    fitness,
    repaired,
)

ONE = "4 2 70\n10 40 30 50\n5 4 6 3\n1 2 3 5\n10 6\n"
OTHER = "2 1 0\n1 2\n3 4\n5\n"
SAC = "2 4 // knapsacks, objects\n10 40 30 50\n10 6\n5 4 6 3\n1 2 3 5\n\n70\n"
ROWS = "a,10,5,1\nb,40,4,2\nc,30,6,3\nd,50,3,5\n"
TABLE = f"name,value,weight,volume\n{ROWS}"
SMALL = {"name": "knapsack", "items": "multidimensional", "size": 10, "dimensions": 3}


def read(text, **options):
    return inspect_file(file_of(text), options)[0]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (ONE, {}),
        (f"1\n{ONE}", {}),
        (f"1\n{ONE}".replace(" ", "\n"), {}),
        (f"2\n{OTHER}{ONE}".replace("\n", " "), {"instance": 2}),
        (f" 2\n\n{OTHER}\n{ONE.replace('30 50', '30' + chr(10) + '50')}", {"instance": 2}),
        (SAC, {}),
        (
            f"Two of them.\nproblem A.DAT\n+++\n1 2\n1 2\n5\n3 4\n2\nproblem B.DAT\n{SAC}",
            {"instance": 2},
        ),
        (TABLE + "Capacity,,10,6\n", {}),
        (TABLE + "Total,130,18,11\nLimit,,10,6\n", {}),
        (TABLE.replace(",", " ") + "Capacity 10 6\n", {}),
        (TABLE, {"capacities": (10, 6)}),
        (f"Capacity,,10,6\nitem,profit,w1,w2\n{ROWS}", {}),
        (ROWS, {"columns": "name,value,weight,weight", "capacities": (10, 6)}),
        ("Item,a,b,c,d,Capacity\nValue,10,40,30,50\nWeight,5,4,6,3,10\nVolume,1,2,3,5,6\n", {}),
    ],
)
def test_every_layout_gives_the_same_items(text, options):
    problem = read(text, **options)
    assert problem.items.values.tolist() == [10, 40, 30, 50]
    assert problem.items.weights.T.tolist() == [[5, 4, 6, 3], [1, 2, 3, 5]]
    assert (problem.items.capacities.tolist(), problem.optimum) == ([10, 6], 70)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "name,value,weight\nCap,5,3\nBoots,9,8\n",
        "Capacity,,10,6\n" + TABLE,
        "name,value,weight,capacity\nP,5,3,10\nV,9,8,10\n",
        "Item,a,b,c\nValue,5,9,1\nWeight,3,8,1\nCapacity,10,10,10\n",
    ],
)
def test_ordinary_tables_keep_their_one_dimension(text):
    assert isinstance(read(text, capacity=10), Knapsack)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (f"1\n{ONE}".replace("10 6", "10"), {}, "line 2: .* take 17 numbers .* only 16"),
        (f"2\n{ONE}{ONE}".replace("5 4 6", "5 4", 1), {}, "line 2: .* no knapsack begins"),
        (f"3\n{ONE}{ONE}", {}, "line 1: announces 3 knapsacks, but the file has 2"),
        (ONE.replace("4 6 3", "4 x 3"), {}, "line 3: the weight 'x' is not a number"),
        (ONE.replace("4 6 3", "4 -6 3"), {}, "line 3: the weight -6 is negative"),
        (ONE.replace("4 2 70", "4 101 70"), {}, "line 1: .* limits are 100 dimensions"),
        (ONE, {"instance": 2}, "holds one knapsack, not 2"),
        (ONE, {"capacity": 9}, "2 weights each"),
        (ONE, {"capacities": (9,)}, "each of 2 dimensions, not 1"),
        (f"name,value,weight1,weight2\n{ROWS}", {}, r"\(weight1, weight2\), but no capacities"),
        (TABLE, {"capacities": (1, 2, 3)}, "2 columns of weights .* 3 capacities"),
        (TABLE.replace("weight", "weight (g)") + "Capacity,,1 kg,6\n", {}, "line 6: .* unit"),
    ],
)
def test_a_flaw_is_refused_with_its_cause(text, options, message):
    with pytest.raises(engine.InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize("text", [f"2\n{ONE}{OTHER}", SAC, TABLE + "Capacity,,10,6\n"])
def test_damaged_files_are_read_or_refused(text):
    check_damaged_files("knapsack", text)


@pytest.mark.parametrize("instance", range(1, 9))
def test_optimum_bound_and_repair_agree_with_trying_everything(instance):
    table = SMALL | {"instance": instance, "largest": 3 if instance % 2 else 1000}
    problem, every = build(**table), all_bit_strings(10)
    items = problem.items
    fits = (every @ items.weights <= items.capacities).all(axis=1)
    assert problem.greedy <= problem.optimum == (every @ items.values)[fits].max() <= problem.bound
    scores, values = fitness(table, every), every @ items.values
    assert (scores[fits] == values[fits]).all() and (scores[~fits] < values[~fits]).all()
    mended = problem.encoding.unpack(repaired(table, every))
    room = items.capacities - mended @ items.weights
    assert (room >= 0).all() and (mended >= every)[fits].all()
    assert not ((items.weights <= room[:, None]).all(axis=2) & (mended == 0)).any()


@pytest.mark.parametrize("constraint", ["repair", "penalty", "reject"])
def test_the_best_fits_and_its_export_adds_up(constraint, tmp_path):
    setup = engine.load({"seed": 1, "problem": SMALL | {"constraint": constraint}})
    summary, problem = engine.run(setup).summary, setup.problem
    best = problem.encoding.parse(summary["best_genotype"])
    *rows, total, capacity = exported(problem, best, tmp_path)
    assert sum(int(row["value"]) for row in rows) == summary["best_fitness"] == problem.optimum
    for name in ("Weight 1", "Weight 2", "Weight 3"):
        assert sum(int(row[name]) for row in rows) == int(total[name]) <= int(capacity[name])


def test_the_picture_marks_the_dimension_that_is_too_full():
    problem = read(TABLE, capacities=(10, 6))
    problem.draw(problem.encoding.parse("0101"), canvas := Canvas())
    marked = [s.text for s in canvas.shapes if isinstance(s, Label) and s.colour == "bad"]
    assert marked == ["volume", "7 of 6"] and "too much volume" in canvas.heading


def test_a_stated_optimum_is_not_relied_on():
    assert read(ONE.replace("70", "60")).optimum == 70


def test_inspect_takes_capacities(muga, tmp_path):
    (path := tmp_path / "items.csv").write_text(TABLE)
    facts = json.loads(muga("inspect", path, "--capacities", "10,6", "--json")[1])
    assert (facts["dimensions"], facts["capacities"], facts["optimum"]) == (2, [10, 6], 70)
    assert "such as 50,30" in muga("inspect", path, "--capacities", "ten")[2]


def test_the_or_librarys_seven_are_proven_and_solved(instances):
    path = instances / "knapsack/multidimensional/mknap1.txt"
    for number, best in enumerate((3800, 8706.1, 4015, 6120, 12400, 10618, 16537), 1):
        summary = engine.run(engine.load(path, {"seed": 1, "problem.instance": number})).summary
        assert summary["best_fitness"] == summary["optimum"] == best


def test_the_steps_of_a_repair_make_the_repaired_child():
    setup = engine.load({"seed": 1, "problem": SMALL, "population": {"size": 6, "offspring": 20}})
    playback, verbs = Playback(engine.Simulation(setup).trace()), set()
    for event in (each for each in playback.events if each.kind == "repair"):
        steps = playback.steps(event)
        assert_steps_make_the_children(event, steps, setup.problem.encoding)
        assert steps[0].figure.canvases
        verbs |= {step.title.split()[0] for step in steps}
    assert verbs == {"Drop", "Pack"}
