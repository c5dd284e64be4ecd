import math
import random

import numpy as np
import pytest

import engine
from engine.problems.formulas.machine import Step
from engine.problems.formulas.parsing import MAX_CHARACTERS, MAX_DEPTH, parse
from engine.support.errors import InputError
from tests.engine.problems.evaluating import build, fitness

X, Y = 0.3, 2.0
ONE_VALUE = "sin cos tan asin acos atan sinh cosh tanh exp log log2 log10 sqrt floor ceil"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1 - x1 - x2", 1 - X - Y),
        ("1 + x * y / 4 * 3", 1 + X * Y / 4 * 3),
        ("-y^2", -4),
        ("y^3^2", 512),
        ("y ** -1 + y^(1+1)", 4.5),
        ("(x - 1) % y", 1.3),
        ("2x1 + 3(y + 1)(y - 1) + x y", 2 * X + 9 + X * Y),
        ("2e-1y + 2e + .5", 0.9 + 2 * math.e),
        ("f(x₁, x₂) = 21.5 + x₁·sin(4π·x₁) − x₂² × 2", 13.5 + X * math.sin(4 * math.pi * X)),
        ("np.cos(X_2) + math.pi\n + y⁻¹", math.cos(Y) + math.pi + 0.5),
        ("min(y, 5, x) + max(x, y) + pow(y, 3) + atan2(x, y)", X + Y + 8 + math.atan2(X, Y)),
        ("abs(-y) + sign(-x) + round(y + 0.5) + ln(y)", 4 + math.log(Y)),
        ("(x(1) - 3)^2 + 2X( 2 )", (X - 3) ** 2 + 2 * Y),
        ("@(x) x(1).^2 .* x(2) ./ 4", X**2 * Y / 4),
        ("lambda x: x[0] - x[1]**2", X - Y**2),
        ("x[1] - x[2]", X - Y),
        ("x_{1} - x_{2}", X - Y),
        ("x(1 - x) + x^2y + e^x sin(y)", X * (1 - X) + X**2 * Y + math.exp(X) * math.sin(Y)),
        ("7%y + 7 % y + log(x)", 2 + math.log(X)),
        *((f"{name}(x) + y", getattr(math, name)(X) + Y) for name in ONE_VALUE.split()),
    ],
)
def test_a_formula_means_what_arithmetic_says(expression, value):
    assert fitness({"name": "formula", "expression": expression}, [[X, Y]]) == pytest.approx(value)
    heights = build("formula", expression=expression).heights([np.full(3, X), np.full(3, Y)])
    assert heights == pytest.approx([value] * 3)


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("", "character 1: expected a number"),
        ("x1 +", "character 5: .* the formula ends"),
        ("(x1 + 2", r"expected '\)'"),
        ("x1 + 2)", r"character 7: .* found '\)'"),
        ("sine(x1)", "Did you mean 'sin'"),
        ("sin x1", r"as in sin\(x1\)"),
        ("1,5 * x1", "Decimals take a point"),
        ("sin(1,5 * x1)", "Decimals take a point"),
        ("max(x1)", "two or more"),
        ("1/2x", "could mean"),
        ("x0 + x1", "from x1 to x1000"),
        ("x1001", "from x1 to x1000"),
        ("3 + 4", "no variable"),
        ("1e999 * x", "too large"),
        ("open('notes.txt')", "'open' is unknown"),
        ("x1.real", "found '.'"),
        ("x(0) + x(1)", "from x1 to x1000"),
        ("x(1) + x", "character 8: x has an index elsewhere"),
        ("y(2)", "an index or a product"),
        ("x(1.5)", "an index or a product"),
        ("e^2x", "could mean"),
        ("10^-3x", "could mean"),
        ("LOG(x)", "base e or base 10"),
        ("log(x) + ln(x)", "base e or base 10"),
        ("ATAN2(x, y)", "takes x first"),
        ("x * 5% + y", "Write 0.05"),
        ("x^2\ny^2", "a new line needs an operator"),
        ("(" * 3000 + "x" + ")" * 3000, f"limit of {MAX_DEPTH}"),
        ("-" * 3000 + "x", f"limit of {MAX_DEPTH}"),
        ("x^" * 3000 + "x", f"limit of {MAX_DEPTH}"),
        ("x+" * MAX_CHARACTERS + "x", "the limit is 10,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_flaw_is_named_with_its_place(expression, message):
    with pytest.raises(engine.InputError, match=message) as refusal:
        build("formula", expression=expression)
    assert refusal.value.key == "problem.expression"


def test_a_formula_that_may_have_lost_a_sign_gets_a_note():
    assert "both letters and numbered" in build("formula", expression="x2 + 3x").notes[0]
    assert "variable 2 does not appear" in build("formula", expression="x1 + 2x3").notes[0]
    assert build("formula", expression="x^2 + y^2").notes == []


@pytest.mark.parametrize("encoding", ["reals", "binary", "gray"])
@pytest.mark.parametrize(("x", "y", "names"), [("x", "y", "x y"), ("x(1)", "x(2)", "x₁ x₂")])
def test_the_best_is_given_as_the_formulas_own_variables(encoding, x, y, names):
    problem = {"name": "formula", "expression": f"({x} - 3)^2 + ({y} + 1)^2", "encoding": encoding}
    setup = engine.load({"seed": 1, "problem": problem, "stop": {"evaluations": 5000}})
    found = dict(p.split(" = ") for p in engine.run(setup).summary["best_phenotype"].split(", "))
    assert list(found) == names.split()
    assert list(map(float, found.values())) == pytest.approx([3, -1], abs=0.01)


def test_the_full_phenotype_decodes_every_variable():
    problem = build("sphere", dimensions=10, encoding="gray")
    zeros = np.zeros(problem.encoding.words, np.int64)
    assert problem.full_phenotype(zeros).endswith("x₉ = -5.12, x₁₀ = -5.12")


def test_a_long_sum_is_not_deep():
    problem = {"name": "formula", "expression": "+".join(f"x{n}^2" for n in range(1, 1001))}
    assert fitness(problem, [[2.0] * 1000]) == 4000


def test_any_text_is_a_balanced_program_or_a_clear_error():
    rng, accepted = random.Random(1), 0
    pieces = ["x", "x2", "2", ".5", "e", "sin(", "max(", *"()+-*/^%,= ²π\0٣", "**", "1e"]
    for _ in range(4000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        try:
            steps, _, count, *_ = parse(text)
        except engine.InputError:
            continue
        accepted += 1
        heights = np.cumsum(np.select([steps <= Step.VARIABLE, steps < Step.NEGATE], [1, -1], 0))
        assert heights.min() == heights[-1] == 1, text
        assert count >= 1
    assert accepted > 100


def test_each_variable_keeps_its_own_bounds():
    problem = {"name": "formula", "expression": "x1 - x2", "goal": "max", "optimum": 5}
    problem |= {"lower": [0, -3], "upper": 2, "tolerance": 0.01}
    summary = engine.run(engine.load({"seed": 1, "problem": problem})).summary
    assert summary["stop_reason"] == "optimum"
    assert 4.99 <= summary["best_fitness"] <= 5
    with pytest.raises(engine.InputError, match="last variable is x2"):
        build(**{**problem, "lower": [0, 0, 0]})


def test_an_undefined_value_stops_the_run_and_names_the_genotype():
    with pytest.raises(engine.RunError, match=r"gave nan .* genotype -1\.0"):
        fitness({"name": "formula", "expression": "sqrt(x)"}, [[4.0], [-1.0]])


def constrained(constraints, **keys):
    return engine.load(
        {"problem": {"name": "formula", "expression": "x", "constraints": constraints, **keys}}
    )


@pytest.mark.parametrize(
    ("constraints", "violation"),
    [
        ("x + y <= 3", 2),
        ("3 ≥ x + y", 2),
        ("x <= y", 0),
        ("x < 2; y > 2", 1e-9),
        ("0 <= y <= x <= 1", 2),
        (["min(x", "y) >= 4", "x = y"], 3 - 1e-4),
        ("y == 3 and x >= 3\n2 x >= 5,", 2),
        ("sqrt(x - y) <= 9", math.inf),
    ],
)
def test_constraints_add_up_how_far_they_are_broken(constraints, violation):
    found = constrained(constraints).problem.violations([2.0, 3.0])
    assert min(found, 1e300) == pytest.approx(min(violation, 1e300), rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("constraints", "keys", "cause"),
    [
        ("x + y", {}, "constraints, at character 6: expected a comparison"),
        ("x != 2", {}, "there is no !="),
        ("x <= 1,5", {}, "decimals take a point"),
        (["x <= 1", "5"], {}, "decimals take a point"),
        ("x <= w", {}, "'w' is unknown"),
        ("x <= 1", {"expression": "x <= 2"}, "belongs in problem.constraints"),
        ("x <= 1", {"integers": "y"}, "no variable 'y'"),
        ("x <= 1", {"integers": "x", "lower": 0.2, "upper": 0.8}, "no whole number"),
        ("x <= 1", {"integers": "all", "encoding": "gray"}, "needs problem.encoding"),
    ],
)
def test_wrong_constraints_and_integers_name_their_cause(constraints, keys, cause):
    with pytest.raises(InputError, match=cause):
        constrained(constraints, **keys)


def test_an_integer_programme_is_solved_though_its_decimals_are_rounded():
    keys = {"expression": "x + 3y", "goal": "max", "integers": "all", "lower": 0, "upper": 9}
    summary = engine.run(constrained("0.1x + 0.2y <= 0.3", **keys)).summary
    assert (summary["best_genotype"], summary["stop_reason"]) == ({"x": 1, "y": 1}, "exhausted")
