"""Symbolic regression: its tables, its search, and the formulas that it prints."""

import csv
import json
import math

import numpy as np
import pytest

import engine
from engine.encodings.trees import Tree
from engine.problems.regression.encoding import NODES
from engine.problems.regression.exporting import as_latex
from tests.engine.problems.evaluating import build, check_damaged_files, exported, file_of

ROWS = [(1.5, 2, 3.25), (2.5, 4, 10.5), (3, -1, -3.5), (4.25, 8, 34), (5, 3, 15), (6, 0.5, 3)]


def table(header="m,v,p", separator=",", point="."):
    lines = (separator.join(str(cell).replace(".", point) for cell in row) for row in ROWS)
    return "\n".join([header, *lines]) + "\n"


def read(text, **keys):
    return build("regression", file=file_of(text, "data.csv"), **keys)


def measured(law, noise=0.0, rows=100, **ranges):
    rng = np.random.default_rng(1)
    columns = {name: rng.uniform(*ends, rows) for name, ends in ranges.items()}
    columns["out"] = eval(law, vars(np) | columns) + noise * rng.normal(size=rows)
    lines = (",".join(map(repr, row)) for row in np.transpose([*columns.values()]).tolist())
    return columns, "\n".join([",".join(columns), *lines])


def error_by_numpy(formula, columns, rows):
    with np.errstate(all="ignore"):
        return np.mean(((eval(formula, vars(np) | columns) - columns["out"]) ** 2)[rows])


def solved(problem, **stop):
    document = {"seed": 1, "problem": {"name": "regression", **problem}}
    return engine.run(engine.load(document | ({"stop": stop} if stop else {})))


@pytest.mark.parametrize(
    "text",
    [
        table(),
        table("m;v;p", ";", ","),
        table("m\tv\tp", "\t"),
        table("m v p", " "),
        "\ufeff" + table().replace("\n", "\r\n"),
        "Momentum of carts\n\n" + table(),
        table("m (kg),v [m/s],p"),
        table("m,v,p\nkg,m/s,kg m/s"),
        table("m,v,p\n-,-,-"),
        table("Carts,on,rails\nm,v,p"),
    ],
)
def test_a_table_is_read_however_it_was_saved(text):
    found = read(text).table
    assert found.names == ["m", "v", "p"]
    assert [*zip(*found.inputs, found.target, strict=True)] == ROWS


def test_a_workbook_is_read_from_the_sheet_that_has_the_target(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["About these data"])
    sheet = book.create_sheet("Data")
    for row in [("m", "v", "p"), *ROWS]:
        sheet.append(row)
    book.save(tmp_path / "carts.xlsx")
    found = build("regression", file=tmp_path / "carts.xlsx", target="m").table
    assert found.names == ["v", "p", "m"] and found.target.tolist() == [row[0] for row in ROWS]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("Top speed (m/s),lambda,2θ", ["Top_speed", "lambda_", "x_2θ"]),
        ("sin,x,x", ["sin_", "x", "x_2"]),
        ("%,<b>,np", ["x1", "b", "np_"]),
    ],
)
def test_any_heading_becomes_a_python_name(header, names):
    problem, module = read(table(header)), {}
    assert problem.table.names == names
    exec(problem.python_module(problem.encoding.parse(f"sin({names[0]}) * {names[1]}")), module)
    assert module["predict"](2.0, 3.0) == pytest.approx(3 * math.sin(2))


@pytest.mark.parametrize("cell", ["", "n/a", "NaN", "inf", "4..5"])
def test_a_cell_that_is_no_number_gets_a_message_with_its_line(cell):
    with pytest.raises(engine.InputError, match=r"data\.csv, line 3: .*value of v"):
        read(table().replace("2.5,4,", f"2.5,{cell},"))


def test_columns_are_chosen_by_heading_or_number():
    assert read(table(), target="V", inputs=["3"]).table.names == ["p", "v"]
    with pytest.raises(engine.InputError, match="'q', which is no column"):
        read(table(), target="q")
    with pytest.raises(engine.InputError, match="includes the target"):
        read(table(), inputs=["m", "p"])


def test_damaged_tables_are_read_or_refused():
    check_damaged_files("regression", table())


def test_an_expression_is_sampled_at_twenty_points_from_minus_one_to_one():
    found = build("regression", expression="x * exp(y)").table
    assert found.inputs.shape == (2, 20) and 0.9 < abs(found.inputs).max() <= 1
    assert found.target == pytest.approx(found.inputs[0] * np.exp(found.inputs[1]))


def test_the_variables_of_an_expression_may_have_any_names():
    found = build("regression", expression="F = k_B * M * m1 / (2π θ²) + E", lower=1, upper=2).table
    k, big, small, angle, energy = found.inputs
    assert found.names == ["k_B", "M", "m1", "θ", "E", "F"]
    assert found.target == pytest.approx(k * big * small / (2 * math.pi * angle**2) + energy)
    for expression, cause in (("sine(t)", "'sine' is no function"), ("2xy", "'xy' is unknown")):
        with pytest.raises(engine.InputError, match=cause):
            build("regression", expression=expression)


def test_the_fitness_of_any_tree_is_the_error_that_numpy_finds_for_its_printed_formula():
    columns, text = measured("x * y", 0.1, 301, x=(-3, 3), y=(0.5, 900))
    problem = {"name": "regression", "file": file_of(text), "functions": [*NODES]}
    document = {"seed": 1, "algorithm": "sga", "problem": problem}
    now = engine.Simulation(engine.load(document)).snapshot()
    is_defined = np.isfinite(now.fitness)
    assert 50 < is_defined.sum() < 450
    for words, fitness in zip(now.genes[is_defined], now.fitness[is_defined], strict=True):
        formula = now.problem.full_phenotype(words)
        error = error_by_numpy(formula, columns, now.problem.training)
        assert error == pytest.approx(fitness, rel=1e-6), formula


@pytest.mark.parametrize("formula", ["x / (x - x)", "exp(exp(exp(9 + x)))", "1 / (1 / (0 * x))"])
def test_a_formula_that_is_undefined_is_the_worst_and_the_run_goes_on(formula):
    document = {"seed": 1, "algorithm": "sga", "problem": {"name": "regression"}}
    simulation = engine.Simulation(engine.load(document, {"population.first": [formula]}))
    assert simulation.snapshot().fitness[0] == math.inf
    simulation.step()
    assert math.isfinite(simulation.snapshot().statistics["best"])


@pytest.mark.parametrize(
    ("tree", "printed"),
    [
        ("x + x * (x + x * (x + x * x))", "x**4 + x**3 + x**2 + x"),
        ("(x - x) * sin(x) + x / x * cos(x)", "cos(x)"),
        ("log(exp(2 * x)) / 4", "0.5 * x"),
        ("3 * sqrt(x * x / 9 + 2 / 9)", "sqrt(x**2 + 2)"),
        ("exp(sin(x) * (0 - x))", "exp(-x * sin(x))"),
        ("sqrt(x * x)", "sqrt(x * x)"),  # It is not x, since the data have negative values.
    ],
)
def test_a_formula_is_printed_simplified(tree, printed):
    problem = build("regression")
    assert problem.full_phenotype(problem.encoding.parse(tree)) == printed


@pytest.mark.parametrize(
    ("formula", "latex"),
    [
        ("6.7e-11 * m1 / r**2", r"\frac{6.7 \cdot 10^{-11} \, m_{1}}{r^{2}}"),
        ("(a + b) * sin(theta)", r"\left(a + b\right) \, \sin\left(\theta\right)"),
        ("a - (b - sqrt(top_speed))", r"a - \left(b - \sqrt{\mathit{top\_speed}}\right)"),
    ],
)
def test_latex(formula, latex):
    assert as_latex(Tree.parse(formula), "F") == f"F = {latex}"


def test_the_command_line_reports_both_errors_of_the_formula_that_it_prints(muga, tmp_path):
    columns, text = measured("3 * a / b + 1", 0.05, a=(1, 5), b=(1, 5))
    (path := tmp_path / "noisy.csv").write_text(text)
    status, output, _ = muga(
        "run", path, "--set", "seed=1", "--set", "stop.evaluations=5000", "--json"
    )
    summary, problem = json.loads(output), read(text)
    assert (status, summary["training_rows"], summary["held_out_rows"]) == (0, 80, 20)
    assert sorted([*problem.training, *problem.held_out]) == [*range(100)]
    assert summary["best_fitness"] == pytest.approx(summary["training_error"])
    for rows, key in ((problem.training, "training_error"), (problem.held_out, "held_out_error")):
        error = error_by_numpy(summary["best_phenotype"], columns, rows)
        assert error == pytest.approx(summary[key], rel=1e-12) and error < 0.005


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_simplest_formula_for_rounded_data_is_the_law(seed):
    rows = "".join(f"{n / 10},{2.006 * math.sqrt(n / 10):.3f}\n" for n in range(1, 31))
    problem = {"name": "regression", "file": file_of("length,period\n" + rows)}
    document = {"seed": seed, "problem": problem, "stop": {"generations": 40}}
    summary = engine.run(engine.load(document)).summary
    coefficient, rest = summary["simplest_phenotype"].split(" * ")
    assert (float(coefficient), rest) == (pytest.approx(2.006, abs=1e-3), "sqrt(length)")
    assert summary["training_error"] < summary["simplest_training_error"] < 1e-6


@pytest.mark.parametrize("algorithm", ["recommended", "sga"])
def test_the_simplest_formula_is_not_lost_to_an_extinction_or_a_new_generation(algorithm, tmp_path):
    text = measured("a * b / (a + b)", 0.02, 40, a=(1, 9), b=(1, 9))[1]
    problem = {"name": "regression", "file": file_of(text)}
    document = {"seed": 2, "algorithm": algorithm, "problem": problem}
    setup = engine.load(document | {"stop": {"generations": 80}})
    simulation, met, errors = engine.Simulation(setup), [], []
    while simulation.step(1):
        snapshot = simulation.snapshot()
        met.append(snapshot.state.population.genes)
        errors.append(snapshot.fitness)
    best_ever = setup.problem.simplest(np.concatenate(met), np.concatenate(errors))
    engine.run(setup).save(tmp_path / "run.muga")
    summary = engine.run(engine.load(tmp_path / "run.muga")).summary
    assert summary["simplest_phenotype"] == setup.problem.full_phenotype(best_ever)


def test_a_formula_that_only_interpolates_a_few_noisy_rows_is_not_the_simplest():
    problem = read(measured("2 * x + 1", 0.1, 10, x=(1, 5))[1])
    polynomial = " + ".join(["1.5", *(f"{power}.5 * x**{power}" for power in range(1, 5))])
    genes = np.array([problem.encoding.parse(each) for each in (polynomial, "2 * x + 1")])
    assert (problem.simplest(genes, np.array([1e-12, 0.01])) == genes[1]).all()
    assert (problem.simplest(genes[::-1], np.array([0.0, 0.0])) == genes[1]).all()


def test_held_out_rows_play_no_part_in_the_search():
    _, text = measured("a * sin(b)", 0.05, 40, a=(1, 5), b=(1, 5))
    lines = text.splitlines()
    for row in read(text).held_out:
        lines[row + 1] = "7,8,9.123456789012345"
    results = [solved({"file": file_of(x)}, evaluations=3000) for x in (text, "\n".join(lines))]
    assert results[0].final.state == results[1].final.state


def test_the_predictions_are_exported_row_by_row(tmp_path):
    problem = read(table())
    rows = exported(problem, problem.encoding.parse("m * v"), tmp_path)
    assert [float(row["predicted"]) for row in rows] == [m * v for m, v, _ in ROWS]
    assert [row["use"] for row in rows].count("held out") == 1


def test_the_default_solves_the_quartic():
    for seed in range(1, 6):
        document = {"seed": seed, "problem": {"name": "regression"}}
        summary = engine.run(engine.load(document)).summary
        assert summary["best_phenotype"] == "x**4 + x**3 + x**2 + x"
        assert summary["evaluations"] < 25_000


def test_the_default_solves_the_quartic_without_constants_to_fit():
    functions = ["+", "-", "*", "/", "sin", "cos", "exp", "log"]
    problem = {"name": "regression", "functions": functions, "constants": False}
    document = {"problem": problem, "stop": {"evaluations": 25_000, "optimum": True}}
    runs = [engine.run(engine.load(document | {"seed": seed})) for seed in range(1, 11)]
    assert sum(run.summary["stop_reason"] == "optimum" for run in runs) >= 8


@pytest.mark.parametrize(
    ("law", "ranges"),
    [
        ("6.674e-11 * a * b / r**2", {"a": (1e22, 1e24), "b": (1, 9), "r": (1e6, 1e7)}),
        ("N * exp(-t / tau)", {"N": (100, 1000), "t": (0, 10), "tau": (1, 5)}),
    ],
)
def test_the_default_recovers_a_law(law, ranges):
    summary = solved({"file": file_of(measured(law, **ranges)[1])}).summary
    assert (summary["best_phenotype"], summary["stop_reason"]) == (law, "optimum")


def test_size_as_a_second_objective_gives_a_front(tmp_path):
    columns, text = measured("abs(x) + x**2", 0.01, x=(-1, 1))
    result = solved({"file": file_of(text), "simplicity": True}, evaluations=5000)
    errors, sizes = result.front.objectives.T
    assert len(sizes) > 3 and (np.diff(errors) > 0).all() and (np.diff(sizes) < 0).all()
    assert [tree.size for tree in result.front.genes] == sizes.tolist()
    assert result.summary["training_error"] == pytest.approx(errors[0])
    result.front.save(tmp_path / "front.csv")
    for row in csv.DictReader((tmp_path / "front.csv").read_text("utf-8-sig").splitlines()):
        formula = row["python"].removeprefix("lambda x: ")
        error = error_by_numpy(formula, columns, result.final.problem.held_out)
        assert error == pytest.approx(float(row["held_out_error"]))
