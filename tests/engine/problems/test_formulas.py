import math
import random

import numpy as np
import pytest

import engine
from engine.problems.formulas.machine import Step
from engine.problems.formulas.parsing import MAX_CHARACTERS, MAX_DEPTH, parse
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
        ("x[1]", r"found '\['"),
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


def test_a_long_sum_is_not_deep():
    problem = {"name": "formula", "expression": "+".join(f"x{n}^2" for n in range(1, 1001))}
    assert fitness(problem, [[2.0] * 1000]) == 4000


def test_any_text_is_a_balanced_program_or_a_clear_error():
    rng, accepted = random.Random(1), 0
    pieces = ["x", "x2", "2", ".5", "e", "sin(", "max(", *"()+-*/^%,= ²π\0٣", "**", "1e"]
    for _ in range(4000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        try:
            steps, _, count = parse(text)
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
